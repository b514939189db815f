// SPDX-License-Identifier: MIT
#include "key-fields.h"

#include <sys/param.h>

struct text join_key(struct key_text *reader, const struct text *fields, size_t end)
{
	size_t index = reader->columns.key, length = 0;

	if (index + 1 == end)
		return fields[index];
	for (; index < end && length < sizeof(reader->joined); index++) {
		const size_t part = MIN(fields[index].length, sizeof(reader->joined) - length);

		memcpy(reader->joined + length, fields[index].bytes, part);
		length += part;
		if (index + 1 < end && length < sizeof(reader->joined))
			reader->joined[length++] = ' ';
	}
	return (struct text){ reader->joined, length };
}

bool has_key(struct key_text *reader, const struct text *fields, size_t count)
{
	struct key key;

	if (count < reader->columns.needed)
		return false;
	return !parse_key(&reader->parser, join_key(reader, fields, reader->columns.key_end),
			  &key) ||
	       reader->parser.beyond;
}

/* SPDX-License-Identifier: MIT */
/* A row with its key, as the sorter keeps it in memory and in its temporary file. */
#ifndef RECORD_H
#define RECORD_H

#include <grafite.h>

#include "cli/common/message.h"
#include "cli/common/text.h"

/**
 * struct record - what is sorted
 * @part: which list of rows it goes into. This decides first.
 * @head: the encoded key, which decides next
 * @key: for a key that @head cannot hold in full: all its bytes, which decide last
 * @row: the bytes that go along
 */
struct record {
	uint32_t part;
	struct grafite_key head;
	struct text key;
	struct text row;
};

/* A packed record is this, at any alignment, then the key's bytes, then the row's. */
struct record_header {
	struct grafite_key head;
	uint32_t part;
	uint32_t key_length;
	uint32_t row_length;
} __attribute__((packed));

typedef enum status record_consumer(const struct record *record, void *context);

static inline struct record_header record_header_of(const struct record *record)
{
	return (struct record_header){ record->head, record->part, record->key.length,
				       record->row.length };
}

static inline size_t record_packed_size(const struct record *record)
{
	return sizeof(struct record_header) + record->key.length + record->row.length;
}

/* Reads only the header. */
static inline struct record record_unpack(const char *packed)
{
	const char *key = packed + sizeof(struct record_header);
	struct record_header header;

	memcpy(&header, packed, sizeof(header));
	return (struct record){
		.part = header.part,
		.head = header.head,
		.key = { key, header.key_length },
		.row = { key + header.key_length, header.row_length },
	};
}

static inline int record_compare(const struct record *a, const struct record *b)
{
	const struct grafite_bytes a_key = grafite_bytes_of(a->key.bytes, a->key.length);
	const struct grafite_bytes b_key = grafite_bytes_of(b->key.bytes, b->key.length);
	const int order = grafite_compare_keys(&a->head, &b->head);

	if (a->part != b->part)
		return a->part < b->part ? -1 : 1;
	if (order)
		return order;
	return grafite_compare_bytes(&a_key, &b_key);
}

#endif

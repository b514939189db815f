// SPDX-License-Identifier: MIT
#include "sort-advice.h"

#include <inttypes.h>
#include <unistd.h>

static void put_shell_word(FILE *stream, const char *word)
{
	fputc('\'', stream);
	for (; *word; word++)
		if (*word == '\'')
			fputs("'\\''", stream);
		else
			fputc(*word, stream);
	fputc('\'', stream);
}

static void put_sort(FILE *stream, const struct key_layout *layout)
{
	const enum grafite_key_type type = layout->type.value;
	const char *order = type == GRAFITE_KEY_U64 || type == GRAFITE_KEY_I64 ? "n" : "";
	const size_t key = layout->key.number ?: 1, group = layout->group.number;
	const char separator = layout->separator;

	fputs("LC_ALL=C sort -s", stream);
	if (type != GRAFITE_KEY_BYTES || separator == BLANKS)
		fputs(" -b", stream);
	if (separator == NO_SEPARATOR) {
		fputs(*order ? " -n" : "", stream);
		return;
	}
	if (separator == '\t') {
		fputs(" -t \"$(printf '\\t')\"", stream);
	} else if (separator != BLANKS) {
		fputs(" -t ", stream);
		put_shell_word(stream, (char[]){ separator, '\0' });
	}
	if (group)
		fprintf(stream, " -k %zu,%zun", group, group);
	fprintf(stream, " -k %zu,%zu%s", key, key, order);
}

/* The command must overwrite nothing, and least of all its own input. */
static struct label unused_name(void)
{
	struct label name = format_label("sorted.csv");

	for (unsigned int i = 2; !access(name.text, F_OK); i++)
		name = format_label("sorted-%u.csv", i);
	return name;
}

void advise_sort(const struct key_layout *settled, const char *path, uint64_t first_lines)
{
	char *command = NULL;
	size_t length;
	FILE *stream;

	if (settled->type.value == GRAFITE_KEY_IP || settled->spelling.encoding) {
		note("sort(1) cannot tell the order of these keys; 'grafitectl add' sorts any");
		return;
	}
	stream = open_memstream(&command, &length);
	if (!stream)
		return;
	if (first_lines) {
		fprintf(stream, "{ head -n %" PRIu64 " <", first_lines);
		put_shell_word(stream, path);
		fprintf(stream, "; tail -n +%" PRIu64 " <", first_lines + 1);
		put_shell_word(stream, path);
		fputs(" | ", stream);
		put_sort(stream, settled);
		fputs("; }", stream);
	} else {
		put_sort(stream, settled);
		fputs(" <", stream);
		put_shell_word(stream, path);
	}
	if (!fclose(stream))
		note("sort it with: %s >%s", command, unused_name().text);
	free(command);
}

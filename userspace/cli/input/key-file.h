/* SPDX-License-Identifier: MIT */
/* Reading the keys of a file, and its fences. */
#ifndef KEY_FILE_H
#define KEY_FILE_H

#include "input.h"
#include "../common/key.h"
#include "../common/options.h"

enum key_format { FORMAT_TEXT, FORMAT_U64LE, FORMAT_SOSD };

/* How to read a key file, as the options gave it. Start with KEY_LAYOUT_DEFAULTS. */
struct key_layout {
	struct choice format;
	struct choice type;
	struct choice group_type;
	const char *key_column;
	const char *group_column;
	char separator;
	bool header;
	bool no_header;
	bool comments;
	bool no_comments;
	bool ragged;
	uint64_t fence_bytes;
};

extern const char *const key_format_names[];
const char *option_separator(const char *text, void *target); /* char */

/* clang-format off */
#define KEY_LAYOUT_DEFAULTS { \
	.format = { .names = key_format_names }, \
	.type = { .names = key_type_names }, \
	.group_type = { .names = group_type_names, .value = GRAFITE_GROUP_U64 }, \
}

#define KEY_LAYOUT_OPTIONS(layout) { .target = (struct option_spec[]){ \
	{ "format", "FORMAT", "text (the default), u64le or sosd", \
	  option_choice, &(layout).format }, \
	{ "key", "COL", "the keys' column: a number from 1, or a header's name", \
	  option_string, &(layout).key_column }, \
	{ "type", "TYPE", "u64 (the default), i64, time or string", \
	  option_choice, &(layout).type }, \
	{ "group", "COL", "the column of the keys' groups", \
	  option_string, &(layout).group_column }, \
	{ "group-type", "TYPE", "u64 (the default) or name", \
	  option_choice, &(layout).group_type }, \
	{ "header", NULL, "the first row names the columns", option_flag, &(layout).header }, \
	{ "no-header", NULL, "the first row is data", option_flag, &(layout).no_header }, \
	{ "separator", "CHAR", "what is between fields: a character, tab, space or none", \
	  option_separator, &(layout).separator }, \
	{ "comments", NULL, "every line that starts with # is a comment", \
	  option_flag, &(layout).comments }, \
	{ "no-comments", NULL, "lines that start with # are rows", \
	  option_flag, &(layout).no_comments }, \
	{ "ragged", NULL, "rows may differ in their number of fields", \
	  option_flag, &(layout).ragged }, \
	{}, \
} }
/* clang-format on */

/**
 * struct key_file - the keys of a file, in its order
 * @types: their types
 * @wide: @keys holds struct grafite_key, for groups or strings; otherwise uint64_t
 * @keys: one for each row
 * @fences: struct grafite_fence, if the layout asked for them
 * @length: the file's bytes
 * @crc: with fences: their CRC-32
 * @fence_bytes: private
 * @next_fence: private
 * @last: private
 */
struct key_file {
	struct key_types types;
	bool wide;
	struct array keys;
	struct array fences;
	uint64_t length;
	uint32_t crc;
	uint64_t fence_bytes;
	uint64_t next_fence;
	struct grafite_key last;
};

/* Free the file even if this fails. */
enum status key_file_read(struct key_file *file, const char *path, const struct key_layout *layout);
void key_file_free(struct key_file *file);

/* For the readers of each format. */

static inline bool key_file_breaks_order(const struct key_file *file, struct grafite_key key)
{
	return file->fence_bytes && key_below(key, file->last);
}

/* Adds the key of the row that starts at this offset. */
enum status key_file_add(struct key_file *file, struct grafite_key key, uint64_t offset);

enum status key_file_read_text(struct key_file *file, struct input *input,
			       const struct key_layout *layout);
enum status key_file_read_binary(struct key_file *file, struct input *input,
				 enum key_format format);

#endif

/* SPDX-License-Identifier: MIT */
/* A recipe says how a keyspace's rows are read, and how their filters are built. */
#ifndef GRAFITE_RECIPE_H
#define GRAFITE_RECIPE_H

#include <grafite/filter.h>

#ifdef __cplusplus
extern "C" {
#endif

#define GRAFITE_MAX_RECIPE_SIZE 1024
#define GRAFITE_MAX_COLUMNS (1 << 16)
#define GRAFITE_COLUMN_NAME_SIZE 256
#define GRAFITE_TIME_FORMAT_SIZE 64

/* As a separator: none, which leaves each line whole. */
#define GRAFITE_NO_SEPARATOR '\n'

/* As a separator: any run of spaces and tabs. */
#define GRAFITE_BLANKS ' '

/* Rows of text, or little-endian 64-bit keys, which SOSD's files have their count in front of. */
enum grafite_format {
	GRAFITE_FORMAT_TEXT = 0,
	GRAFITE_FORMAT_U64LE = 1,
	GRAFITE_FORMAT_SOSD = 2,
};

/* How keys are spelled. UNSAID is RAW, but a key that seems to have escapes is refused. */
enum grafite_encoding {
	GRAFITE_ENCODING_UNSAID = 0,
	GRAFITE_ENCODING_RAW = 1,
	GRAFITE_ENCODING_HEX = 2,
	GRAFITE_ENCODING_ESCAPED = 3,
};

/**
 * enum grafite_reading - how text is read. With neither flag of a pair, a file for which
 *      they would differ is refused.
 * @GRAFITE_READ_HEADER: the first row names the columns
 * @GRAFITE_READ_NO_HEADER: it is data
 * @GRAFITE_READ_QUOTES: a field that starts with '"' is quoted, even over several lines
 * @GRAFITE_READ_NO_QUOTES: '"' is a character like any other
 * @GRAFITE_READ_COMMENTS: a line that starts with '#' is no row
 * @GRAFITE_READ_NO_COMMENTS: it is one
 * @GRAFITE_READ_TRIM: blanks around a byte key are padding
 * @GRAFITE_READ_NO_TRIM: they belong to it
 * @GRAFITE_READ_RAGGED: rows may differ in their number of fields
 * @GRAFITE_READ_CONTINUED: a line that has no key belongs to the row before it
 * @GRAFITE_READ_LENIENT: what the recipe's older form means. No doubt is a reason to refuse,
 *      and a backslash never escapes a separator or a line end.
 * @GRAFITE_READ_PADDED: only this file's header has shown TRIM, so other files do not take it on
 */
enum grafite_reading {
	GRAFITE_READ_HEADER = 1 << 0,
	GRAFITE_READ_NO_HEADER = 1 << 1,
	GRAFITE_READ_QUOTES = 1 << 2,
	GRAFITE_READ_NO_QUOTES = 1 << 3,
	GRAFITE_READ_COMMENTS = 1 << 4,
	GRAFITE_READ_NO_COMMENTS = 1 << 5,
	GRAFITE_READ_TRIM = 1 << 6,
	GRAFITE_READ_NO_TRIM = 1 << 7,
	GRAFITE_READ_RAGGED = 1 << 8,
	GRAFITE_READ_CONTINUED = 1 << 9,
	GRAFITE_READ_LENIENT = 1 << 10,
	GRAFITE_READ_PADDED = 1 << 11,
};

/**
 * struct grafite_column - where a row has its key or its group
 * @number: from 1. Zero if only the @name is known; with no name either, a key is the row's only
 *      field, and there is no group.
 * @name: what the keyspace's headers call it, cut to fit; or ""
 */
struct grafite_column {
	uint32_t number;
	char name[GRAFITE_COLUMN_NAME_SIZE];
};

/**
 * struct grafite_recipe - plain data, in which zero is the default
 * @size: sizeof(struct grafite_recipe)
 * @reading: enum grafite_reading
 * @format: enum grafite_format
 * @key_type: enum grafite_key_type
 * @group_type: enum grafite_group_type
 * @encoding: enum grafite_encoding
 * @separator: the byte between fields, GRAFITE_BLANKS or GRAFITE_NO_SEPARATOR. Zero until a
 *      file has shown it.
 * @key_last: unless zero: the fields from @key to this one, joined by a blank, are the key
 * @key: the key's column
 * @group: the group's
 * @time_format: a pattern for strptime(3); "s", "ms", "us" or "ns" since 1970; or "" for ISO 8601
 * @flags: enum grafite_build_flags
 * @millibits: thousandths of a bit per key, in all
 * @tail: as in struct grafite_options
 * @nr_cuts: likewise
 * @cuts: likewise
 * @resolution: likewise
 * @seed: likewise
 * @rate: likewise
 * @range: likewise
 * @block_size: there is a fence for about every so many bytes of a run
 */
struct grafite_recipe {
	uint32_t size;
	uint32_t reading;
	uint32_t format;
	uint32_t key_type;
	uint32_t group_type;
	uint32_t encoding;
	uint32_t separator;
	uint32_t key_last;
	struct grafite_column key;
	struct grafite_column group;
	char time_format[GRAFITE_TIME_FORMAT_SIZE];
	uint32_t flags;
	uint32_t millibits;
	uint32_t tail;
	uint32_t nr_cuts;
	struct grafite_cut cuts[GRAFITE_MAX_CUTS];
	uint64_t resolution;
	uint64_t seed;
	double rate;
	uint64_t range;
	uint64_t block_size;
};

/*
 * The recipe as a note for an image. @note has room for GRAFITE_MAX_RECIPE_SIZE bytes.
 * -EINVAL if a member is out of its range.
 */
int grafite_recipe_encode(const struct grafite_recipe *recipe, void *note, size_t *size);

/*
 * The caller sets recipe->size. -ENOMSG if the note is no recipe, -EBADMSG if it is a damaged
 * one, and -EOPNOTSUPP if it needs a later library.
 */
int grafite_recipe_decode(const void *note, size_t size, struct grafite_recipe *recipe);

/*
 * NULL if a run may join the keyspace. Otherwise what they disagree in, such as "the key's
 * column", as a static string. Headers and the filters' options may differ.
 */
const char *grafite_recipe_conflict(const struct grafite_recipe *keyspace,
				    const struct grafite_recipe *run);

/*
 * The options to build a filter by. The caller sets options->size, and may add the encoded
 * recipe as their note. Their cuts point into the recipe.
 */
int grafite_recipe_options(const struct grafite_recipe *recipe, struct grafite_options *options);

#ifdef __cplusplus
}
#endif

#endif

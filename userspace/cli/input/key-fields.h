/* SPDX-License-Identifier: MIT */
/* What a reader of text knows of its file, and how it finds a key among a line's fields. */
#ifndef KEY_FIELDS_H
#define KEY_FIELDS_H

#include "columns.h"

#define COMMENT_WIDTHS 64

/**
 * struct key_text - a reader
 * @recipe: which it settles
 * @quiet: it says nothing but errors
 * @doubts: it refuses what could be read in two ways. Rows that were taken once need no check.
 * @separator_is_guess: neither the recipe nor the file has named it
 * @started: the first row, or what stands in its place, has been read
 * @early_comments: by their number of fields, modulo COMMENT_WIDTHS: the lines of those before the
 *      first row that could be rows themselves
 * @keyless: the first line that was passed over for having no key, if any
 * @keyless_fault: what is wrong with it
 * @rows: the file
 * @columns: its columns
 * @parser: reads keys
 * @trial: splits lines that may or may not be rows
 * @joined: a key of several fields
 */
struct key_text {
	struct grafite_recipe *recipe;
	bool quiet;
	bool doubts;
	bool separator_is_guess;
	bool started;
	uint64_t early_comments[COMMENT_WIDTHS];
	struct position keyless;
	struct sentence keyless_fault;
	struct rows rows;
	struct columns columns;
	struct key_parser parser;
	struct splitter trial;
	char joined[GRAFITE_MAX_KEY_LENGTH + 1];
};

static inline bool reads(const struct key_text *reader, uint32_t flags)
{
	return reader->recipe->reading & flags;
}

/* The fields from the key's first up to @end, joined by blanks. Too many are cut, and no key. */
struct text join_key(struct key_text *reader, const struct text *fields, size_t end);

/*
 * A value that is beyond the type's reach counts, so that its row is refused and not passed over.
 */
bool has_key(struct key_text *reader, const struct text *fields, size_t count);

#endif

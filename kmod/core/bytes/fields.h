/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* A guess at the fields of some byte keys, and so at the prefixes that will be scanned. */
#ifndef GF_FIELDS_H
#define GF_FIELDS_H

#include "core/keys/cuts.h"
#include "survey.h"

/**
 * struct gf_branch - an example of the survey, and the field that it branches in
 * @key: its start
 * @count: how many keys it stands for
 * @depth: where it branches
 * @after: how many bytes it shares with the next key
 * @start: where the last delimiter or counted string before @depth ends, or 0
 * @row: how many of those there are, up to a limit
 * @end: where its field ends
 * @field: a number for that field, unless it is @closed
 * @worth: how likely a scan of the prefix up to @end is, in parts of GF_USUAL_WORTH
 * @closed: whether the key itself marks @end, by a delimiter or a count
 */
struct gf_branch {
	struct grafite_bytes key;
	u32 count;
	u16 depth;
	u16 after;
	u16 start;
	u16 row;
	u16 end;
	u16 field;
	u16 worth;
	bool closed;
};

#define GF_USUAL_WORTH 64

/**
 * struct gf_fields - the guess
 * @delimits: for each byte, whether it ends fields of text
 * @count_at: where the keys have a byte that counts those of a string after it, or -1
 * @nr_branches: how many @branches there are
 * @branches: by rising depth. Their counts add up to all the keys.
 */
struct gf_fields {
	bool delimits[256];
	int count_at;
	u32 nr_branches;
	struct gf_branch branches[];
};

/* Points into @survey, which has a key. Free it with gf_free(). May sleep, and give NULL. */
struct gf_fields *gf_fields_guess(const struct gf_survey *survey);

#endif

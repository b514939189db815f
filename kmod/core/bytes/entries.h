/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * The entries of some byte keys, gathered key by key. The keys themselves are not kept. If
 * they come in order, a repeat is always of the key before, and all is counted on the way.
 * Otherwise the entries are sorted to count them. These functions may sleep.
 */
#ifndef GF_ENTRIES_H
#define GF_ENTRIES_H

#include "core/basics/buffer.h"
#include "core/numbers/build.h"

/**
 * struct gf_entries - the entries so far
 * @cuts: which entries a key has
 * @own: each key's own entry. So these also count the keys.
 * @others: the other entries or, for scans only, all that the cuts give
 * @nr_keys: distinct keys; unless @sorted, only after gf_entries_count()
 * @nr_entries: distinct entries, likewise
 * @grouped: the lists hold struct grafite_key; if no cut has an x, they hold bare key parts
 * @needs_own: false if @own is not even needed to count the keys: automatic cuts sort them
 * @sorted: the keys came in order
 * @previous: the latest key, if @nr_keys is not zero
 * @first: the least
 * @last: the greatest
 * @kept: where gf_entries_keep() copies those three
 */
struct gf_entries {
	struct gf_cuts cuts;
	struct gf_buffer own;
	struct gf_buffer others;
	u64 nr_keys;
	u64 nr_entries;
	bool grouped;
	bool needs_own;
	bool sorted;
	struct grafite_bytes previous;
	struct grafite_bytes first;
	struct grafite_bytes last;
	u8 *kept;
};

/* Gives what gf_cuts_init() does. Either way, gf_entries_free() may follow. */
int gf_entries_init(struct gf_entries *entries, const struct gf_options *options);

void gf_entries_free(struct gf_entries *entries);

/* Spares the growing, before the first of @count keys is added. 0 or -ENOMEM. */
int gf_entries_reserve(struct gf_entries *entries, u64 count);

/**
 * gf_entries_add() - add the entries of some keys
 * @entries: the entries so far
 * @keys: in any order, repeats allowed. Their bytes must stay until gf_entries_keep().
 * @count: how many
 * @shares: NULL or, if the keys are known to be sorted, those of gf_survey_keys()
 *
 * Return: 0, -E2BIG, -ENOMEM or -EINTR. After a failure, only gf_entries_free() may follow.
 */
int gf_entries_add(struct gf_entries *entries, const struct grafite_bytes *keys, size_t count,
		   const u16 *shares);

/*
 * The same for one key that is known to lie above the one before, and to share @shared bytes with
 * it. It may have been written over that one, unless that was the first.
 */
int gf_entries_add_next(struct gf_entries *entries, struct grafite_bytes key, size_t shared);

/* Copies the few keys that @entries still points to. 0 or -ENOMEM. */
int gf_entries_keep(struct gf_entries *entries);

/* Brings the two counts up to date. 0, -ENOMEM or -EINTR. */
int gf_entries_count(struct gf_entries *entries);

/* Joins the two lists as @all. 0, -E2BIG or -ENOMEM. Only gf_entries_free() may follow. */
int gf_entries_join(struct gf_entries *entries, struct gf_keys *all);

#endif

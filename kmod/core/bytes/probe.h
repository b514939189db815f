/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * Probes of byte keys. A range may ask several entries, and is empty if any says so. Most
 * ranges are empty, and the longest entry usually shows it. So that one goes through the
 * steps of probe.h, and only a "maybe" from it is put to the bounds and the other entries.
 */
#ifndef GF_BYTES_PROBE_H
#define GF_BYTES_PROBE_H

#include "core/numbers/probe.h"

/*
 * The greatest string of a range, which may be endless: the first @length bytes of @data,
 * but with @last as the last of them, and then 0xff for ever if it is @open.
 */
struct gf_top {
	const u8 *data;
	size_t length;
	u8 last;
	bool open;
};

/* A range that can hold a key. All its keys start with the first @shared bytes of @lo. */
struct gf_question {
	struct grafite_bytes lo;
	struct gf_top top;
	size_t shared;
	bool one_key;
};

/* The entries that a range asks at one stem. */
struct gf_ask {
	u64 group;
	u64 lo;
	u64 hi;
};

/**
 * struct gf_memo - what one filter found out about a range, kept for the next
 * @range: the range. Set it to NULL at first, and leave the rest.
 * @answer: GF_MAYBE, unless the range is invalid or can hold no key
 * @question: the range, if it can
 * @cuts: those whose secrets @ask was hashed with, or NULL
 * @tag: the cut that @ask is of
 * @stem: its stem
 * @ask: the entries that were asked first
 */
struct gf_memo {
	const struct grafite_byte_range *range;
	enum gf_answer answer;
	struct gf_question question;
	const struct gf_cuts *cuts;
	u32 tag;
	u32 stem;
	struct gf_ask ask;
};

/* @range is checked, and can hold a key. */
void gf_question_init(struct gf_question *question, const struct grafite_byte_range *range);

/**
 * gf_question_units() - tell how well a cut would rule out an empty range
 * @question: the range
 * @cut: the cut
 * @nearest: how many bytes the nearest key shares with the range. Shorter entries are present.
 *
 * Return: how many absent entries the range would ask, or U32_MAX if the cut is of no use.
 */
u32 gf_question_units(const struct gf_question *question, struct grafite_cut cut, size_t nearest);

/* gf_bytes_begin() for any range. */
bool gf_bytes_begin_range(const struct gf_filter *filter, const struct grafite_byte_range *range,
			  struct gf_memo *memo, struct gf_interval *codes, enum gf_answer *answer);

/**
 * gf_bytes_confirm() - ask all that there is to ask about a range
 * @filter: a filter of byte keys
 * @range: a range whose codes from gf_bytes_begin() were found
 *
 * Return: whether the answer is "maybe".
 */
bool gf_bytes_confirm(const struct gf_filter *filter, const struct grafite_byte_range *range);

/* Whether @range is a lookup that gives one key twice, and then asks for these @codes. */
static __always_inline bool gf_bytes_begin_lookup(const struct gf_filter *filter,
						  const struct grafite_byte_range *range,
						  struct gf_interval *codes)
{
	const struct grafite_bytes key = range->lo;
	struct grafite_key entry;

	if (gf_bytes_data(key) != gf_bytes_data(range->hi) || key.length != range->hi.length ||
	    range->upper != GRAFITE_UPPER_INCLUDED || range->reserved ||
	    key.length > GRAFITE_MAX_KEY_LENGTH || !filter->has_entries || filter->cuts.scans_only)
		return false;
	entry = gf_own_entry(&filter->cuts, key);
	return gf_hash_units(filter, entry.group, entry.key, entry.key, codes);
}

/* The first step: finds @codes, within the root's, or else gives the *@answer and false. */
static __always_inline bool gf_bytes_begin(const struct gf_filter *filter,
					   const struct grafite_byte_range *range,
					   struct gf_memo *memo, struct gf_interval *codes,
					   enum gf_answer *answer)
{
	return gf_bytes_begin_lookup(filter, range, codes) ||
	       gf_bytes_begin_range(filter, range, memo, codes, answer);
}

#endif

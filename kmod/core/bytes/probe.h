/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * Probes of byte keys. A range may ask several entries, and is empty if any says so. Most
 * ranges are empty, and the longest stem usually shows it. So that one goes through the
 * steps of probe.h, and only a "maybe" from it is put to the bounds and the other entries.
 */
#ifndef GF_BYTES_PROBE_H
#define GF_BYTES_PROBE_H

#include "core/numbers/probe.h"

/**
 * gf_byte_range_is_lookup() - tell what the keys of a range have in common
 * @range: a checked range that can hold a key
 * @shared: gets how many bytes of its lo they all start with
 *
 * Return: whether it can hold only one key.
 */
bool gf_byte_range_is_lookup(const struct gf_byte_range *range, size_t *shared);

/* gf_bytes_begin() for any range. */
bool gf_bytes_begin_range(const struct gf_filter *filter, const struct gf_byte_range *range,
			  struct gf_interval *codes, enum gf_answer *answer);

/**
 * gf_bytes_confirm() - ask all that there is to ask about a range
 * @filter: a filter of byte keys
 * @range: a range whose codes from gf_bytes_begin() were found
 *
 * Return: whether the answer is "maybe".
 */
bool gf_bytes_confirm(const struct gf_filter *filter, const struct gf_byte_range *range);

/* Whether @range is a lookup that gives one key twice, and then asks for these @codes. */
static __always_inline bool gf_bytes_begin_lookup(const struct gf_filter *filter,
						  const struct gf_byte_range *range,
						  struct gf_interval *codes)
{
	const struct gf_bytes key = range->lo;
	struct gf_key entry;

	if (key.data != range->hi.data || key.length != range->hi.length ||
	    range->upper != GF_UPPER_INCLUDED || range->reserved ||
	    key.length > GF_MAX_KEY_LENGTH || !filter->has_entries)
		return false;
	entry = gf_own_entry(&filter->cuts, key);
	return gf_hash_units(filter, entry.group, entry.key, entry.key, codes);
}

/* The first step: finds @codes, within the root's, or else gives the *@answer and false. */
static __always_inline bool gf_bytes_begin(const struct gf_filter *filter,
					   const struct gf_byte_range *range,
					   struct gf_interval *codes, enum gf_answer *answer)
{
	return gf_bytes_begin_lookup(filter, range, codes) ||
	       gf_bytes_begin_range(filter, range, codes, answer);
}

#endif

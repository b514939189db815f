// SPDX-License-Identifier: MIT
/* The order of keys, and a symbol for each inline function of the header. */
#define GRAFITE_INLINE extern inline

#include "filter.h"

int grafite_compare_keys(const struct grafite_key *a, const struct grafite_key *b)
{
	return gf_key_compare(*a, *b);
}

int grafite_compare_bytes(const struct grafite_bytes *a, const struct grafite_bytes *b)
{
	return gf_bytes_compare(*a, *b);
}

int grafite_compare_to_range(const struct grafite_bytes *key,
			     const struct grafite_byte_range *range)
{
	if (grafite_compare_bytes(key, &range->lo) < 0)
		return -1;
	return gf_byte_range_ends_before(range, *key);
}

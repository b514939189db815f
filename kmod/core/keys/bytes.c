// SPDX-License-Identifier: GPL-2.0 OR MIT
#include "bytes.h"

int gf_bytes_compare(struct grafite_bytes a, struct grafite_bytes b)
{
	return gf_bytes_order(a, b, gf_bytes_shared(a, b));
}

struct grafite_key gf_bytes_head(struct grafite_bytes key)
{
	return (struct grafite_key){ gf_bytes_number(key, 0, 8), gf_bytes_number(key, 8, 8) };
}

int gf_byte_range_check(const struct grafite_byte_range *range)
{
	int order;

	if (range->lo.length > GRAFITE_MAX_KEY_LENGTH || range->hi.length > GRAFITE_MAX_KEY_LENGTH)
		return -E2BIG;
	if (range->upper > GRAFITE_UPPER_PREFIX || range->reserved)
		return -EINVAL;
	if (range->upper == GRAFITE_UPPER_PREFIX)
		order = gf_byte_range_ends_before(range, range->lo);
	else
		order = gf_bytes_compare(range->lo, range->hi);
	return order > 0 ? -EINVAL : 0;
}

bool gf_byte_range_ends_before(const struct grafite_byte_range *range, struct grafite_bytes key)
{
	if (range->upper == GRAFITE_UPPER_EXCLUDED)
		return gf_bytes_compare(key, range->hi) >= 0;
	if (range->upper == GRAFITE_UPPER_PREFIX)
		key.length = min(key.length, range->hi.length);
	return gf_bytes_compare(key, range->hi) > 0;
}

struct grafite_range gf_byte_range_heads(const struct grafite_byte_range *range)
{
	struct grafite_bytes hi = range->hi;
	u8 padded[sizeof(struct grafite_key)];

	if (range->upper == GRAFITE_UPPER_PREFIX && hi.length < sizeof(padded)) {
		memset(padded, 0xff, sizeof(padded));
		gf_bytes_put(hi, padded);
		hi = gf_bytes_of(padded, sizeof(padded));
	}
	return (struct grafite_range){ gf_bytes_head(range->lo), gf_bytes_head(hi) };
}

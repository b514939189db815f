// SPDX-License-Identifier: GPL-2.0 OR MIT
#include "bytes.h"

int gf_bytes_compare(struct gf_bytes a, struct gf_bytes b)
{
	return gf_bytes_order(a, b, gf_bytes_shared(a, b));
}

struct gf_key gf_bytes_head(struct gf_bytes key)
{
	return (struct gf_key){ gf_bytes_number(key, 0, 8), gf_bytes_number(key, 8, 8) };
}

int gf_byte_range_check(const struct gf_byte_range *range)
{
	int order;

	if (range->lo.length > GF_MAX_KEY_LENGTH || range->hi.length > GF_MAX_KEY_LENGTH)
		return -E2BIG;
	if (range->upper > GF_UPPER_PREFIX || range->reserved)
		return -EINVAL;
	if (range->upper == GF_UPPER_PREFIX)
		order = gf_byte_range_ends_before(range, range->lo);
	else
		order = gf_bytes_compare(range->lo, range->hi);
	return order > 0 ? -EINVAL : 0;
}

bool gf_byte_range_ends_before(const struct gf_byte_range *range, struct gf_bytes key)
{
	if (range->upper == GF_UPPER_EXCLUDED)
		return gf_bytes_compare(key, range->hi) >= 0;
	if (range->upper == GF_UPPER_PREFIX)
		key.length = min(key.length, range->hi.length);
	return gf_bytes_compare(key, range->hi) > 0;
}

struct gf_range gf_byte_range_heads(const struct gf_byte_range *range)
{
	struct gf_bytes hi = range->hi;
	u8 padded[sizeof(struct gf_key)];

	if (range->upper == GF_UPPER_PREFIX && hi.length < sizeof(padded)) {
		memset(padded, 0xff, sizeof(padded));
		gf_bytes_put(hi, padded);
		hi = gf_bytes_of(padded, sizeof(padded));
	}
	return (struct gf_range){ gf_bytes_head(range->lo), gf_bytes_head(hi) };
}

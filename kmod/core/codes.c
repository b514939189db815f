// SPDX-License-Identifier: GPL-2.0 OR MIT
/* The searches in a code set that are too rare to inline. */
#include "codes-probe.h"

#define LANES(bits) ((bits) <= GF_WINDOW / 4 ? 4 : GF_WINDOW / ((bits) + !(bits)))
#define LANE(bits, i) ((u64)((i) < LANES(bits)) << ((i) * (bits)&63))
#define ROW(bits)                                                                          \
	{                                                                                  \
		LANE(bits, 0) | LANE(bits, 1) | LANE(bits, 2) | LANE(bits, 3), LANES(bits) \
	}
#define ROWS(n)                                                                       \
	ROW(n), ROW((n) + 1), ROW((n) + 2), ROW((n) + 3), ROW((n) + 4), ROW((n) + 5), \
		ROW((n) + 6), ROW((n) + 7)

const struct gf_lanes gf_lanes[GF_MAX_LOW_BITS + 1] = {
	ROWS(0), ROWS(8), ROWS(16), ROWS(24), ROWS(32), ROWS(40), ROWS(48), ROW(56),
};

static bool chunk_any(const struct gf_chunk *chunk, u64 lo, u64 hi)
{
	return chunk->count && gf_chunk_any(chunk, lo, hi, false);
}

/* For an interval that lies within node @number, but not within one chunk. */
bool gf_codes_across(const struct gf_codes *codes, u32 number, u64 lo, u64 hi)
{
	const struct gf_node node = gf_node_get(codes->disk, number);
	const struct gf_chunk left = gf_chunk_get(&node, gf_chunk_of(&node, lo));
	const struct gf_chunk right = gf_chunk_get(&node, gf_chunk_of(&node, hi));
	const u64 within = gf_mask(node.low_bits + GF_BUCKET_BITS);
	u32 child;

	if (right.rank > left.rank + left.count)
		return true;

	child = gf_chunk_child(&left);
	if (child ? lo <= le64_to_cpu(codes->disk->nodes[child].last) :
		    chunk_any(&left, (lo - node.first) & within, within))
		return true;

	child = gf_chunk_child(&right);
	return child ? hi >= le64_to_cpu(codes->disk->nodes[child].first) :
		       chunk_any(&right, 0, (hi - node.first) & within);
}

bool gf_codes_any(const struct gf_codes *codes, u64 lo, u64 hi)
{
	struct gf_interval in = { .lo = lo, .hi = hi };
	enum gf_found found = gf_codes_locate(codes, &in);

	return found == GF_FOUND_CHUNK ? chunk_any(&in.chunk, in.lo, in.hi) :
					 found == GF_FOUND_SOME;
}

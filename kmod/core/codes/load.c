// SPDX-License-Identifier: GPL-2.0 OR MIT
#include "load.h"
#include "probe.h"

/* High bits to a step. The rest of the window shows how a bucket goes on. */
#define STEP 48

/* Nodes come in the order of their links, so each is measured when its link is reached. */
struct walk {
	const u8 *bytes;
	u64 size; /* without the padding */
	u64 measured; /* the nodes up to here lie within it */
};

static u32 total_rank(const u8 *node)
{
	return le32_to_cpu(((const struct gf_disk_node *)node)->rank);
}

static u64 size_of(const u8 *bytes)
{
	const struct gf_node node = gf_node_get(bytes);

	return gf_node_size(node.last - node.first, total_rank(bytes), node.low_bits);
}

static bool measure_next(struct walk *walk)
{
	const struct gf_disk_node *node =
		(const struct gf_disk_node *)(walk->bytes + walk->measured);
	u64 first, last;
	u32 low_bits;

	if (walk->size - walk->measured < sizeof(*node))
		return false;
	first = le64_to_cpu(node->first);
	last = le64_to_cpu(node->last);
	low_bits = le32_to_cpu(node->low_bits);
	if (first > last || low_bits > GF_MAX_LOW_BITS ||
	    gf_nr_chunks(last - first, low_bits) >> 32)
		return false;
	walk->measured += gf_node_size(last - first, le32_to_cpu(node->rank), low_bits);
	return walk->measured <= walk->size;
}

/* Whether the high bits mark every bucket, and buckets that get bisected are in order. */
static __always_inline bool chunk_valid(const struct gf_chunk *chunk, bool bmi2)
{
	const u32 nr_highs = GF_MARKS + chunk->count;
	const u32 lanes = gf_lanes[chunk->low_bits].count;
	u32 seen = 0, ordered = 0;

	if (!(gf_bits_at(chunk->stream, chunk->at) &
	      gf_bits_at(chunk->stream, chunk->at + nr_highs - 1) & 1))
		return false;

	for (u32 at = 0; at < nr_highs; at += STEP) {
		u64 zeros = ~gf_bits_at(chunk->stream, chunk->at + at) &
			    gf_mask(min(nr_highs - at, (u32)GF_WINDOW));
		u64 runs = zeros & (zeros >> 1) & gf_mask(STEP);

		/* Leaves the codes that have a lane's worth of others after them. */
		runs &= (zeros >> min(lanes, 2U)) & (zeros >> min(lanes, 3U)) & (zeros >> lanes);
		for (; unlikely(runs); runs &= runs - 1) {
			u32 index = seen + gf_popcount(zeros & gf_mask(__ffs64(runs)), bmi2);

			if (index + lanes >= chunk->count)
				return false;
			for (ordered = max(ordered, index); ordered < index + lanes; ordered++)
				if (gf_low(chunk, ordered) >= gf_low(chunk, ordered + 1))
					return false;
		}
		seen += gf_popcount(zeros & gf_mask(STEP), bmi2);
	}
	return seen == chunk->count;
}

static bool link_valid(struct walk *walk, const struct gf_node *parent, u64 chunk, u64 offset)
{
	struct gf_node child;

	if (offset != walk->measured || !measure_next(walk))
		return false;
	child = gf_node_get(walk->bytes + offset);
	/* The fall in low bits bounds the depth of the tree. */
	return child.first >= parent->first && child.last <= parent->last &&
	       gf_chunk_of(parent, child.first) == chunk &&
	       gf_chunk_of(parent, child.last) == chunk &&
	       child.low_bits + GF_CHILD_LOW_BITS_LESS <= parent->low_bits;
}

/* Some searches take a node's first and last for codes without looking. */
static bool has_end(const struct walk *walk, const struct gf_node *node, u64 code)
{
	const struct gf_chunk chunk = gf_chunk_get(node, gf_chunk_of(node, code));
	const u64 offset = gf_chunk_child(&chunk);
	struct gf_node child;

	if (!offset)
		return gf_chunk_holds(&chunk, code - node->first);
	child = gf_node_get(walk->bytes + offset);
	return code == child.first || code == child.last;
}

static __always_inline int check_node(struct walk *walk, const u8 *bytes, bool bmi2)
{
	const struct gf_node node = gf_node_get(bytes);
	const u64 nr_chunks = gf_nr_chunks(node.last - node.first, node.low_bits);
	const u32 end = total_rank(bytes);
	u32 rank = 0;

	for (u64 i = 0; i < nr_chunks; i++) {
		const struct gf_chunk chunk = gf_chunk_get(&node, i);
		bool valid;
		u64 child;

		if (chunk.rank != rank || chunk.count > min(end - rank, GF_CHUNK_MAX))
			return -EBADMSG;
		rank += chunk.count;

		child = gf_chunk_child(&chunk);
		if (child)
			valid = link_valid(walk, &node, i, child);
		else
			valid = chunk_valid(&chunk, bmi2);
		if (!valid)
			return -EBADMSG;
		if (!(i & 0xff) && gf_interrupted())
			return -EINTR;
	}
	if (rank != end || !has_end(walk, &node, node.first) || !has_end(walk, &node, node.last))
		return -EBADMSG;
	return 0;
}

static GF_TARGET_BMI2 int check_node_bmi2(struct walk *walk, const u8 *bytes)
{
	return check_node(walk, bytes, true);
}

int gf_codes_validate(const u8 *bytes, u64 size)
{
	struct walk walk = { bytes, size - GF_CODES_PADDING, 0 };
	const bool bmi2 = gf_cpu_has_fast_bmi2();

	if (size < GF_CODES_PADDING || !measure_next(&walk))
		return -EBADMSG;
	for (u64 at = 0; at < walk.measured; at += size_of(bytes + at)) {
		int err;

		if (bmi2)
			err = check_node_bmi2(&walk, bytes + at);
		else
			err = check_node(&walk, bytes + at, false);
		if (err)
			return err;
	}
	if (walk.measured != walk.size)
		return -EBADMSG;
	return 0;
}

void gf_codes_open(struct gf_codes *codes, const u8 *bytes, u64 size)
{
	*codes = (struct gf_codes){ gf_node_get(bytes), bytes, size };
}

void gf_codes_sizes(const struct gf_codes *codes, u64 *streams, u64 *index)
{
	const u64 size = codes->size - GF_CODES_PADDING;

	*index = 0;
	for (const u8 *node = codes->bytes; node < codes->bytes + size; node += size_of(node))
		*index += gf_node_get(node).stream - node;
	*streams = size - *index;
}

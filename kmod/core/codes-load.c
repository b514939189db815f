// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Checks and opens a code set that came from outside. */
#include "codes.h"

/* High bits to a step. The rest of the window shows how a bucket goes on. */
#define STEP 48

/* Checks that the nodes' bodies fill the bytes exactly, so that they can be read. */
static int check_layout(const struct gf_disk_codes *disk, u64 size)
{
	u64 nr_nodes, offset;

	if (size < sizeof(*disk) + GF_CODES_PADDING)
		return -EBADMSG;
	size -= GF_CODES_PADDING;
	nr_nodes = le64_to_cpu(disk->nr_nodes);
	if (!nr_nodes || nr_nodes >> 32)
		return -EBADMSG;
	offset = sizeof(*disk) + nr_nodes * sizeof(*disk->nodes);

	for (u64 i = 0; i < nr_nodes && offset <= size; i++) {
		const struct gf_disk_node *node = &disk->nodes[i];
		u64 first = le64_to_cpu(node->first), last = le64_to_cpu(node->last);
		u32 low_bits = le32_to_cpu(node->low_bits);
		u64 nr_chunks;

		if (first > last || low_bits > GF_MAX_LOW_BITS ||
		    le64_to_cpu(node->offset) != offset)
			return -EBADMSG;
		nr_chunks = gf_nr_chunks(last - first, low_bits);
		if (nr_chunks >> 32)
			return -EBADMSG;
		offset += gf_directory_size(nr_chunks) +
			  gf_stream_size(nr_chunks, le32_to_cpu(node->rank), low_bits);
		if (gf_interrupted_at(i))
			return -EINTR;
	}
	return offset == size ? 0 : -EBADMSG;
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
		u64 runs = zeros & zeros >> 1 & gf_mask(STEP);

		/* Leaves the codes that have a lane's worth of others after them. */
		runs &= zeros >> min(lanes, 2U) & zeros >> min(lanes, 3U) & zeros >> lanes;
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

/* The fall in low bits bounds the depth of the tree. */
static bool child_fits(const struct gf_node *parent, u64 chunk, const struct gf_disk_node *child)
{
	u64 first = le64_to_cpu(child->first), last = le64_to_cpu(child->last);

	return first >= parent->first && last <= parent->last &&
	       gf_chunk_of(parent, first) == chunk && gf_chunk_of(parent, last) == chunk &&
	       le32_to_cpu(child->low_bits) + GF_CHILD_LOW_BITS_LESS <= parent->low_bits;
}

static __always_inline int check_node(const struct gf_disk_codes *disk, u64 number, u64 *next_child,
				      bool bmi2)
{
	const struct gf_node node = gf_node_get(disk, number);
	const u64 nr_chunks = gf_nr_chunks(node.last - node.first, node.low_bits);
	const u32 end = le32_to_cpu(disk->nodes[number].rank);
	u32 rank = 0;

	for (u64 i = 0; i < nr_chunks; i++) {
		const struct gf_chunk chunk = gf_chunk_get(&node, i);
		u32 child;

		if (chunk.rank != rank || chunk.count > min(end - rank, GF_CHUNK_MAX))
			return -EBADMSG;
		rank += chunk.count;

		child = gf_chunk_child(&chunk);
		if (child ? child != (*next_child)++ || child >= le64_to_cpu(disk->nr_nodes) ||
				    !child_fits(&node, i, &disk->nodes[child]) :
			    !chunk_valid(&chunk, bmi2))
			return -EBADMSG;
		if (!(i & 0xff) && gf_interrupted())
			return -EINTR;
	}
	return rank == end ? 0 : -EBADMSG;
}

static __always_inline int check_nodes(const struct gf_disk_codes *disk, bool bmi2)
{
	u64 next_child = 1;

	/* Each link leads to the next node in turn, so this reaches each node once. */
	for (u64 i = 0; i < next_child; i++) {
		int err = check_node(disk, i, &next_child, bmi2);

		if (err)
			return err;
	}
	return next_child == le64_to_cpu(disk->nr_nodes) ? 0 : -EBADMSG;
}

static GF_TARGET_BMI2 int check_nodes_bmi2(const struct gf_disk_codes *disk)
{
	return check_nodes(disk, true);
}

int gf_codes_validate(const u8 *bytes, u64 size)
{
	const struct gf_disk_codes *disk = (const struct gf_disk_codes *)bytes;
	int err = check_layout(disk, size);

	if (err)
		return err;
	return gf_cpu_has_fast_bmi2() ? check_nodes_bmi2(disk) : check_nodes(disk, false);
}

void gf_codes_open(struct gf_codes *codes, const u8 *bytes)
{
	codes->disk = (const struct gf_disk_codes *)bytes;
	codes->root = gf_node_get(codes->disk, 0);
}

void gf_codes_sizes(const struct gf_codes *codes, u64 *streams, u64 *index)
{
	*streams = 0;
	*index = 0;
	for (u64 i = 0; i < le64_to_cpu(codes->disk->nr_nodes); i++) {
		const struct gf_node node = gf_node_get(codes->disk, i);
		u64 nr_chunks = gf_nr_chunks(node.last - node.first, node.low_bits);
		u32 rank = le32_to_cpu(codes->disk->nodes[i].rank);

		*streams += gf_stream_size(nr_chunks, rank, node.low_bits);
		*index += sizeof(struct gf_disk_node) + gf_directory_size(nr_chunks);
	}
}

// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Writes a code set. Nodes are planned breadth first, so nothing recurses. */
#include "encode.h"

struct gf_planned_node {
	u32 start;
	u32 count;
	u32 rank;
	u32 low_bits;
};

struct writer {
	u8 *out;
	u64 pending;
	unsigned int nr_pending; /* below 8 between calls */
};

/* Appends up to GF_WINDOW bits, and overwrites the next 8 bytes with zeros. */
static __always_inline void put_bits(struct writer *writer, u64 value, unsigned int bits)
{
	writer->pending |= value << writer->nr_pending;
	writer->nr_pending += bits;
	put_unaligned_le64(writer->pending, writer->out);
	writer->out += writer->nr_pending >> 3;
	writer->pending >>= writer->nr_pending & ~7U;
	writer->nr_pending &= 7;
}

static unsigned int best_low_bits(u64 count, u64 width)
{
	unsigned int bits = fls64(div64_u64(width, count) | 1) - 1;

	if (bits >= GF_MAX_LOW_BITS)
		return GF_MAX_LOW_BITS;
	/* One more costs a bit per code, and saves half the buckets at 1.25 bits each. */
	return bits + (5 * (width >> bits) > 8 * count);
}

u64 gf_codes_flat_bits(u64 count, u64 width)
{
	unsigned int low_bits = best_low_bits(count, width);

	return count * (low_bits + 1) + (width >> low_bits) + 1;
}

u64 gf_codes_flat_size(u64 count, u64 width)
{
	return gf_node_size(width, count, best_low_bits(count, width)) + GF_CODES_PADDING;
}

/* The index of the first code from @start on that is past @chunk. */
static __always_inline u32 chunk_end(const u64 *codes, u32 count, u32 start, u64 chunk,
				     unsigned int low_bits)
{
	u64 limit = chunk << GF_BUCKET_BITS << low_bits | gf_mask(GF_BUCKET_BITS + low_bits);
	u32 step = 2 * GF_BUCKETS, end = start;

	/* Gallop, then bisect: a cluster may hold every code. */
	if (start == count || codes[start] - codes[0] > limit)
		return start;
	while (step <= count - end && codes[end + step - 1] - codes[0] <= limit) {
		end += step;
		step <<= 1;
	}
	while (step >>= 1)
		if (step <= count - end)
			end += step & -(u32)(codes[end + step - 1] - codes[0] <= limit);
	return end;
}

/* Whether a chunk's @count @codes go into a child: they must, or it takes no more room. */
static bool is_cluster(const u64 *codes, u32 count, unsigned int low_bits)
{
	unsigned int child_bits;
	u64 width;

	if (likely(count <= GF_SHORT_CHUNK) || count > GF_CHUNK_MAX)
		return count > GF_CHUNK_MAX;
	width = codes[count - 1] - codes[0];
	child_bits = best_low_bits(count, width);
	return child_bits + GF_CHILD_LOW_BITS_LESS <= low_bits &&
	       8 * gf_node_size(width, count, child_bits) <= (count - 1) * (low_bits + 1);
}

static int add_node(struct gf_codes_plan *plan, u32 start, u32 count)
{
	if (gf_buffer_reserve(&plan->memory, sizeof(*plan->nodes)))
		return -ENOMEM;
	plan->memory.size += sizeof(*plan->nodes);
	plan->nodes = plan->memory.bytes;
	plan->nodes[plan->nr_nodes++] = (struct gf_planned_node){
		.start = start,
		.count = count,
		.rank = count,
		.low_bits = best_low_bits(count,
					  plan->codes[start + count - 1] - plan->codes[start]),
	};
	return 0;
}

static int plan_children(struct gf_codes_plan *plan, u32 number)
{
	/* A chunk that is not short covers three samples this far apart. Few others do. */
	const u32 step = GF_SHORT_CHUNK / 3, gap = 2 * step;
	const struct gf_planned_node node = plan->nodes[number];
	const unsigned int shift = node.low_bits + GF_BUCKET_BITS;
	const u64 *codes = plan->codes + node.start;

	for (u32 i = 0, turn = 0; i + gap < node.count; turn++) {
		const u64 chunk = (codes[i] - codes[0]) >> shift;
		u32 start = i;

		if (gf_interrupted_at(turn))
			return -EINTR;
		__builtin_prefetch(codes + min(i + 16 * gap, node.count - 1));
		if ((codes[i + gap] - codes[0]) >> shift != chunk) {
			i += step;
			continue;
		}
		while (start && (codes[start - 1] - codes[0]) >> shift == chunk)
			start--;
		i = chunk_end(codes, node.count, i + gap + 1, chunk, node.low_bits);
		if (is_cluster(codes + start, i - start, node.low_bits)) {
			if (add_node(plan, node.start + start, i - start))
				return -ENOMEM;
			plan->nodes[number].rank -= i - start - 1;
		}
	}
	if (gf_interrupted())
		return -EINTR;
	return 0;
}

static u64 width_of(const struct gf_codes_plan *plan, const struct gf_planned_node *node)
{
	return plan->codes[node->start + node->count - 1] - plan->codes[node->start];
}

static u64 size_of(const struct gf_codes_plan *plan, const struct gf_planned_node *node)
{
	return gf_node_size(width_of(plan, node), node->rank, node->low_bits);
}

int gf_codes_plan(struct gf_codes_plan *plan, const u64 *codes, u32 count)
{
	int err;

	*plan = (struct gf_codes_plan){ .codes = codes, .size = GF_CODES_PADDING };
	err = add_node(plan, 0, count);
	for (u32 i = 0; i < plan->nr_nodes && !err; i++) {
		err = plan_children(plan, i);
		plan->size += size_of(plan, &plan->nodes[i]);
	}
	if (err)
		gf_codes_plan_free(plan);
	return err;
}

void gf_codes_plan_free(struct gf_codes_plan *plan)
{
	gf_free(plan->nodes);
	plan->nodes = NULL;
}

static __always_inline void put_highs(struct writer *writer, const u64 *codes, size_t count,
				      u64 first, unsigned int low_bits)
{
	u64 zeros = 0, left = GF_MARKS + count, written = 0;

	for (size_t i = 0; i < count; i++) {
		u64 at = (((codes[i] - first) >> low_bits) & (GF_BUCKETS - 1)) + i + 1 - written;

		for (; unlikely(at >= GF_WINDOW); at -= GF_WINDOW, written += GF_WINDOW, zeros = 0)
			put_bits(writer, zeros ^ gf_mask(GF_WINDOW), GF_WINDOW);
		zeros |= BIT_ULL(at);
	}
	for (left -= written; left > GF_WINDOW; left -= GF_WINDOW, zeros = 0)
		put_bits(writer, zeros ^ gf_mask(GF_WINDOW), GF_WINDOW);
	put_bits(writer, zeros ^ gf_mask(left), left);
}

static __always_inline u64 two_lows(const u64 *codes, u64 first, unsigned int low_bits)
{
	const u64 mask = gf_mask(low_bits);

	return ((codes[0] - first) & mask) | ((codes[1] - first) & mask) << low_bits;
}

static __always_inline void put_lows(struct writer *writer, const u64 *codes, size_t count,
				     u64 first, unsigned int low_bits)
{
	const u64 mask = gf_mask(low_bits);
	size_t i = 0;

	for (; 4 * low_bits <= GF_WINDOW && i + 3 < count; i += 4)
		put_bits(writer,
			 two_lows(codes + i, first, low_bits) |
				 two_lows(codes + i + 2, first, low_bits) << 2 * low_bits,
			 4 * low_bits);
	for (; 2 * low_bits <= GF_WINDOW && i + 1 < count; i += 2)
		put_bits(writer, two_lows(codes + i, first, low_bits), 2 * low_bits);
	for (; i < count; i++)
		put_bits(writer, (codes[i] - first) & mask, low_bits);
}

static __always_inline void put_link(struct writer *writer, u64 offset, unsigned int low_bits)
{
	put_bits(writer, offset << 1, 1 + GF_LINK_BITS);
	put_bits(writer, 0, GF_MARKS - GF_LINK_BITS);
	put_bits(writer, 0, low_bits);
}

/* The node that the next link leads to. */
struct next_child {
	const struct gf_planned_node *node;
	u64 offset;
};

static __always_inline int put_body(const struct gf_codes_plan *plan,
				    const struct gf_planned_node *node, u8 *out,
				    struct next_child *child)
{
	const unsigned int low_bits = node->low_bits;
	const u64 nr_chunks = gf_nr_chunks(width_of(plan, node), low_bits);
	const u64 *codes = plan->codes + node->start;
	struct writer writer = { .out = out + gf_directory_size(nr_chunks) };
	u8 *fine = out + gf_coarse_size(nr_chunks);
	u32 start = 0, rank = 0;

	for (u64 chunk = 0;; chunk++) {
		u32 count;

		if (!(chunk & gf_mask(GF_COARSE_BITS))) {
			put_unaligned_le32(rank, out + sizeof(__le32) * (chunk >> GF_COARSE_BITS));
			if (gf_interrupted())
				return -EINTR;
		}
		put_unaligned_le16((u16)rank, fine + sizeof(__le16) * chunk);
		if (chunk == nr_chunks)
			return 0;

		__builtin_prefetch(codes + min(start + 8 * GF_BUCKETS, node->count - 1));
		count = chunk_end(codes, node->count, start, chunk, low_bits) - start;
		if (is_cluster(codes + start, count, low_bits)) {
			put_link(&writer, child->offset, low_bits);
			child->offset += size_of(plan, child->node++);
			rank++;
		} else {
			put_highs(&writer, codes + start, count, codes[0], low_bits);
			put_lows(&writer, codes + start, count, codes[0], low_bits);
			rank += count;
		}
		start += count;
	}
}

static __always_inline int encode(const struct gf_codes_plan *plan, u8 *out)
{
	struct next_child child = { plan->nodes + 1, size_of(plan, plan->nodes) };

	for (u32 i = 0; i < plan->nr_nodes; i++) {
		const struct gf_planned_node *node = &plan->nodes[i];
		int err;

		*(struct gf_disk_node *)out = (struct gf_disk_node){
			.first = cpu_to_le64(plan->codes[node->start]),
			.last = cpu_to_le64(plan->codes[node->start + node->count - 1]),
			.rank = cpu_to_le32(node->rank),
			.low_bits = cpu_to_le32(node->low_bits),
		};
		err = put_body(plan, node, out + sizeof(struct gf_disk_node), &child);
		if (err)
			return err;
		out += size_of(plan, node);
	}
	memset(out, 0, GF_CODES_PADDING);
	return 0;
}

static GF_TARGET_BMI2 int encode_bmi2(const struct gf_codes_plan *plan, u8 *out)
{
	return encode(plan, out);
}

int gf_codes_encode(const struct gf_codes_plan *plan, u8 *out)
{
	if (gf_cpu_has_fast_bmi2())
		return encode_bmi2(plan, out);
	return encode(plan, out);
}

// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Writes a code set. Nodes are numbered breadth first, so nothing recurses. */
#include "codes.h"

#define MAX_DEPTH (GF_MAX_LOW_BITS / GF_CHILD_LOW_BITS_LESS)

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

static unsigned int best_low_bits(u64 count, u64 span)
{
	unsigned int bits = fls64(div64_u64(span, count) | 1) - 1;

	if (bits >= GF_MAX_LOW_BITS)
		return GF_MAX_LOW_BITS;
	/* One more costs a bit per code, and saves half the buckets at 1.25 bits each. */
	return bits + (5 * (span >> bits) > 8 * count);
}

u64 gf_codes_flat_bits(u64 count, u64 span)
{
	unsigned int low_bits = best_low_bits(count, span);

	return count * (low_bits + 1) + (span >> low_bits) + 1;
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

/* Queues a child for each overfull chunk of @node. */
static int plan_children(struct gf_codes_plan *plan, struct gf_planned_node *node)
{
	/* Any overfull chunk covers two neighbouring samples at this distance. */
	const u32 gap = (GF_CHUNK_MAX + 1) / 2;
	const unsigned int shift = node->low_bits + GF_BUCKET_BITS;
	const u64 *codes = plan->codes + node->start;

	node->rank = node->count;
	for (u32 i = 0, turn = 0; i + gap < node->count; turn++) {
		u64 chunk = (codes[i] - codes[0]) >> shift;
		u32 start = i, end;

		if (gf_interrupted_at(turn))
			return -EINTR;
		if ((codes[i + gap] - codes[0]) >> shift != chunk) {
			i += gap;
			continue;
		}
		while (start && (codes[start - 1] - codes[0]) >> shift == chunk)
			start--;
		end = chunk_end(codes, node->count, i, chunk, node->low_bits);
		if (end - start > GF_CHUNK_MAX) {
			plan->nodes[plan->nr_nodes++] = (struct gf_planned_node){
				.start = node->start + start,
				.count = end - start,
			};
			node->rank -= end - start - 1;
		}
		i = end;
	}
	return gf_interrupted() ? -EINTR : 0;
}

static u64 span_of(const struct gf_codes_plan *plan, const struct gf_planned_node *node)
{
	return plan->codes[node->start + node->count - 1] - plan->codes[node->start];
}

static u64 body_size(const struct gf_codes_plan *plan, const struct gf_planned_node *node)
{
	u64 nr_chunks = gf_nr_chunks(span_of(plan, node), node->low_bits);

	return gf_directory_size(nr_chunks) + gf_stream_size(nr_chunks, node->rank, node->low_bits);
}

int gf_codes_plan(struct gf_codes_plan *plan, const u64 *codes, u32 count)
{
	u64 most_nodes = 1 + (u64)MAX_DEPTH * (count / (GF_CHUNK_MAX + 1));

	*plan = (struct gf_codes_plan){
		.codes = codes,
		.nodes = gf_alloc(most_nodes * sizeof(*plan->nodes)),
		.nr_nodes = 1,
		.size = sizeof(struct gf_disk_codes) + GF_CODES_PADDING,
	};
	if (!plan->nodes)
		return -ENOMEM;

	plan->nodes[0] = (struct gf_planned_node){ .count = count };
	for (u32 i = 0; i < plan->nr_nodes; i++) {
		struct gf_planned_node *node = &plan->nodes[i];
		int err;

		node->low_bits = best_low_bits(node->count, span_of(plan, node));
		err = plan_children(plan, node);
		if (err) {
			gf_codes_plan_free(plan);
			return err;
		}
		plan->size += sizeof(struct gf_disk_node) + body_size(plan, node);
	}
	return 0;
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

static __always_inline void put_lows(struct writer *writer, const u64 *codes, size_t count,
				     u64 first, unsigned int low_bits)
{
	const u64 mask = gf_mask(low_bits);
	size_t i = 0;

	for (; 2 * low_bits <= GF_WINDOW && i + 1 < count; i += 2)
		put_bits(writer,
			 ((codes[i] - first) & mask) | ((codes[i + 1] - first) & mask) << low_bits,
			 2 * low_bits);
	for (; i < count; i++)
		put_bits(writer, (codes[i] - first) & mask, low_bits);
}

static __always_inline void put_link(struct writer *writer, u32 child, unsigned int low_bits)
{
	put_bits(writer, (u64)child << 1, 1 + 32);
	put_bits(writer, 0, GF_MARKS - 32);
	put_bits(writer, 0, low_bits);
}

static __always_inline int put_body(const struct gf_codes_plan *plan,
				    const struct gf_planned_node *node, u8 *out, u32 *next_child)
{
	const unsigned int low_bits = node->low_bits;
	const u64 nr_chunks = gf_nr_chunks(span_of(plan, node), low_bits);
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
			break;

		count = chunk_end(codes, node->count, start, chunk, low_bits) - start;
		if (count > GF_CHUNK_MAX) {
			put_link(&writer, (*next_child)++, low_bits);
			rank++;
		} else {
			put_highs(&writer, codes + start, count, codes[0], low_bits);
			put_lows(&writer, codes + start, count, codes[0], low_bits);
			rank += count;
		}
		start += count;
	}
	return 0;
}

static __always_inline int encode(const struct gf_codes_plan *plan, u8 *out)
{
	struct gf_disk_codes *disk = (struct gf_disk_codes *)out;
	u64 offset = sizeof(*disk) + (u64)plan->nr_nodes * sizeof(*disk->nodes);
	u32 next_child = 1;

	disk->nr_nodes = cpu_to_le64(plan->nr_nodes);
	for (u32 i = 0; i < plan->nr_nodes; i++) {
		const struct gf_planned_node *node = &plan->nodes[i];
		int err = put_body(plan, node, out + offset, &next_child);

		if (err)
			return err;
		disk->nodes[i] = (struct gf_disk_node){
			.first = cpu_to_le64(plan->codes[node->start]),
			.last = cpu_to_le64(plan->codes[node->start + node->count - 1]),
			.offset = cpu_to_le64(offset),
			.rank = cpu_to_le32(node->rank),
			.low_bits = cpu_to_le32(node->low_bits),
		};
		offset += body_size(plan, node);
	}
	memset(out + offset, 0, GF_CODES_PADDING);
	return 0;
}

static GF_TARGET_BMI2 int encode_bmi2(const struct gf_codes_plan *plan, u8 *out)
{
	return encode(plan, out);
}

int gf_codes_encode(const struct gf_codes_plan *plan, u8 *out)
{
	return gf_cpu_has_fast_bmi2() ? encode_bmi2(plan, out) : encode(plan, out);
}

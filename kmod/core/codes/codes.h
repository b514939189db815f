/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * The layout of a code set: 64-bit codes in Elias-Fano form, arranged so that a probe
 * reads one directory entry and about two neighbouring cache lines. codes-encode.c writes
 * a set, codes-load.c checks one, and codes-probe.c searches it.
 *
 * Codes. The set is a tree of nodes, and usually just its root. A node has a first and a
 * last code, which are its "width" apart. It stores each code as its distance from the
 * first, in three parts:
 *
 *	| chunk | bucket: 6 bits | low: L bits |
 *
 * The node's L is such that a bucket holds about one code. Only the lows are stored as
 * numbers. The chunk and the bucket follow from where a low stands.
 *
 * Chunks. The node's stream has its chunks back to back, least significant bit first.
 * A chunk of m codes is
 *
 *	65 + m high bits:	a 1 before and after each bucket, and a 0 for each code in it
 *	m * L low bits:		the lows, in order
 *
 * The 1s are the "marks". With L = 4, the distances 0x00, 0x05 and 0x2a lie in buckets
 * 0, 0 and 2 of chunk 0, which reads
 *
 *	1 0 0 1 1 0 1 1 ... 1	0x0 0x5 0xa
 *
 * So to search bucket b, find mark b. The 0s before it count the lows to skip, and the 0s
 * right after it count the lows to compare.
 *
 * The directory. A chunk's rank is the sum of m before it, so the chunk starts at bit
 * 65 * chunk + (L + 1) * rank. The coarse directory has the rank of every 128th chunk in
 * 32 bits. The fine one has that of every chunk modulo 2^16, which is enough to tell it
 * from the coarse rank before, as long as no chunk has more than GF_CHUNK_MAX codes.
 *
 * Children. A chunk that would have more, or that is a tight cluster and so slow to search,
 * becomes a child node with a smaller L. In its place stands a link: a chunk with m = 1
 * whose high bits are a 0, where a mark would be, and then the child's offset in the set.
 */
#ifndef GF_CODES_H
#define GF_CODES_H

#include "core/basics/bits.h"

#define GF_BUCKET_BITS 6
#define GF_BUCKETS (1U << GF_BUCKET_BITS)
#define GF_MARKS (GF_BUCKETS + 1)
#define GF_CHUNK_MAX 511U
/* The high bits of a chunk with up to this many codes lie within three words. */
#define GF_SHORT_CHUNK (3 * 64 - 7 - GF_MARKS)
#define GF_LINK_BITS 48
#define GF_COARSE_BITS 7
#define GF_MAX_LOW_BITS GF_WINDOW
/* A child has at least this many low bits fewer than its parent. */
#define GF_CHILD_LOW_BITS_LESS 3
/* Zeros after the last stream, so that word loads stay in bounds. */
#define GF_CODES_PADDING 32

/* The directory and the stream follow, then the next node, breadth first. */
struct gf_disk_node {
	__le64 first;
	__le64 last;
	__le32 rank; /* of the stream's end */
	__le32 low_bits;
} __packed;

struct gf_node {
	u64 first;
	u64 last;
	const u8 *coarse;
	const u8 *fine;
	const u8 *stream;
	u64 low_bits;
};

struct gf_codes {
	struct gf_node root;
	const u8 *bytes;
	u64 size;
};

struct gf_chunk {
	const u8 *stream;
	u64 at; /* its first bit */
	u64 rank;
	u64 count; /* m */
	u64 low_bits;
};

static __always_inline u64 gf_nr_chunks(u64 width, unsigned int low_bits)
{
	return (width >> low_bits >> GF_BUCKET_BITS) + 1;
}

/* Both levels of the directory also cover the end of the stream. */
static __always_inline u64 gf_coarse_size(u64 nr_chunks)
{
	return sizeof(__le32) * ((nr_chunks >> GF_COARSE_BITS) + 1);
}

static __always_inline u64 gf_directory_size(u64 nr_chunks)
{
	return gf_coarse_size(nr_chunks) + sizeof(__le16) * (nr_chunks + 1);
}

static inline u64 gf_stream_size(u64 nr_chunks, u64 rank, unsigned int low_bits)
{
	return (GF_MARKS * nr_chunks + (low_bits + 1) * rank + 7) >> 3;
}

static inline u64 gf_node_size(u64 width, u64 rank, unsigned int low_bits)
{
	const u64 nr_chunks = gf_nr_chunks(width, low_bits);

	return sizeof(struct gf_disk_node) + gf_directory_size(nr_chunks) +
	       gf_stream_size(nr_chunks, rank, low_bits);
}

static __always_inline struct gf_node gf_node_get(const u8 *bytes)
{
	const struct gf_disk_node *stored = (const struct gf_disk_node *)bytes;
	struct gf_node node = {
		.first = le64_to_cpu(stored->first),
		.last = le64_to_cpu(stored->last),
		.coarse = bytes + sizeof(*stored),
		.low_bits = le32_to_cpu(stored->low_bits),
	};
	u64 nr_chunks = gf_nr_chunks(node.last - node.first, node.low_bits);

	node.fine = node.coarse + gf_coarse_size(nr_chunks);
	node.stream = node.coarse + gf_directory_size(nr_chunks);
	return node;
}

static __always_inline u64 gf_chunk_of(const struct gf_node *node, u64 code)
{
	return (code - node->first) >> (node->low_bits + GF_BUCKET_BITS);
}

static __always_inline u64 gf_chunk_at(const struct gf_node *node, u64 number, u64 rank)
{
	return GF_MARKS * number + (node->low_bits + 1) * rank;
}

static __always_inline struct gf_chunk gf_chunk_get(const struct gf_node *node, u64 number)
{
	u32 coarse = get_unaligned_le32(node->coarse + sizeof(__le32) * (number >> GF_COARSE_BITS));
	u32 fine = get_unaligned_le32(node->fine + sizeof(__le16) * number);
	u32 rank = coarse + (u16)(fine - coarse);

	return (struct gf_chunk){
		.stream = node->stream,
		.at = gf_chunk_at(node, number, rank),
		.rank = rank,
		.count = (u16)((fine >> 16) - fine),
		.low_bits = node->low_bits,
	};
}

/* The offset of the child that @chunk links to or, if it is no link, 0. */
static __always_inline u64 gf_chunk_child(const struct gf_chunk *chunk)
{
	u64 bits;

	if (likely(chunk->count != 1))
		return 0;
	bits = gf_bits_at(chunk->stream, chunk->at);
	if (bits & 1)
		return 0;
	return (bits >> 1) & gf_mask(GF_LINK_BITS);
}

/* The first bit of the low at @index. */
static __always_inline u64 gf_low_at(const struct gf_chunk *chunk, u64 index)
{
	return chunk->at + (GF_MARKS + chunk->count + index * chunk->low_bits);
}

static __always_inline u64 gf_low(const struct gf_chunk *chunk, u64 index)
{
	return gf_bits_at(chunk->stream, gf_low_at(chunk, index)) & gf_mask(chunk->low_bits);
}

#endif

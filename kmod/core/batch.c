// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Batches: each step of a probe prefetches for its next, and other probes fill the wait. */
#include "probe.h"

/* Probes under way at once. They are on the stack, and 32-bit kernels have less of it. */
#define RING (sizeof(long) == 8 ? 32 : 16)
/* How many later probes have begun when a probe takes each further step. */
#define LAG_LOCATE (RING / 4)
#define LAG_LINK (RING / 2)
#define LAG_DESCEND (RING / 4 * 3)
#define LAG_FINISH (RING - 1)

/* A probe between its steps. */
struct flight {
	struct gf_interval codes;
	u64 distance; /* of lo, from the first code of the chunk's node */
	/* The chunk, packed, to keep the ring small on the stack. */
	const u8 *bytes;
	u16 count;
	u8 at;
	u8 low_bits;
};

/* The second step: finds the chunk of the first code, and fetches it. */
static __always_inline void locate(const struct gf_node *node, struct flight *flight)
{
	const struct gf_chunk chunk = gf_chunk_get(node, gf_chunk_of(node, flight->codes.lo));
	const u64 distance = flight->codes.lo - node->first;

	gf_chunk_prefetch(&chunk, distance);
	flight->distance = distance;
	flight->bytes = chunk.stream + (chunk.at >> 3);
	flight->count = chunk.count;
	flight->at = chunk.at & 7;
	flight->low_bits = chunk.low_bits;
}

static __always_inline struct gf_chunk chunk_of(const struct flight *flight)
{
	return (struct gf_chunk){
		.stream = flight->bytes,
		.at = flight->at & 7,
		.count = flight->count,
		.low_bits = flight->low_bits,
	};
}

static __always_inline u64 child_of(const struct flight *flight)
{
	const struct gf_chunk chunk = chunk_of(flight);

	return gf_chunk_child(&chunk);
}

/* Two more steps, for a chunk that may be a link: fetch the child, then locate in it. */
static __always_inline void fetch_child(const struct gf_codes *codes, const struct flight *flight)
{
	const u8 *child = codes->bytes + child_of(flight);

	__builtin_prefetch(child);
	__builtin_prefetch(child + 2 * sizeof(struct gf_disk_node));
}

static __always_inline void descend(const struct gf_codes *codes, struct flight *flight)
{
	for (u64 child; (child = child_of(flight));) {
		const struct gf_node node = gf_node_get(codes->bytes + child);

		if (flight->codes.lo < node.first ||
		    flight->codes.lo + flight->codes.extra > node.last)
			break;
		locate(&node, flight);
	}
}

/* The probes if it is mixed, and otherwise one filter's ranges. */
struct batch {
	const struct gf_filter *filter;
	const struct gf_range *ranges;
	const struct gf_probe *probes;
	bool mixed;
};

static __always_inline const struct gf_filter *filter_of(struct batch batch, size_t i)
{
	return batch.mixed ? batch.probes[i].filter : batch.filter;
}

static __always_inline void probe_many(struct batch batch, size_t count, u8 *restrict answers,
				       bool bmi2)
{
	/* Bit n is set if the probe that began n turns ago is unanswered, or may be at a link. */
	u64 pending = 0, linked = 0;
	struct flight ring[RING];

	for (size_t i = 0; i < count || pending & gf_mask(LAG_FINISH + 1);
	     i++, pending <<= 1, linked <<= 1) {
		if (likely(i < count)) {
			const struct gf_filter *filter = filter_of(batch, i);
			const struct gf_range *range = batch.mixed ? batch.probes[i].range :
								     &batch.ranges[i];
			struct gf_interval *codes = &ring[i % RING].codes;
			enum gf_answer answer;

			if (likely(gf_probe_begin_plain(filter, range, codes) ||
				   gf_probe_begin(filter, range, codes, &answer))) {
				gf_node_prefetch(&filter->codes.root, codes->lo);
				pending |= 1;
			} else {
				answers[i] = answer;
			}
		}
		if (likely(pending & BIT_ULL(LAG_LOCATE))) {
			struct flight *flight = &ring[(i - LAG_LOCATE) % RING];

			locate(&filter_of(batch, i - LAG_LOCATE)->codes.root, flight);
			if (unlikely(flight->count == 1))
				linked |= BIT_ULL(LAG_LOCATE);
		}
		if (unlikely(linked & BIT_ULL(LAG_LINK)))
			fetch_child(&filter_of(batch, i - LAG_LINK)->codes,
				    &ring[(i - LAG_LINK) % RING]);
		if (unlikely(linked & BIT_ULL(LAG_DESCEND)))
			descend(&filter_of(batch, i - LAG_DESCEND)->codes,
				&ring[(i - LAG_DESCEND) % RING]);
		if (likely(pending & BIT_ULL(LAG_FINISH))) {
			const struct flight *flight = &ring[(i - LAG_FINISH) % RING];
			const struct gf_interval *codes = &flight->codes;
			const struct gf_chunk chunk = chunk_of(flight);
			bool found;

			if (!gf_probe_finish(&chunk, flight->distance, codes->extra, &found, bmi2))
				found = gf_probe_codes(filter_of(batch, i - LAG_FINISH), codes->lo,
						       codes->lo + codes->extra);
			answers[i - LAG_FINISH] = found ? GF_MAYBE : GF_EMPTY;
		}
	}
}

static GF_TARGET_BMI2 void probe_ranges_bmi2(const struct gf_filter *filter,
					     const struct gf_range *ranges, size_t count,
					     u8 *restrict answers)
{
	probe_many((struct batch){ filter, ranges, NULL, false }, count, answers, true);
}

void gf_filter_probe_ranges(const struct gf_filter *filter, const struct gf_range *ranges,
			    size_t count, u8 *answers)
{
	if (GF_BMI2 && filter->bmi2)
		probe_ranges_bmi2(filter, ranges, count, answers);
	else
		probe_many((struct batch){ filter, ranges, NULL, false }, count, answers, false);
}

static GF_TARGET_BMI2 void probe_each_bmi2(const struct gf_probe *probes, size_t count,
					   u8 *restrict answers)
{
	probe_many((struct batch){ NULL, NULL, probes, true }, count, answers, true);
}

void gf_filter_probe_each(const struct gf_probe *probes, size_t count, u8 *answers)
{
	if (GF_BMI2 && count && probes[0].filter->bmi2)
		probe_each_bmi2(probes, count, answers);
	else
		probe_many((struct batch){ NULL, NULL, probes, true }, count, answers, false);
}

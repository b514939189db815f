// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * Batches. A probe of a large filter misses the cache twice, in the directory and in the
 * chunk, and the second address depends on the first. So a batch is a pipeline. Each step
 * of a probe ends by prefetching what its next step reads, and that next step is taken
 * some turns later, when the line has come. In turn i, with a ring of 32:
 *
 *	probe	step				prefetches
 *	i	begin: range to codes		the directory entry
 *	i - 8	locate: directory to chunk	the chunk
 *	i - 16	if the chunk may be a link:	the child's node
 *	i - 24	if it is one: locate there	the child's chunk
 *	i - 31	finish: search the bucket
 *
 * Between steps a probe's state is in a ring. A probe that is answered when it begins
 * takes no further step. After the last has begun, the turns go on until none is pending.
 */
#include "core/bytes/probe.h"

/* Probes under way at once. They are on the stack, and 32-bit kernels have less of it. */
#define RING (sizeof(long) == 8 ? 32 : 8)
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

/* What a batch is made of. This is a constant, so each kind gets a loop of its own. */
enum kind { RANGES, PROBES, BYTE_RANGES, BYTE_PROBES };

struct batch {
	enum kind kind;
	const struct gf_filter *filter; /* with either kind of ranges */
	const void *items;
};

static __always_inline const struct gf_probe *probe_of(struct batch batch, size_t i)
{
	return (const struct gf_probe *)batch.items + i;
}

static __always_inline const struct gf_filter *filter_of(struct batch batch, size_t i)
{
	if (batch.kind == PROBES || batch.kind == BYTE_PROBES)
		return probe_of(batch, i)->filter;
	return batch.filter;
}

static __always_inline const struct grafite_range *range_of(struct batch batch, size_t i)
{
	if (batch.kind == PROBES)
		return probe_of(batch, i)->range;
	return (const struct grafite_range *)batch.items + i;
}

static __always_inline const struct grafite_byte_range *byte_range_of(struct batch batch, size_t i)
{
	if (batch.kind == BYTE_PROBES)
		return probe_of(batch, i)->bytes;
	return (const struct grafite_byte_range *)batch.items + i;
}

/* The first step: finds @codes, or else gives the *@answer and false. */
static __always_inline bool begin(struct batch batch, size_t i, struct gf_memo *memo,
				  struct gf_interval *codes, enum gf_answer *answer)
{
	const struct gf_filter *filter = filter_of(batch, i);

	if (batch.kind == RANGES || batch.kind == PROBES)
		return gf_probe_begin_direct(filter, range_of(batch, i), codes) ||
		       gf_probe_begin(filter, range_of(batch, i), codes, answer);

	/* The catalog counts what the bounds rule out, so it needs them asked first. */
	if (batch.kind == BYTE_PROBES) {
		*answer = gf_probe_bounds(probe_of(batch, i));
		if (*answer != GF_MAYBE)
			return false;
	}
	return gf_bytes_begin(filter, byte_range_of(batch, i), memo, codes, answer);
}

/* The last step. */
static __always_inline enum gf_answer finish(struct batch batch, size_t i,
					     const struct flight *flight, bool bmi2)
{
	const struct gf_interval *codes = &flight->codes;
	const struct gf_chunk chunk = chunk_of(flight);
	bool found;

	if (!gf_probe_finish(&chunk, flight->distance, codes->extra, &found, bmi2))
		found = gf_probe_codes(filter_of(batch, i), codes->lo, codes->lo + codes->extra);
	if (batch.kind == RANGES || batch.kind == PROBES)
		found = gf_probe_confirm(filter_of(batch, i), range_of(batch, i), codes->extra,
					 found);
	else if (found)
		found = gf_bytes_confirm(filter_of(batch, i), byte_range_of(batch, i));
	return found ? GF_MAYBE : GF_EMPTY;
}

static __always_inline void probe_many(struct batch batch, size_t count, u8 *restrict answers,
				       bool bmi2)
{
	/* Bit n is set if the probe that began n turns ago is unanswered, or may be at a link. */
	u64 pending = 0, linked = 0;
	struct flight ring[RING];
	struct gf_memo memo;

	memo.range = NULL;
	for (size_t i = 0; i < count || pending & gf_mask(LAG_FINISH + 1);
	     i++, pending <<= 1, linked <<= 1) {
		if (likely(i < count)) {
			struct gf_interval *codes = &ring[i % RING].codes;
			enum gf_answer answer;

			if (likely(begin(batch, i, &memo, codes, &answer))) {
				gf_node_prefetch(&filter_of(batch, i)->codes.root, codes->lo);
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
		if (likely(pending & BIT_ULL(LAG_FINISH)))
			answers[i - LAG_FINISH] = finish(batch, i - LAG_FINISH,
							 &ring[(i - LAG_FINISH) % RING], bmi2);
	}
}

/*
 * Where the codes are in the cache and are not hashed, a probe has no miss to hide but many
 * branches, and the pipeline would only add to those.
 */
static __always_inline void probe_in_turn(const struct gf_filter *filter,
					  const struct grafite_range *ranges, size_t count,
					  u8 *restrict answers, bool bmi2)
{
	for (size_t i = 0; i < count; i++) {
		struct gf_interval codes;
		enum gf_answer answer;

		if (gf_probe_begin(filter, &ranges[i], &codes, &answer))
			answer = gf_probe_alone(filter, codes, bmi2) ? GF_MAYBE : GF_EMPTY;
		answers[i] = answer;
	}
}

static __always_inline void probe_batch(struct batch batch, size_t count, u8 *restrict answers,
					bool bmi2)
{
	if (batch.kind == RANGES && !batch.filter->shape.hashed &&
	    batch.filter->codes.size <= GF_CACHED_SIZE)
		probe_in_turn(batch.filter, batch.items, count, answers, bmi2);
	else
		probe_many(batch, count, answers, bmi2);
}

/* Defines name(), which runs the loop for @kind that suits the CPU. */
#define DEFINE_BATCH(name, kind)                                                                \
	static noinline GF_TARGET_BMI2 void name##_bmi2(const struct gf_filter *filter,         \
							const void *items, size_t count,        \
							u8 *restrict answers)                   \
	{                                                                                       \
		probe_batch((struct batch){ kind, filter, items }, count, answers, true);       \
	}                                                                                       \
                                                                                                \
	static noinline void name##_portable(const struct gf_filter *filter, const void *items, \
					     size_t count, u8 *restrict answers)                \
	{                                                                                       \
		probe_batch((struct batch){ kind, filter, items }, count, answers, false);      \
	}                                                                                       \
                                                                                                \
	static void name(const struct gf_filter *filter, const void *items, size_t count,       \
			 u8 *answers)                                                           \
	{                                                                                       \
		if (GF_BMI2 && filter->bmi2)                                                    \
			name##_bmi2(filter, items, count, answers);                             \
		else                                                                            \
			name##_portable(filter, items, count, answers);                         \
	}

DEFINE_BATCH(run_ranges, RANGES)
DEFINE_BATCH(run_probes, PROBES)
DEFINE_BATCH(run_byte_ranges, BYTE_RANGES)
DEFINE_BATCH(run_byte_probes, BYTE_PROBES)

void gf_filter_probe_ranges(const struct gf_filter *filter, const struct grafite_range *ranges,
			    size_t count, u8 *answers)
{
	run_ranges(filter, ranges, count, answers);
}

void gf_filter_probe_byte_ranges(const struct gf_filter *filter,
				 const struct grafite_byte_range *ranges, size_t count, u8 *answers)
{
	run_byte_ranges(filter, ranges, count, answers);
}

void gf_filter_probe_each(const struct gf_probe *probes, size_t count, u8 *answers)
{
	if (!count)
		return;
	if (probes[0].bytes)
		run_byte_probes(probes[0].filter, probes, count, answers);
	else
		run_probes(probes[0].filter, probes, count, answers);
}

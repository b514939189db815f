// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * Batches. A probe of a large filter misses the cache twice, in the directory and in the
 * chunk, and the second address depends on the first. So probes go in waves. Each step is a
 * short loop over one wave, which ends by prefetching what the next step reads. While those
 * lines come, the other wave takes a step:
 *
 *	wave	step				prefetches
 *	new	begin: range to codes		the directory entry
 *	old	finish: search the bucket
 *	new	locate: directory to chunk	the chunk
 *
 * A probe that is answered when it begins takes no further step.
 */
#include "core/bytes/probe.h"

/* A probe between its steps. */
struct flight {
	struct gf_interval codes;
	u64 distance; /* of lo, from the first code of the chunk's node */
	/* The chunk, packed. */
	const u8 *bytes;
	u16 count;
	u8 at;
	u8 low_bits;
	u8 item; /* counted from the wave's first */
};

struct wave {
	size_t first;
	struct flight *end;
	bool may_have_links;
	struct flight flights[GF_WAVE];
};

/* Finds the chunk of the first code, and fetches it. */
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
static __always_inline bool begin(struct batch batch, size_t i, u32 segment, struct gf_memo *memo,
				  struct gf_interval *codes, enum gf_answer *answer)
{
	const struct gf_filter *filter = filter_of(batch, i);

	if (batch.kind == RANGES || batch.kind == PROBES)
		return gf_probe_begin_direct(filter, range_of(batch, i), codes) ||
		       gf_probe_begin(filter, range_of(batch, i), segment, codes, answer);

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

static __always_inline void begin_wave(struct batch batch, struct wave *wave, size_t count,
				       struct gf_memo *memo, u8 *restrict answers)
{
	const bool seeks = batch.kind == RANGES && batch.filter->has_segments &&
			   !batch.filter->segments.start_mask.high;
	struct flight *flight = wave->flights;
	u32 segments[GF_WAVE];

	if (seeks)
		gf_fitted_seek(batch.filter, range_of(batch, wave->first), count, segments);
	for (size_t item = 0, i = wave->first; item < count; item++, i++) {
		const u32 segment = seeks ? segments[item] : GF_NO_SEGMENT;
		enum gf_answer answer;

		if (likely(begin(batch, i, segment, memo, &flight->codes, &answer))) {
			gf_node_prefetch(&filter_of(batch, i)->codes.root, flight->codes.lo);
			flight++->item = item;
		} else {
			answers[i] = answer;
		}
	}
	wave->end = flight;
}

static __always_inline const struct gf_codes *codes_of(struct batch batch, const struct wave *wave,
						       const struct flight *flight)
{
	return &filter_of(batch, wave->first + flight->item)->codes;
}

static __always_inline void locate_wave(struct batch batch, struct wave *wave)
{
	wave->may_have_links = false;
	for (struct flight *flight = wave->flights; flight < wave->end; flight++) {
		locate(&codes_of(batch, wave, flight)->root, flight);
		if (unlikely(flight->count == 1))
			wave->may_have_links = true;
	}
}

static __always_inline void finish_wave(struct batch batch, struct wave *wave, u8 *restrict answers,
					bool bmi2)
{
	if (unlikely(wave->may_have_links)) {
		for (struct flight *flight = wave->flights; flight < wave->end; flight++)
			fetch_child(codes_of(batch, wave, flight), flight);
		for (struct flight *flight = wave->flights; flight < wave->end; flight++)
			descend(codes_of(batch, wave, flight), flight);
	}
	for (struct flight *flight = wave->flights; flight < wave->end; flight++) {
		const size_t i = wave->first + flight->item;

		answers[i] = finish(batch, i, flight, bmi2);
	}
}

static __always_inline void probe_many(struct batch batch, size_t count, u8 *restrict answers,
				       bool bmi2)
{
	struct wave waves[2], *new = waves, *old = NULL;
	struct gf_memo memo;

	memo.range = NULL;
	for (size_t first = 0;; first += GF_WAVE) {
		new->first = first;
		if (first < count)
			begin_wave(batch, new, min(count - first, (size_t)GF_WAVE), &memo, answers);
		if (old)
			finish_wave(batch, old, answers, bmi2);
		if (first >= count)
			break;
		locate_wave(batch, new);
		old = new;
		new = &waves[new == waves];
	}
}

/* Defines name(), which runs the loop for @kind that suits the CPU. */
#define DEFINE_BATCH(name, kind)                                                                \
	static noinline GF_TARGET_BMI2 void name##_bmi2(const struct gf_filter *filter,         \
							const void *items, size_t count,        \
							u8 *restrict answers)                   \
	{                                                                                       \
		probe_many((struct batch){ kind, filter, items }, count, answers, true);        \
	}                                                                                       \
                                                                                                \
	static noinline void name##_portable(const struct gf_filter *filter, const void *items, \
					     size_t count, u8 *restrict answers)                \
	{                                                                                       \
		probe_many((struct batch){ kind, filter, items }, count, answers, false);       \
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

// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Probes: from a range of keys to intervals of codes, one at a time or in batches. */
#include "filter.h"
#include "codes-probe.h"

/* A range of more hash blocks is "maybe". Its false-positive bound is 1 anyway. */
#define MAX_PIECES 16

/* In a batch, how many later probes have begun when a probe takes each further step. */
#define LAG_LOCATE 5
#define LAG_LINK 8
#define LAG_DESCEND 11
#define LAG_FINISH 15
#define RING 16

struct interval {
	u64 lo;
	u64 extra; /* hi - lo */
};

/* A probe of a batch, between its steps. */
struct flight {
	struct interval codes;
	u64 distance; /* of lo, from the first code of the chunk's node */
	/* The chunk, packed, to keep the ring small on the stack. */
	const u8 *bytes;
	u16 count;
	u8 at;
	u8 low_bits;
};

void gf_shape_set_units(struct gf_shape *shape, u64 stride, u64 resolution)
{
	shape->stride = stride;
	shape->resolution = resolution;
	/* Units start at multiples of the resolution in the keys' own type: on whole seconds, say.
	 */
	div64_u64_rem(gf_key_zero(shape->types.key), resolution, &shape->origin);
	if (stride > 1)
		shape->origin = shape->least;
}

u64 gf_units_in(const struct gf_shape *shape, u64 values)
{
	u64 rest, whole = div64_u64_rem(values - 1, shape->stride * shape->resolution, &rest);

	return whole + 1 + (rest && shape->resolution > 1);
}

void gf_filter_from_bounds(struct gf_filter *filter, const struct gf_range *bounds,
			   struct gf_types types)
{
	*filter = (struct gf_filter){
		.shape.bounds = *bounds,
		.shape.greatest = U64_MAX,
		.shape.stride = 1,
		.shape.resolution = 1,
		.shape.types = types,
		.bmi2 = gf_cpu_has_fast_bmi2(),
	};
}

enum gf_mode gf_filter_mode(const struct gf_filter *filter)
{
	if (!filter->image)
		return GF_MODE_NONE;
	if (filter->shape.resolution > 1)
		return filter->shape.hashed ? GF_MODE_PREFIX : GF_MODE_BUCKETING;
	return filter->shape.hashed ? GF_MODE_HASHED : GF_MODE_EXACT;
}

/* Cuts a range within one group to the key parts that this group can hold. */
static __always_inline bool clip(const struct gf_shape *shape, const struct gf_range *range,
				 u64 *lo, u64 *hi)
{
	const struct gf_range *bounds = &shape->bounds;
	const u64 group = range->lo.group;

	*lo = max(range->lo.key, group == bounds->lo.group ? bounds->lo.key : shape->least);
	*hi = min(range->hi.key, group == bounds->hi.group ? bounds->hi.key : shape->greatest);
	return *lo <= *hi && group >= bounds->lo.group && group <= bounds->hi.group;
}

enum gf_answer gf_filter_probe_bounds(const struct gf_filter *filter, const struct gf_range *range)
{
	u64 lo, hi;

	if (gf_key_less(range->hi, range->lo))
		return GF_BACKWARDS;
	if (gf_filter_is_void(filter))
		return GF_OUTSIDE;
	if (range->lo.group != range->hi.group)
		return gf_ranges_meet(range, &filter->shape.bounds) ? GF_MAYBE : GF_OUTSIDE;
	return clip(&filter->shape, range, &lo, &hi) ? GF_MAYBE : GF_OUTSIDE;
}

static __always_inline bool probe_codes(const struct gf_filter *filter, u64 lo, u64 hi)
{
	return gf_codes_any(&filter->codes, lo, hi, filter->bmi2);
}

/* Splits units at block borders, and each piece again where its codes wrap at r. */
static noinline enum gf_answer probe_pieces(const struct gf_filter *filter, u64 group, u64 lo,
					    u64 hi)
{
	const struct gf_hash *hash = &filter->hash;

	if ((hi >> hash->block_bits) - (lo >> hash->block_bits) >= MAX_PIECES)
		return GF_MAYBE;

	for (;;) {
		u64 end = min(hi, lo | gf_mask(hash->block_bits));
		u64 first = gf_hash(hash, group, lo);
		u64 last = first + (end - lo);

		if (probe_codes(filter, first, last) ||
		    (last >= hash->universe && probe_codes(filter, 0, last - hash->universe)))
			return GF_MAYBE;
		if (end == hi)
			return GF_EMPTY;
		lo = end + 1;
	}
}

/* Whether units @lo to @hi hash to one interval within the root's. */
static __always_inline bool hash_units(const struct gf_filter *filter, u64 group, u64 lo, u64 hi,
				       struct interval *codes)
{
	codes->lo = gf_hash_unwrapped(&filter->hash, group, lo);
	codes->extra = hi - lo;
	return likely(!((lo ^ hi) >> filter->hash.block_bits)) &&
	       likely(codes->lo >= filter->codes.root.first) &&
	       likely(codes->lo + codes->extra <= filter->codes.root.last);
}

/* The first step: finds @codes, within the root's, or else gives the *@answer and false. */
static __always_inline bool begin(const struct gf_filter *filter, const struct gf_range *range,
				  struct interval *codes, enum gf_answer *answer)
{
	const struct gf_shape *shape = &filter->shape;
	const u64 group = range->lo.group;
	u64 lo, hi;

	if (unlikely(group != range->hi.group || !filter->has_codes ||
		     !clip(shape, range, &lo, &hi))) {
		*answer = gf_filter_probe_bounds(filter, range);
		return false;
	}

	if (shape->stride != shape->resolution) {
		/* A stride rounds lo up to its grid; a resolution rounds it down. */
		bool up = shape->stride > 1 && lo > shape->least;

		lo = gf_unit(shape, lo - up) + up;
		hi = gf_unit(shape, hi);
		*answer = GF_EMPTY;
		if (lo > hi)
			return false;
	}
	if (!shape->hashed) {
		*codes = (struct interval){ lo, hi - lo };
	} else if (!hash_units(filter, group, lo, hi, codes)) {
		*answer = probe_pieces(filter, group, lo, hi);
		return false;
	}
	return true;
}

/* Whether begin() has nothing to do but hash, and then gives these @codes. */
static __always_inline bool begin_plain(const struct gf_filter *filter,
					const struct gf_range *range, struct interval *codes)
{
	const u64 lo = range->lo.key, hi = range->hi.key;

	return likely(filter->plain) && likely(!(range->lo.group | range->hi.group)) &&
	       likely(lo >= filter->shape.least) && likely(hi <= filter->shape.greatest) &&
	       hash_units(filter, 0, lo, hi, codes) && likely(lo <= hi);
}

/* The last step, if it is simple. Otherwise the caller starts over with probe_codes(). */
static __always_inline bool finish(const struct gf_chunk *chunk, u64 distance, u64 extra,
				   bool *found, bool bmi2)
{
	return likely(gf_chunk_is_usual(chunk, distance, extra)) &&
	       likely(gf_chunk_try(chunk, distance, extra, found, bmi2));
}

static noinline int start_over(const struct gf_filter *filter, u64 distance, u64 extra)
{
	const u64 lo = filter->codes.root.first + distance;

	return probe_codes(filter, lo, lo + extra);
}

static __always_inline int finish_one(const struct gf_filter *filter, struct interval codes,
				      bool bmi2)
{
	const struct gf_node *root = &filter->codes.root;
	const struct gf_chunk chunk = gf_chunk_get(root, gf_chunk_of(root, codes.lo));
	const u64 distance = codes.lo - root->first;
	bool found;

	gf_chunk_prefetch(&chunk, distance);
	if (finish(&chunk, distance, codes.extra, &found, bmi2))
		return found;
	return start_over(filter, distance, codes.extra);
}

static __always_inline int probe_one(const struct gf_filter *filter, const struct gf_range *range,
				     bool bmi2)
{
	struct interval codes;
	enum gf_answer answer;

	if (begin(filter, range, &codes, &answer))
		return finish_one(filter, codes, bmi2);
	return answer == GF_BACKWARDS ? -EINVAL : answer == GF_MAYBE;
}

static noinline GF_TARGET_BMI2 int probe_one_bmi2(const struct gf_filter *filter,
						  const struct gf_range *range)
{
	return probe_one(filter, range, true);
}

static noinline int probe_one_portable(const struct gf_filter *filter, const struct gf_range *range)
{
	return probe_one(filter, range, false);
}

static GF_TARGET_BMI2 int probe_plain_bmi2(const struct gf_filter *filter,
					   const struct gf_range *range)
{
	struct interval codes;

	return begin_plain(filter, range, &codes) ? finish_one(filter, codes, true) :
						    probe_one_bmi2(filter, range);
}

int gf_filter_probe(const struct gf_filter *filter, const struct gf_range *range)
{
	return likely(GF_BMI2 && filter->bmi2) ? probe_plain_bmi2(filter, range) :
						 probe_one_portable(filter, range);
}

/* A batch's second step: finds the chunk of the first code, and fetches it. */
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
			struct interval *codes = &ring[i % RING].codes;
			enum gf_answer answer;

			if (likely(begin_plain(filter, range, codes) ||
				   begin(filter, range, codes, &answer))) {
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
			const struct interval *codes = &flight->codes;
			const struct gf_chunk chunk = chunk_of(flight);
			bool found;

			if (!finish(&chunk, flight->distance, codes->extra, &found, bmi2))
				found = probe_codes(filter_of(batch, i - LAG_FINISH), codes->lo,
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

static bool maybe(const struct gf_filter *filter, u64 lo, u64 hi)
{
	const struct gf_range range = { { 0, lo }, { 0, hi } };

	return gf_filter_probe(filter, &range);
}

bool gf_filter_successor(const struct gf_filter *filter, u64 lo, u64 hi, u64 *key)
{
	if (maybe(filter, lo, lo))
		hi = lo;
	else if (!maybe(filter, lo, hi))
		return false;

	while (lo < hi) {
		u64 middle = lo + ((hi - lo) >> 1);

		if (maybe(filter, lo, middle))
			hi = middle;
		else
			lo = middle + 1;
	}
	*key = lo;
	return true;
}

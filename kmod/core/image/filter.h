/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * A filter, as the rest of the module and the library see it; build.h makes one.
 * A filter never changes, so nothing here needs a lock. Only gf_image_load() sleeps.
 */
#ifndef GF_FILTER_H
#define GF_FILTER_H

#include "core/codes/codes.h"
#include "core/keys/cuts.h"
#include "fences.h"
#include "core/keys/hash.h"
#include "segments.h"

#define GF_IMAGE_VERSION 1

/* Only GF_MAYBE has its lowest bit set. */
enum gf_answer {
	GF_EMPTY = 0,
	GF_MAYBE = 1,
	GF_OUTSIDE = 2, /* empty, by the bounds alone */
	GF_BACKWARDS = 4, /* lo is above hi, or a range of byte keys is otherwise invalid */
};

/**
 * struct gf_filter - a set of codes, and how to turn a range into a search of it
 * @shape: what it holds. Its bounds are heads if the keys are bytes.
 * @has_codes: ranges of struct grafite_key can ask @codes; otherwise the bounds answer them
 * @has_entries: likewise for ranges of byte keys
 * @direct: keys are hashed as they are, all in group 0: the case that probes test for first
 * @bmi2: the CPU has fast BMI2
 * @tail: if it has segments, the hashed bits of a code; otherwise zero
 * @has_segments: it is in the fitted mode, or is the exact set of several groups
 * @hash: if the shape is hashed
 * @codes: the code set
 * @segments: only with @has_segments: its units
 * @cuts: only for byte keys: which entries a key has
 * @first: likewise: the first key
 * @last: likewise: the last
 * @fences: the run's blocks, and in @fences.data its length and checksum
 * @image: the bytes that all of this points into. gf_image_load() makes the same filter
 *      of them again. NULL only after gf_filter_from_bounds().
 * @size: how many
 * @note: what the builder was asked to keep, if anything
 */
struct gf_filter {
	struct gf_shape shape;
	bool has_codes;
	bool has_entries;
	bool direct;
	bool bmi2;
	u8 tail;
	bool has_segments;
	struct gf_hash hash;
	struct gf_codes codes;
	union {
		struct gf_segments segments;
		struct {
			struct gf_cuts cuts;
			struct grafite_bytes first;
			struct grafite_bytes last;
		};
	};
	struct gf_fences fences;
	const u8 *image;
	size_t size;
	struct grafite_bytes note;
};

/**
 * struct gf_probe - one range for one filter
 * @filter: the filter
 * @range: the range or, for byte keys, its gf_byte_range_heads()
 * @bytes: for byte keys, the range, once gf_byte_range_check() has passed it; otherwise NULL
 */
struct gf_probe {
	const struct gf_filter *filter;
	const struct grafite_range *range;
	const struct grafite_byte_range *bytes;
};

/**
 * gf_image_load() - validate an untrusted image and use it in place
 * @filter: gets the filter
 * @image: the bytes, at any alignment. They must not change afterwards.
 * @size: how many
 * @why: gets the reason for a refusal
 *
 * Context: may sleep.
 * Return: 0, -EBADMSG, -EPROTONOSUPPORT or -EINTR.
 */
int gf_image_load(struct gf_filter *filter, const u8 *image, size_t size, const char **why);

/**
 * gf_filter_from_bounds() - make a filter that knows only its bounds, and has no image
 * @filter: gets it
 * @bounds: its first and last key
 * @types: their types. For byte keys, see gf_build_unfiltered().
 *
 * Return: 0, or -EINVAL if the bounds are backwards or do not suit the types.
 */
int gf_filter_from_bounds(struct gf_filter *filter, const struct grafite_range *bounds,
			  struct gf_types types);

/* When the filter wrongly says "maybe". */
enum grafite_mode gf_filter_mode(const struct gf_filter *filter);

static inline bool gf_filter_is_bytes(const struct gf_filter *filter)
{
	return filter->shape.types.key == GRAFITE_KEY_BYTES;
}

/* These three can be asked of any filter. Unless its keys are bytes, they give none. */
static inline struct grafite_bytes gf_filter_first(const struct gf_filter *filter)
{
	return gf_filter_is_bytes(filter) ? filter->first : gf_bytes_of(NULL, 0);
}

static inline struct grafite_bytes gf_filter_last(const struct gf_filter *filter)
{
	return gf_filter_is_bytes(filter) ? filter->last : gf_bytes_of(NULL, 0);
}

static inline struct gf_cuts gf_filter_cuts(const struct gf_filter *filter)
{
	return gf_filter_is_bytes(filter) ? filter->cuts : (struct gf_cuts){ .count = 0 };
}

/* Whether the filter stands for no key at all, and so has no bounds. */
static inline bool gf_filter_is_void(const struct gf_filter *filter)
{
	return !filter->shape.nr_keys && gf_filter_mode(filter) != GRAFITE_MODE_NONE;
}

/* These two order filters of one key type by their first or last keys, as memcmp() would. */
int gf_filter_compare_first(const struct gf_filter *a, const struct gf_filter *b);
int gf_filter_compare_last(const struct gf_filter *a, const struct gf_filter *b);

/* Whether the filter's last key is below a range, given as in struct gf_probe. */
static __always_inline bool gf_filter_is_below(const struct gf_filter *filter,
					       const struct grafite_range *range,
					       const struct grafite_byte_range *bytes)
{
	if (bytes && gf_key_equal(filter->shape.bounds.hi, range->lo))
		return gf_bytes_compare(gf_filter_last(filter), bytes->lo) < 0;
	return gf_key_less(filter->shape.bounds.hi, range->lo);
}

/* Whether its first key is above the range. */
static __always_inline bool gf_filter_is_above(const struct gf_filter *filter,
					       const struct grafite_range *range,
					       const struct grafite_byte_range *bytes)
{
	if (bytes && gf_key_equal(filter->shape.bounds.lo, range->hi))
		return gf_byte_range_ends_before(bytes, gf_filter_first(filter));
	return gf_key_less(range->hi, filter->shape.bounds.lo);
}

/* The answer of the bounds alone. */
enum gf_answer gf_probe_bounds(const struct gf_probe *probe);

/**
 * gf_probe_hit() - find the blocks that can hold keys of a range
 * @probe: a probe that was answered "maybe", of a filter that has fences
 * @part: all those blocks, or only the ones that hold the least or the greatest key
 *
 * Return: their bytes in the run.
 */
struct gf_hit gf_probe_hit(const struct gf_probe *probe, enum gf_part part);

/**
 * gf_filter_prefetch() - bring the filters of some probes into the CPU's cache
 * @probes: the probes
 * @count: how many
 *
 * Worth a call before gf_filter_probe_each() if they are among very many filters.
 */
void gf_filter_prefetch(const struct gf_probe *probes, size_t count);

/**
 * gf_filter_probe_each() - answer many probes, with their cache misses overlapped
 * @probes: the probes. Either all have @bytes, or none has.
 * @count: how many
 * @answers: gets an enum gf_answer for each
 *
 * Neighbours that point to one range of byte keys, and share a seed, hash it once.
 */
void gf_filter_probe_each(const struct gf_probe *probes, size_t count, u8 *answers);

/* The same for many ranges and one filter. */
void gf_filter_probe_ranges(const struct gf_filter *filter, const struct grafite_range *ranges,
			    size_t count, u8 *answers);

/* The same for unchecked ranges of byte keys. It gives GF_EMPTY in place of GF_OUTSIDE. */
void gf_filter_probe_byte_ranges(const struct gf_filter *filter,
				 const struct grafite_byte_range *ranges, size_t count,
				 u8 *answers);

/* 0 for "empty", 1 for "maybe", -EINVAL if lo is above hi, or -EDOM for a filter of byte keys. */
int gf_filter_probe(const struct gf_filter *filter, const struct grafite_range *range);

/* The same for a range of byte keys, with the errors of gf_byte_range_check() too. */
int gf_filter_probe_bytes(const struct gf_filter *filter, const struct grafite_byte_range *range);

/* True only if each key in [lo, hi] of group 0 is "maybe". Quick, and sees only long runs. */
bool gf_filter_covers(const struct gf_filter *filter, u64 lo, u64 hi);

/* The least key in [lo, hi] of group 0 for which the answer is "maybe", if there is one. */
bool gf_filter_successor(const struct gf_filter *filter, u64 lo, u64 hi, u64 *key);

#endif

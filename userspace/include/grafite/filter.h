/* SPDX-License-Identifier: MIT */
/* Filters in memory. These need neither the module nor any privilege. */
#ifndef GRAFITE_FILTER_H
#define GRAFITE_FILTER_H

#include <grafite/keys.h>

#ifdef __cplusplus
extern "C" {
#endif

struct grafite_filter;

/*
 * A sample of the scans that a program makes, for GRAFITE_BUILD_AUTO_CUTS to choose by. It
 * keeps up to GRAFITE_MAX_SCANS at random, and slowly forgets old ones. Any threads may add
 * to it and build by it at once.
 */
struct grafite_scans;

#define GRAFITE_MAX_SCANS 1024
#define GRAFITE_MAX_SCAN_BYTES 1024

int grafite_scans_new(struct grafite_scans **scans);
void grafite_scans_free(struct grafite_scans *scans);

/*
 * Offer each scan, whether or not it finds keys. Once the sample is full, few calls take a
 * lock or copy anything. An invalid range is passed over, as is one whose bounds together
 * have more than GRAFITE_MAX_SCAN_BYTES.
 */
void grafite_scans_add(struct grafite_scans *scans, const struct grafite_byte_range *range);

/* How many it has. */
size_t grafite_scans_count(const struct grafite_scans *scans);

/**
 * struct grafite_options - how to build a filter; NULL or zero means the default
 * @size: sizeof(struct grafite_options)
 * @flags: enum grafite_build_flags
 * @bits: bits per key
 * @key_type: enum grafite_key_type. Only a label: keys and fences come encoded.
 * @group_type: enum grafite_group_type; likewise
 * @data_crc: with @has_data_crc: zlib's CRC-32 of the run, for GRAFITE_ADD_VERIFY
 * @resolution: key values to a unit. Above 1 the filter is a heuristic: Bucketing
 *      if the units fit @bits unhashed, and otherwise a prefix filter.
 * @seed: see GRAFITE_BUILD_SEED
 * @rate: instead of @bits: take the fewest bits that bound the false-positive rate
 *      of a range of @range values by this. -ERANGE if none do.
 * @range: see @rate
 * @data_length: the run's bytes. Required with fences, and ignored without unless
 *      @has_data_crc is set.
 * @fences: the run's fences in order, the first at its least key
 * @nr_fences: how many
 * @has_data_crc: see @data_crc
 * @reserved: zero
 * @millibits: thousandths of a bit on top of @bits, below GRAFITE_MILLIBITS
 * @tail: see GRAFITE_BUILD_TAIL
 * @byte_fences: for byte keys, in place of @fences: every block of the run, in order
 * @cuts: for byte keys: the prefixes to hold besides the keys. All share @bits, and
 *      less than GRAFITE_MIN_BITS for each gives -ERANGE.
 * @nr_cuts: how many, at most GRAFITE_MAX_CUTS
 * @note: bytes to keep in the image, which mean nothing to the filter
 * @note_size: how many, at most GRAFITE_MAX_NOTE_SIZE
 * @scans: with GRAFITE_BUILD_AUTO_CUTS, which takes no @cuts: scans to choose by, in place
 *      of a guess from the keys. A builder copies them when it is made.
 */
struct grafite_options {
	uint32_t size;
	uint32_t flags;
	uint32_t bits;
	uint32_t key_type;
	uint32_t group_type;
	uint32_t data_crc;
	uint64_t resolution;
	uint64_t seed;
	double rate;
	uint64_t range;
	uint64_t data_length;
	const struct grafite_fence *fences;
	size_t nr_fences;
	uint32_t has_data_crc;
	uint32_t reserved;
	uint32_t millibits;
	uint32_t tail;
	const struct grafite_byte_fence *byte_fences;
	const struct grafite_cut *cuts;
	size_t nr_cuts;
	const void *note;
	size_t note_size;
	struct grafite_scans *scans;
};

/* Set the bits and millibits to the thousandth that is nearest to @bits, from 3 to 64. */
GRAFITE_INLINE void grafite_set_bits(struct grafite_options *options, double bits)
{
	const uint32_t millibits = (uint32_t)(bits * GRAFITE_MILLIBITS + 0.5);

	options->bits = millibits / GRAFITE_MILLIBITS;
	options->millibits = millibits % GRAFITE_MILLIBITS;
}

/*
 * Share a mean of @bits per key among runs of these @counts of keys, all of which a
 * query asks, so that the sum of their false-positive rates is least. @split gets the
 * bits per key of each, in whole hundredths. -EINVAL if there is no run, one has no
 * key, or no filter can have such @bits; -E2BIG if no filter can hold a run.
 */
int grafite_plan(double bits, const uint64_t *counts, size_t nr_runs, double *split);

/*
 * Build a filter from keys of group 0, in any order, repeats allowed. With
 * GRAFITE_BUILD_BUCKETING, -ERANGE if the bits do not even pay for the header.
 */
int grafite_build(const uint64_t *keys, size_t count, const struct grafite_options *options,
		  struct grafite_filter **filter);

/* The same from whole keys. Groups other than 0 need a group type or string keys. */
int grafite_build_grouped(const struct grafite_key *keys, size_t count,
			  const struct grafite_options *options, struct grafite_filter **filter);

/*
 * The same from byte keys, whatever options->key_type says. They have no groups and
 * no resolution. -E2BIG for a key that is too long.
 */
int grafite_build_bytes(const struct grafite_bytes *keys, size_t count,
			const struct grafite_options *options, struct grafite_filter **filter);

/*
 * A filter of byte keys that is "maybe" for every range that meets [first, last],
 * for a run whose keys are not at hand. NULL stands for no bound on that side.
 */
int grafite_build_unfiltered(const struct grafite_bytes *first, const struct grafite_bytes *last,
			     struct grafite_filter **filter);

/*
 * A builder takes keys a few at a time, in any order, and gives the filter that the
 * functions above would. It keeps 8 or 16 bytes for each key, or for each entry of a
 * byte key. With automatic cuts it also keeps each key, less what that shares with the
 * key before. After a call has failed, so does each later one.
 */
struct grafite_builder;

/* The options are copied. They have no fences, and nothing about the run's data. */
int grafite_builder_new(const struct grafite_options *options, struct grafite_builder **builder);

void grafite_builder_free(struct grafite_builder *builder);

/* The keys need not outlive the call. -EDOM if they do not suit options->key_type. */
int grafite_builder_add(struct grafite_builder *builder, const struct grafite_key *keys,
			size_t count);
int grafite_builder_add_bytes(struct grafite_builder *builder, const struct grafite_bytes *keys,
			      size_t count);

/*
 * The next key starts a block of the run, at this offset. Call it before the first key
 * too, or never. The filter has no fences if the keys turn out not to be in order, or
 * if their groups are names.
 */
int grafite_builder_fence(struct grafite_builder *builder, uint64_t offset);

/* Replaces the note of the options, at any time before the finish. It is copied. */
int grafite_builder_note(struct grafite_builder *builder, const void *note, size_t size);

/*
 * For byte keys: the distinct keys so far, and the entries that share their bits. It also
 * answers after a finish that succeeded or gave -ERANGE. With automatic cuts it gives
 * -EAGAIN until the finish, and answers only if that succeeded.
 */
int grafite_builder_count(struct grafite_builder *builder, uint64_t *nr_keys, uint64_t *nr_entries);

/*
 * Build the filter, once. With fences or a checksum, data_length is the run's bytes.
 * data_crc is its CRC-32, or NULL.
 */
int grafite_builder_finish(struct grafite_builder *builder, uint64_t data_length,
			   const uint32_t *data_crc, struct grafite_filter **filter);

/*
 * Validate an image, at any alignment, and use it in place: it must stay as it is
 * until the filter is freed. On failure *why, unless NULL, gets a static string.
 */
int grafite_filter_open(const void *image, size_t size, struct grafite_filter **filter,
			const char **why);

void grafite_filter_free(struct grafite_filter *filter);

/* The filter as bytes to store. They live as long as the filter does. */
const void *grafite_filter_image(const struct grafite_filter *filter, size_t *size);

/* The note that it was built with, likewise; or NULL, and a size of 0. */
const void *grafite_filter_note(const struct grafite_filter *filter, size_t *size);

/**
 * struct grafite_filter_info - what a filter holds
 * @size: sizeof(struct grafite_filter_info), set by the caller
 * @image_version: the image's format
 * @mode: enum grafite_mode
 * @bits: the bits per key that it was given
 * @key_type: enum grafite_key_type
 * @group_type: enum grafite_group_type
 * @nr_keys: distinct keys
 * @nr_units: distinct units that hold them; for byte keys, distinct entries
 * @bounds: the first and last key, if there is any
 * @least: the least key part, whatever its group
 * @greatest: the greatest
 * @resolution: key values to a unit
 * @stride: all key parts are a multiple of this apart
 * @universe: in the hashed modes, how many codes there could be; otherwise zero
 * @seed: the seed of the hash
 * @code_bytes: the image's bytes that @bits pays for
 * @index_bytes: those of the index over the codes
 * @fence_bytes: those of the fences
 * @image_bytes: all of them, headers included
 * @nr_fences: fences
 * @data_length: with @has_data: the run's bytes
 * @data_crc: with @has_data_crc: its CRC-32
 * @has_data: the image describes its run
 * @has_data_crc: and has its checksum
 * @scans_only: for byte keys: it holds no whole keys
 * @reserved: zero
 * @millibits: thousandths of a bit that it was given on top of @bits
 * @tail: in the fitted mode, the hashed bits of each code
 * @nr_segments: stretches of keys that each have units of one width; zero if the
 *      @resolution holds for all
 * @segment_bytes: the image's bytes that describe them
 * @first_key: for byte keys: the first one, in the filter's image
 * @last_key: likewise the last
 * @cuts: for byte keys: the cuts
 * @nr_cuts: how many
 * @note_bytes: the size of the note
 */
struct grafite_filter_info {
	uint32_t size;
	uint32_t image_version;
	uint32_t mode;
	uint32_t bits;
	uint32_t key_type;
	uint32_t group_type;
	uint64_t nr_keys;
	uint64_t nr_units;
	struct grafite_range bounds;
	uint64_t least;
	uint64_t greatest;
	uint64_t resolution;
	uint64_t stride;
	uint64_t universe;
	uint64_t seed;
	uint64_t code_bytes;
	uint64_t index_bytes;
	uint64_t fence_bytes;
	uint64_t image_bytes;
	uint64_t nr_fences;
	uint64_t data_length;
	uint32_t data_crc;
	uint8_t has_data;
	uint8_t has_data_crc;
	uint8_t scans_only;
	uint8_t reserved;
	uint32_t millibits;
	uint32_t tail;
	uint64_t nr_segments;
	uint64_t segment_bytes;
	struct grafite_bytes first_key;
	struct grafite_bytes last_key;
	struct grafite_cut cuts[GRAFITE_MAX_CUTS];
	uint32_t nr_cuts;
	uint32_t note_bytes;
};

int grafite_filter_describe(const struct grafite_filter *filter, struct grafite_filter_info *info);

/*
 * The most that an empty range of this many values, within one group, risks a
 * "maybe", as an expectation over seeds. At a resolution above 1 this holds only
 * for ranges that touch no unit with a key in it. The fitted mode gives 1. For byte
 * keys it holds for ranges in a cut's last bytes; a lookup is 1 value, and so is a
 * prefix that a cut serves.
 */
double grafite_filter_bound(const struct grafite_filter *filter, uint64_t range);

/*
 * The most values that a range can have for its bound to stay within @rate, even next
 * to a key. UINT64_MAX for the exact set, and 0 for a mode that has no such bound.
 */
uint64_t grafite_filter_guards(const struct grafite_filter *filter, double rate);

/*
 * About the most bits per key that the codes of these keys would take with
 * GRAFITE_BUILD_EXACT, index included. Keys that cluster take fewer. Zero if the
 * filter cannot tell, because it has no key or several groups.
 */
double grafite_filter_exact_bits(const struct grafite_filter *filter);

/*
 * 0 if no key is in the range, 1 if one may be, -EINVAL if lo is above hi, -EDOM if
 * the filter is of byte keys.
 */
int grafite_probe(const struct grafite_filter *filter, const struct grafite_range *range);

/* The same for many ranges, several times as fast. After -EINVAL, maybe[] says nothing. */
int grafite_probe_batch(const struct grafite_filter *filter, const struct grafite_range *ranges,
			size_t count, bool *maybe);

/* These two for byte keys. -E2BIG if a bound is too long, -EDOM for any other filter. */
int grafite_probe_bytes(const struct grafite_filter *filter,
			const struct grafite_byte_range *range);
int grafite_probe_bytes_batch(const struct grafite_filter *filter,
			      const struct grafite_byte_range *ranges, size_t count, bool *maybe);

/*
 * One range for many filters, such as those of all runs, with their cache misses overlapped.
 * Filters of byte keys that share a seed hash the range once. The errors are those of a
 * single probe, and after one maybe[] says nothing.
 */
int grafite_probe_many(const struct grafite_filter *const *filters, size_t count,
		       const struct grafite_range *range, bool *maybe);
int grafite_probe_bytes_many(const struct grafite_filter *const *filters, size_t count,
			     const struct grafite_byte_range *range, bool *maybe);

#ifdef __cplusplus
}
#endif

#endif

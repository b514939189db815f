/* SPDX-License-Identifier: MIT */
/*
 * libgrafite: range filters, in memory and behind a dm-grafite device.
 *
 * A function that can fail returns a negative errno, with the meaning given here or
 * in <linux/dm-grafite.h>, and leaves its outputs alone unless it says otherwise.
 * Nothing here prints or exits. Threads may share a filter or a device; a
 * transaction or a result belongs to one thread at a time. The functions that
 * free something accept NULL.
 *
 * Only a struct with a size member, a result or a listing may grow. Zero the first
 * kind and set the size, as in
 *
 *	struct grafite_options options = { .size = sizeof(options), .bits = 12 };
 */
#ifndef GRAFITE_H
#define GRAFITE_H

#include <linux/dm-grafite.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define GRAFITE_VERSION "2.0.0"

/* The library also exports each inline function, for other languages to bind to. */
#ifndef GRAFITE_INLINE
#define GRAFITE_INLINE static inline
#endif

/* The version of the library that is running. */
const char *grafite_version(void);

/* What a negative errno from this library means, as a static string. */
const char *grafite_strerror(int error);

/* Keys */

/* The range [lo, hi] within one group; group 0 for keys that have none. */
GRAFITE_INLINE struct grafite_range grafite_range_of(uint64_t group, uint64_t lo, uint64_t hi)
{
	struct grafite_range range = { { group, lo }, { group, hi } };

	return range;
}

/* A signed integer, or a time in nanoseconds since 1970, as a key of the same order. */
GRAFITE_INLINE uint64_t grafite_encode_i64(int64_t value)
{
	return (uint64_t)value ^ (UINT64_C(1) << 63);
}

GRAFITE_INLINE int64_t grafite_decode_i64(uint64_t key)
{
	return (int64_t)(key ^ (UINT64_C(1) << 63));
}

/* Below, equal to or above zero as a is below, equal to or above b. Suits qsort(). */
int grafite_compare_keys(const struct grafite_key *a, const struct grafite_key *b);

/*
 * An ISO 8601 time as a key; UTC unless it has an offset. -EINVAL if the text is
 * no such time, -ERANGE if 64 bits of nanoseconds cannot hold it.
 */
int grafite_encode_time(const char *text, size_t length, uint64_t *key);

/*
 * The first 16 bytes of a string as a key. Encode bounds the same way: cutting
 * keeps the order, so a range can only gain keys by it.
 */
struct grafite_key grafite_encode_string(const void *bytes, size_t length);

/*
 * The group that stands for a name. The function is the same in every release. Names
 * lose their order: keep a range within one, and take bounds from encoded keys.
 */
uint64_t grafite_encode_name(const void *bytes, size_t length);

/* Byte keys. These structs point to the caller's bytes, and copy nothing. */

GRAFITE_INLINE struct grafite_bytes grafite_bytes_of(const void *data, size_t length)
{
	struct grafite_bytes bytes = { (uintptr_t)data, length };

	return bytes;
}

GRAFITE_INLINE const void *grafite_bytes_data(struct grafite_bytes bytes)
{
	return (const void *)(uintptr_t)bytes.data; /* NOLINT(performance-no-int-to-ptr) */
}

/* With a key as both bounds, this is a lookup or, with GRAFITE_UPPER_PREFIX, a prefix scan. */
GRAFITE_INLINE struct grafite_byte_range grafite_byte_range_of(struct grafite_bytes lo,
							       struct grafite_bytes hi,
							       enum grafite_upper upper)
{
	struct grafite_byte_range range = { lo, hi, (uint32_t)upper, 0 };

	return range;
}

/* As grafite_compare_keys(). */
int grafite_compare_bytes(const struct grafite_bytes *a, const struct grafite_bytes *b);

/* Below zero if the key is below the range, zero if it is within, above zero if it is past it. */
int grafite_compare_to_range(const struct grafite_bytes *key,
			     const struct grafite_byte_range *range);

/* Filters. These need neither the module nor any privilege. */

struct grafite_filter;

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
 * byte key. After a call has failed, so does each later one.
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

/*
 * For byte keys: the distinct keys so far, and the entries that share their bits. It also
 * answers after a finish that succeeded or gave -ERANGE.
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
	uint16_t reserved;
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

/* Tuning: which filter suits these keys and these ranges. */

struct grafite_tuning;

/*
 * Try the modes and resolutions that promise most, at a budget of options->bits
 * per distinct key for the whole image less its fences. Of the options, only the
 * bits, the types, and the seed with its flag may be set. Half of the sample's
 * empty ranges choose, and the other half is held out to measure the rates.
 * -EINVAL if there is no key or no range, or if some lo is above its hi.
 *
 * The fitted mode and fractions of a bit are tried only if @options is given and is
 * long enough to have a tail: any other caller might have no way to build them.
 */
int grafite_tune(const uint64_t *keys, size_t count, const struct grafite_range *sample,
		 size_t nr_ranges, const struct grafite_options *options,
		 struct grafite_tuning **tuning);

int grafite_tune_grouped(const struct grafite_key *keys, size_t count,
			 const struct grafite_range *sample, size_t nr_ranges,
			 const struct grafite_options *options, struct grafite_tuning **tuning);

/*
 * The same for byte keys, where the candidates differ in their cuts. A cut guards ranges
 * next to keys as it does any others, so their near_rate is NaN. The cuts that
 * grafite_tuning_options() points to live as long as the tuning does.
 */
int grafite_tune_bytes(const struct grafite_bytes *keys, size_t count,
		       const struct grafite_byte_range *sample, size_t nr_ranges,
		       const struct grafite_options *options, struct grafite_tuning **tuning);

void grafite_tuning_free(struct grafite_tuning *tuning);

/* A filter helps if it spares this share of the reads that the bounds leave. */
#define GRAFITE_TUNE_MIN_SPARED 0.05

/**
 * enum grafite_verdict - whether a filter helps, or why none does
 * @GRAFITE_VERDICT_HELPS: the best candidate does
 * @GRAFITE_VERDICT_FEW_EMPTY: nearly all ranges hold a key, or lie outside the bounds
 * @GRAFITE_VERDICT_FEW_BITS: each candidate says "maybe" to too many empty ranges
 * @GRAFITE_VERDICT_NO_FIT: there is no candidate, since no image fits the budget
 */
enum grafite_verdict {
	GRAFITE_VERDICT_HELPS = 0,
	GRAFITE_VERDICT_FEW_EMPTY = 1,
	GRAFITE_VERDICT_FEW_BITS = 2,
	GRAFITE_VERDICT_NO_FIT = 3,
};

/**
 * struct grafite_tuning_info - what tuning found
 * @size: sizeof(struct grafite_tuning_info), set by the caller
 * @verdict: enum grafite_verdict
 * @nr_candidates: how many filters were measured
 * @best: the index of the best one, if there is any. It is the smallest of those
 *      with about the lowest rate, once one range in a hundred is taken to lie next
 *      to a key.
 * @nr_keys: distinct keys
 * @budget_bytes: what an image may take
 * @nr_outside: ranges that the first and last key answer, with no filter
 * @nr_occupied: ranges that hold a key
 * @nr_empty: the other ranges. Every rate is a share of such ranges.
 * @nr_held_out: those of them that had no say in the choice
 */
struct grafite_tuning_info {
	uint32_t size;
	uint32_t verdict;
	uint32_t nr_candidates;
	uint32_t best;
	uint64_t nr_keys;
	uint64_t budget_bytes;
	uint64_t nr_outside;
	uint64_t nr_occupied;
	uint64_t nr_empty;
	uint64_t nr_held_out;
};

int grafite_tuning_describe(const struct grafite_tuning *tuning, struct grafite_tuning_info *info);

/**
 * struct grafite_candidate - one filter that was built and measured
 * @size: sizeof(struct grafite_candidate), set by the caller
 * @mode: enum grafite_mode
 * @resolution: key values to a unit
 * @image_bytes: the size of its image, with no fences
 * @rate: how often it says "maybe" to the held-out ranges; NaN if there are none
 * @near_rate: the same for empty ranges as wide that start right after a key
 * @spared: the share of all the ranges within the bounds to which it says "empty"
 * @tail: in the fitted mode, the hashed bits of each code
 * @reserved: zero
 */
struct grafite_candidate {
	uint32_t size;
	uint32_t mode;
	uint64_t resolution;
	uint64_t image_bytes;
	double rate;
	double near_rate;
	double spared;
	uint32_t tail;
	uint32_t reserved;
};

/* This and the next give -ENOENT for an index past the last candidate. */
int grafite_tuning_candidate(const struct grafite_tuning *tuning, uint32_t index,
			     struct grafite_candidate *candidate);

/* The options that build that very filter from the same keys. The caller sets options->size. */
int grafite_tuning_options(const struct grafite_tuning *tuning, uint32_t index,
			   struct grafite_options *options);

/* Devices. With release 1's module, what needs a later one gives -ENOPROTOOPT. */

struct grafite_device;

/*
 * Open a dm-grafite device such as /dev/mapper/NAME, with open(2)'s flags: O_RDONLY
 * to query, O_RDWR to commit too. -ENOPKG if the module is not loaded.
 *
 * The path may also be a directory: see GRAFITE_BIND_DIRECTORY. That is opened for
 * reading whatever the flags say, and its owner can commit.
 */
int grafite_open(const char *path, int flags, struct grafite_device **device);

/* The same for an open descriptor, which remains the caller's to close. */
int grafite_bind(int fd, struct grafite_device **device);

void grafite_close(struct grafite_device *device);

/* The device's own descriptor, for reading and writing data. Do not close it. */
int grafite_device_fd(const struct grafite_device *device);

/* Limits and counters. The caller sets info->size. */
int grafite_device_info(struct grafite_device *device, struct grafite_info *info);

/* A device's keyspaces, by ascending number. */
struct grafite_keyspace_list {
	size_t nr_keyspaces;
	const struct grafite_keyspace *keyspaces;
};

int grafite_list_keyspaces(struct grafite_device *device, struct grafite_keyspace_list **list);
void grafite_keyspace_list_free(struct grafite_keyspace_list *list);

/* Remove a keyspace with its extents. Its queries then give -ENODATA, as does removing it again. */
int grafite_remove_keyspace(struct grafite_device *device, uint32_t keyspace);

/* Transactions: adds and drops that one commit publishes together. */

struct grafite_transaction;

int grafite_begin(struct grafite_device *device, uint32_t keyspace,
		  struct grafite_transaction **transaction);

/* Discards whatever was not committed. Call it before closing the device. */
void grafite_end(struct grafite_transaction *transaction);

/* Where an extent's data is. A length of 0 takes the length that the filter records. */
struct grafite_place {
	uint64_t id;
	uint64_t offset;
	uint64_t length;
};

enum grafite_add_flags {
	/*
	 * Read the data back: -EILSEQ if it is not what the filter was built from,
	 * -ENOMSG if the filter has no checksum of it. A file must be no longer than
	 * that data, unless the place gives its length.
	 */
	GRAFITE_ADD_VERIFY = 1 << 0,
	/* The data is known not to match the filter, so the extent comes in stale. */
	GRAFITE_ADD_STALE = 1 << 1,
};

/*
 * In a directory: say which file the next add is about, be it any of those below. The
 * descriptor is read-only, and must stay open until that add returns; a stale extent needs
 * none. The label may be NULL. The add's place has an offset of 0, and a length of 0 or the
 * size that the file must have. From the add on, the file is sealed against writers.
 */
void grafite_attach_file(struct grafite_transaction *transaction, int fd, const char *label);

/*
 * Add an extent whose data is already written. The kernel copies the filter. After
 * any add or drop has failed, grafite_commit() fails with the same error: a
 * keyspace that lacks an extent would give a wrong "empty".
 */
int grafite_add(struct grafite_transaction *transaction, const struct grafite_place *place,
		const struct grafite_filter *filter, uint32_t flags);

/* Add an extent that is "maybe" for every range that meets its bounds. */
int grafite_add_unfiltered(struct grafite_transaction *transaction,
			   const struct grafite_place *place, const struct grafite_range *bounds,
			   enum grafite_key_type key_type, enum grafite_group_type group_type);

/* Add an extent that has no filter and is stale, so that every query names it. */
int grafite_add_stale(struct grafite_transaction *transaction, const struct grafite_place *place,
		      enum grafite_key_type key_type, enum grafite_group_type group_type);

/*
 * Add an extent whose filter the kernel builds, as grafite_build() and its two siblings
 * would. The run's length is the place's. -EOPNOTSUPP for a rate, a checksum or a note.
 */
int grafite_add_keys(struct grafite_transaction *transaction, const struct grafite_place *place,
		     const uint64_t *keys, size_t count, const struct grafite_options *options);
int grafite_add_grouped_keys(struct grafite_transaction *transaction,
			     const struct grafite_place *place, const struct grafite_key *keys,
			     size_t count, const struct grafite_options *options);
int grafite_add_byte_keys(struct grafite_transaction *transaction,
			  const struct grafite_place *place, const struct grafite_bytes *keys,
			  size_t count, const struct grafite_options *options);

/*
 * Take back the add of an extent, to add it anew. If that add is the only call that has
 * failed, the transaction can be committed again.
 */
int grafite_unstage(struct grafite_transaction *transaction, uint64_t id);

int grafite_drop(struct grafite_transaction *transaction, uint64_t id);

/* Take back every add and drop, and forget their failures. */
int grafite_rollback(struct grafite_transaction *transaction);

/*
 * Publish it all or nothing, with enum grafite_commit_flags. With
 * GRAFITE_COMMIT_IF_VERSION, *version is the required version. Unless NULL, it gets
 * the new one, or the current one with -ECANCELED. After success the transaction is
 * empty and can be reused.
 */
int grafite_commit(struct grafite_transaction *transaction, uint32_t flags, uint64_t *version);

/* The extent that a commit's -EBUSY, -EDOM, -EEXIST or -ENOENT is about. */
uint64_t grafite_culprit(const struct grafite_transaction *transaction);

/* Queries */

/*
 * Keep the latest version of a keyspace, so that several calls see the same one. One call
 * needs no hold. See struct grafite_ioc_hold. Unless NULL, *version gets the version.
 */
int grafite_hold(struct grafite_device *device, uint32_t keyspace, uint64_t *hold,
		 uint64_t *version);
int grafite_release(struct grafite_device *device, uint64_t hold);

/**
 * struct grafite_request - what to ask; NULL means all of keyspace 0
 * @size: sizeof(struct grafite_request)
 * @flags: enum grafite_query_flags
 * @keyspace: the keyspace
 * @nr_ids: how many @ids
 * @version: with GRAFITE_QUERY_IF_VERSION: the required version
 * @ids: with GRAFITE_QUERY_LISTED: the extents to ask, in this order
 * @hold: from grafite_hold(), or zero for the latest version
 * @descriptor: for a read in a directory: gives an open descriptor of an extent's file, which
 *      stays the caller's, or a negative errno. If NULL, grafite_open_file() finds each.
 * @context: for @descriptor
 */
struct grafite_request {
	uint32_t size;
	uint32_t flags;
	uint32_t keyspace;
	uint32_t nr_ids;
	uint64_t version;
	const uint64_t *ids;
	uint64_t hold;
	int (*descriptor)(void *context, uint64_t id);
	void *context;
};

/**
 * struct grafite_result - a whole answer, from one version of the keyspace
 * @version: that version
 * @nr_spans: how many @spans; after success, zero means "empty"
 * @spans: the spans
 * @data: after a read, span i is the spans[i].length bytes at
 *      data + spans[i].buffer_offset
 * @blocks: after a query with GRAFITE_QUERY_ALIGN, what to read for span i. Its bytes
 *      begin spans[i].buffer_offset into them.
 *
 * Start with a NULL pointer. A call allocates the result, even if it then fails,
 * and later calls reuse its memory.
 */
struct grafite_result {
	uint64_t version;
	size_t nr_spans;
	const struct grafite_span *spans;
	const char *data;
	const struct grafite_blocks *blocks;
};

void grafite_result_free(struct grafite_result *result);

/*
 * The spans of all the ranges, with no I/O. Stale extents come as flagged spans.
 * If a commit interrupts it, it starts once more, and holds that version. So it gives
 * -EAGAIN only if no hold can be had, and each of many attempts was interrupted.
 */
int grafite_query(struct grafite_device *device, const struct grafite_request *request,
		  const struct grafite_range *ranges, size_t count, struct grafite_result **result);
int grafite_query_bytes(struct grafite_device *device, const struct grafite_request *request,
			const struct grafite_byte_range *ranges, size_t count,
			struct grafite_result **result);

/*
 * After reading a query's spans by yourself: 0 if the bytes are the extents' own, and
 * -EAGAIN if one of those was written to or dropped, and you must ask again. No I/O.
 */
int grafite_check(struct grafite_device *device, const struct grafite_result *result);

/*
 * The spans of one range, and their bytes. -EUCLEAN if any span is flagged: the
 * result is then filled in, and its flags tell which extents lack data.
 */
int grafite_read(struct grafite_device *device, const struct grafite_request *request,
		 const struct grafite_range *range, struct grafite_result **result);

/* The same for many ranges. A block is read once, and the spans that need it share its bytes. */
int grafite_read_ranges(struct grafite_device *device, const struct grafite_request *request,
			const struct grafite_range *ranges, size_t count,
			struct grafite_result **result);
int grafite_read_bytes(struct grafite_device *device, const struct grafite_request *request,
		       const struct grafite_byte_range *ranges, size_t count,
		       struct grafite_result **result);

/* One version of a keyspace, with its extents by ascending id. */
struct grafite_listing {
	uint64_t version;
	uint32_t key_type;
	uint32_t group_type;
	size_t nr_extents;
	const struct grafite_extent *extents;
};

int grafite_list(struct grafite_device *device, uint32_t keyspace,
		 struct grafite_listing **listing);
int grafite_list_held(struct grafite_device *device, uint32_t keyspace, uint64_t hold,
		      struct grafite_listing **listing);
void grafite_listing_free(struct grafite_listing *listing);

/**
 * struct grafite_description - one extent in full
 * @details: the kernel's answer; see its output fields
 * @first_key: for byte keys: the first
 * @last_key: likewise the last
 * @note: the note in its filter's image
 * @label: in a directory: its label. A NUL follows it.
 */
struct grafite_description {
	const struct grafite_ioc_describe *details;
	struct grafite_bytes first_key;
	struct grafite_bytes last_key;
	struct grafite_bytes note;
	struct grafite_bytes label;
};

/* The hold may be zero. -ENOENT if there is no such extent. */
int grafite_describe(struct grafite_device *device, uint32_t keyspace, uint64_t hold, uint64_t id,
		     struct grafite_description **description);
void grafite_description_free(struct grafite_description *description);

/*
 * In a directory: open the file that an extent's label names, for reading. Gives the
 * descriptor, or -EIDRM if the name is gone or is another file's now.
 */
int grafite_open_file(struct grafite_device *device, const struct grafite_description *description);

/* The types in which a keyspace takes its bounds, without the cost of a listing. */
int grafite_keyspace_types(struct grafite_device *device, uint32_t keyspace,
			   enum grafite_key_type *key_type, enum grafite_group_type *group_type);

/* Plain reads. Both calls need CAP_SYS_ADMIN. */

/*
 * Set the filter of the blocks that hold data. The epoch is what
 * grafite_device_info() reported before the scan, or 0 with GRAFITE_OCCUPANCY_TRUST.
 */
int grafite_occupancy_set(struct grafite_device *device, const struct grafite_filter *filter,
			  uint64_t epoch, uint32_t flags);
int grafite_occupancy_drop(struct grafite_device *device);

#ifdef __cplusplus
}
#endif

#endif

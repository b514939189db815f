libgrafite(3)

; SPDX-License-Identifier: MIT

# NAME

libgrafite - range filters, in memory and behind a dm-grafite device

# SYNOPSIS

*#include <grafite.h>*

cc ... $(pkg-config --cflags --libs grafite)

# DESCRIPTION

A filter tells whether a range may hold a key. "Empty" is never wrong. A key is
a 64-bit group and a 64-bit key part, and a range includes both its ends.

This page is an overview; _grafite.h_ has the prototypes and the details. The
library never prints or exits. Threads may share a filter or a device; a
transaction or a result belongs to one thread at a time. Zero a struct that has
a _size_ member, and set that to its *sizeof*. Functions that free accept NULL.
Each inline function is also an exported symbol, for bindings.

*grafite_version*(), *grafite_strerror*()
	The version of the running library; the meaning of an error.

## Keys

*grafite_range_of*()
	A range within one group.

*grafite_encode_i64*(), *grafite_decode_i64*(), *grafite_encode_time*()
	Signed integers and ISO 8601 times as key parts of the same order.

*grafite_encode_string*(), *grafite_encode_name*()
	The first 16 bytes of a string as a key; a name as a group.

*grafite_compare_keys*()
	The order of two keys.

## Byte keys

A byte key has 0 to 65,535 bytes of any value, and no group. The order is that
of *memcmp*(3), and then by length. A range includes its lower bound. Its upper
bound is included, excluded, or a prefix.

*grafite_bytes_of*(), *grafite_bytes_data*(), *grafite_byte_range_of*()
	A key that points to the caller's bytes; those bytes; a range.

*grafite_compare_bytes*(), *grafite_compare_to_range*()
	The order of two keys; whether a key is below, in or past a range.

*grafite_build_bytes*(), *grafite_build_unfiltered*()
	Build a filter, with the cuts that the options name; or one that knows only
	its bounds.

*grafite_probe_bytes*(), *grafite_probe_bytes_batch*()
	Ask such a filter about one range, or many.

## Streams of keys

A builder takes keys of any type a few at a time, and keeps 8 or 16 bytes for
each key or entry. After a call has failed, so does each later one.

*grafite_builder_new*(), *grafite_builder_free*()
	Start with some options; free the builder.

*grafite_builder_add*(), *grafite_builder_add_bytes*(), *grafite_builder_fence*()
	Add keys; say that the next one starts a block of a sorted run.

*grafite_builder_count*(), *grafite_builder_finish*()
	How many byte keys and entries there are; build the filter.

## Filters

These need neither the module nor any privilege.

*grafite_build*(), *grafite_build_grouped*(), *grafite_filter_free*()
	Build a filter from keys in any order, and free it.

*grafite_filter_image*(), *grafite_filter_open*()
	A filter as bytes to store; validate such bytes and use them in place.
	Opening reads the whole image, so keep the filter.

*grafite_filter_note*()
	The bytes that the options asked to keep in the image.

*grafite_probe*(), *grafite_probe_batch*()
	Ask about one range, or many: 0 is "empty" and 1 is "maybe".

*grafite_filter_describe*(), *grafite_filter_bound*()
	What a filter holds; how often it may wrongly say "maybe".

*grafite_filter_guards*(), *grafite_filter_exact_bits*()
	The widest range for which it keeps a rate; the bits that the exact set
	would take.

## Tuning

*grafite_plan*(), *grafite_set_bits*()
	Share one budget among runs that are asked together; put a run's share,
	which has a fraction, into its options.

*grafite_tune*(), *grafite_tune_grouped*(), *grafite_tuning_free*()
	Measure candidate filters on a sample of ranges, and free the outcome.

*grafite_tune_bytes*()
	The same for byte keys: it chooses their cuts.

*grafite_tuning_describe*(), *grafite_tuning_candidate*()
	Whether a filter helps and which is best; one candidate's rates.

*grafite_tuning_options*()
	The options that build a candidate.

## Devices

*grafite_open*(), *grafite_bind*(), *grafite_close*()
	Open a device by path or by descriptor, and close it. O_RDONLY allows
	queries, and O_RDWR commits too. They also take a directory on a device that
	was opened with --files; its owner can commit.

*grafite_device_fd*(), *grafite_device_info*()
	The descriptor for its data; its limits and counters.

*grafite_list_keyspaces*(), *grafite_keyspace_list_free*(), *grafite_remove_keyspace*()
	Its keyspaces, each with its counters; remove one with its extents.

## Transactions

Write an extent's data before adding it. A tombstone is a key. A keyspace's
first commit must hold all of its extents.

*grafite_begin*(), *grafite_end*()
	Start a transaction on a keyspace; discard what it has not committed.

*grafite_add*(), *grafite_add_unfiltered*(), *grafite_drop*()
	Add an extent with a filter or with bounds alone; drop one.

*grafite_add_keys*(), *grafite_add_grouped_keys*(), *grafite_add_byte_keys*()
	Add an extent whose filter the kernel builds.

*grafite_attach_file*()
	In a directory: say which file the next add is about, and seals.

*grafite_add_stale*()
	Add an extent that every query names, since its filter is lost.

*grafite_unstage*(), *grafite_rollback*()
	Take back one add; take back everything.

*grafite_commit*(), *grafite_culprit*()
	Publish all of it or nothing; the extent that a failure is about.

## Queries

*grafite_query*(), *grafite_query_bytes*()
	The spans that may hold keys of many ranges, with no I/O.

*grafite_check*()
	Whether those spans still hold, after the caller has read them itself.

*grafite_read*(), *grafite_read_ranges*(), *grafite_read_bytes*()
	The spans of one range or of many, and their bytes, read in parallel.

*grafite_hold*(), *grafite_release*()
	Keep one version of a keyspace across several calls; let it go.

*grafite_result_free*()
	Free a result. Until then, later calls reuse its memory.

*grafite_list*(), *grafite_list_held*(), *grafite_listing_free*()
	The extents of a keyspace's latest version, or of a held one.

*grafite_describe*(), *grafite_description_free*(), *grafite_keyspace_types*()
	One extent in full; the types in which a keyspace takes bounds.

*grafite_open_file*()
	In a directory: open an extent's file by its label, if it is still that file.

## Plain reads

*grafite_occupancy_set*(), *grafite_occupancy_drop*()
	Set or drop the filter of the blocks that hold data. Both need
	CAP_SYS_ADMIN.

# RETURN VALUE

A function that can fail returns a negative errno. The two headers give
their meanings. No error means "empty", and a daemon must expect these:

*-ENODATA*
	The keyspace has had no commit, was removed, or is damaged. Load all its extents.

*-ESTALE*
	The device's table was replaced. Open it anew and load the extents.

*-EUCLEAN*
	A read met a stale or unknown extent. The spans' flags tell which.

*-ENOPKG*
	The module is not loaded.

*-ENOPROTOOPT*
	The loaded module is release 1, and the call needs a later one.

# SEE ALSO

*grafitectl*(8), and _docs/daemons.md_ in the source

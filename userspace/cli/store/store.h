/* SPDX-License-Identifier: MIT */
/*
 * A store is where runs and their filters are kept. Commands are written against this
 * header, and struct store_ops holds all that differs between the kinds of store.
 */
#ifndef STORE_H
#define STORE_H

#include "../input/range-batch.h"
#include "run.h"

/**
 * struct store - an open store; zero it, and let --keyspace set @keyspace
 * @name: what the user called it
 * @keyspace: the keyspace that the command works on
 * @handle: the way to its catalog
 * @hold: see store_hold()
 * @ops: its kind
 */
struct store {
	const char *name;
	uint32_t keyspace;
	struct grafite_device *handle;
	uint64_t hold;
	const struct store_ops *ops;
};

/**
 * struct store_ops - one kind of store
 * @open_data: gives a descriptor, for the caller to close, in which a span's offset counts.
 *      It reads what is stored, not an outdated cache. It corrects the length of a stale
 *      span, if the store can tell how long the data has become.
 * @read: as grafite_read_ranges(). -E2BIG makes the caller read through @open_data instead.
 * @import: puts a file's rows into the store, and fills in all of the run but its id, types
 *      and path. Until the commit, no query may find them, and an exit must leave nothing.
 * @stage: adds a run to a transaction. It first makes sure that a later change to the data will
 *      be noticed, and then checks the filter's checksum: -EILSEQ if that differs.
 * @how_to_load: advice for a keyspace that has no filters
 */
struct store_ops {
	enum status (*open_data)(const struct store *store, struct grafite_span *span, int *fd);
	int (*read)(const struct store *store, const struct range_batch *batch,
		    struct grafite_result **result);
	enum status (*import)(const struct store *store, const struct import *import,
			      struct run *run);
	int (*stage)(const struct store *store, struct grafite_transaction *transaction,
		     const struct run *run);
	const char *how_to_load;
};

/* clang-format off */
#define KEYSPACE_OPTION(store) \
	{ "keyspace", "N", "the set of extents to use (default 0)", \
	  option_u32, &(store).keyspace }
/* clang-format on */

/* Appends operands that are extent ids, up to a NULL, to an array of uint64_t. */
enum status ids_parse(char *const *operands, struct array *ids);

/* Opens a store of any kind, by the name that the user gave. Close it even if this fails. */
enum status store_open(struct store *store, const char *name, int flags);
void store_close(struct store *store);

/*
 * From here on, calls that read the catalog all see the keyspace's present version. If no hold
 * is to be had they see the latest, and fail should that matter.
 */
void store_hold(struct store *store);

/* What to ask of the library for the store's keyspace. */
struct grafite_request store_request(const struct store *store);

/* As grafite_query(), for ranges of any type. */
int store_query(const struct store *store, const struct range_batch *batch,
		struct grafite_result **result);

enum status store_info(const struct store *store, struct grafite_info *info);

/* The types in which the keyspace takes its bounds. */
enum status store_types(const struct store *store, struct key_types *types);

/* Free them with grafite_keyspace_list_free(). */
enum status store_keyspaces(const struct store *store, struct grafite_keyspace_list **list);

/* One extent in full. Free it with grafite_description_free(). */
enum status store_describe(const struct store *store, uint64_t id,
			   struct grafite_description **description);

/* The keyspace's extents. Free them with grafite_listing_free(). */
enum status store_list(const struct store *store, struct grafite_listing **listing);

/* The same, but a keyspace that has no filters is no error: it gives NULL. */
enum status store_list_if_any(const struct store *store, struct grafite_listing **listing);

/* The extent with this id, or NULL. */
const struct grafite_extent *listing_find(const struct grafite_listing *listing, uint64_t id);

/* All of an extent. */
static inline struct grafite_span span_of(const struct grafite_extent *extent)
{
	return (struct grafite_span){
		.id = extent->id,
		.offset = extent->offset,
		.length = extent->length,
		.flags = extent->flags & GRAFITE_SPAN_STALE,
	};
}

/* End the transaction with grafite_end(). */
enum status store_begin(const struct store *store, struct grafite_transaction **transaction);

/* The store's own stage(), with its errors in words. */
enum status store_stage(const struct store *store, struct grafite_transaction *transaction,
			const struct run *run);

/* Takes enum grafite_commit_flags, other than GRAFITE_COMMIT_IF_VERSION. */
enum status store_commit(const struct store *store, struct grafite_transaction *transaction,
			 uint32_t flags);

/* Reads a span back, and compares its CRC-32. Data that cannot be read does not match. */
enum status store_check(const struct store *store, struct grafite_span span, uint32_t crc,
			bool *matches);

/* After the commit of one extent has made a keyspace: says what that means for other runs. */
void store_note_first_extent(const struct store *store);

/* Says what a negative errno of the library means, and what to do next. */
enum status store_fail(const struct store *store, int error);

/* The same for an error of grafite_commit(), which may be about one extent. */
enum status store_fail_commit(const struct store *store,
			      const struct grafite_transaction *transaction, int error);

#endif

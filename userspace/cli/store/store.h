/* SPDX-License-Identifier: MIT */
/*
 * A store is where runs and their filters are kept. Commands are written against this
 * header, and struct store_ops holds all that differs between the kinds of store.
 */
#ifndef STORE_H
#define STORE_H

#include "../common/key.h"
#include "../common/options.h"

/**
 * struct store - an open store; zero it, and let --keyspace set @keyspace
 * @name: what the user called it
 * @keyspace: the keyspace that the command works on
 * @handle: the way to its catalog
 * @ops: its kind
 */
struct store {
	const char *name;
	uint32_t keyspace;
	struct grafite_device *handle;
	const struct store_ops *ops;
};

/**
 * struct store_ops - one kind of store
 * @open_data: gives a descriptor, for the caller to close, in which a span's offset counts.
 *      It reads what is stored, not an outdated cache. It corrects the length of a stale
 *      span, if the store can tell how long the data has become.
 * @read: as grafite_read(). -E2BIG makes the caller read through @open_data instead.
 * @how_to_load: advice for a keyspace that has no filters
 */
struct store_ops {
	enum status (*open_data)(const struct store *store, struct grafite_span *span, int *fd);
	int (*read)(const struct store *store, const struct grafite_range *range,
		    struct grafite_result **result);
	const char *how_to_load;
};

/* clang-format off */
#define KEYSPACE_OPTION(store) \
	{ "keyspace", "N", "the set of extents to use (default 0)", \
	  option_u32, &(store).keyspace }
/* clang-format on */

/* Opens a store of any kind, by the name that the user gave. Close it even if this fails. */
enum status store_open(struct store *store, const char *name, int flags);
void store_close(struct store *store);

enum status store_info(const struct store *store, struct grafite_info *info);

/* The types in which the keyspace takes its bounds. */
enum status store_types(const struct store *store, struct key_types *types);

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

/* Takes enum grafite_commit_flags, other than GRAFITE_COMMIT_IF_VERSION. */
enum status store_commit(const struct store *store, struct grafite_transaction *transaction,
			 uint32_t flags);

/* Reads a span back, and compares its CRC-32. Data that cannot be read does not match. */
enum status store_check(const struct store *store, struct grafite_span span, uint32_t crc,
			bool *matches);

/* Says what a negative errno of the library means, and what to do next. */
enum status store_fail(const struct store *store, int error);

/* The same for an error of grafite_commit(), which may be about one extent. */
enum status store_fail_commit(const struct store *store,
			      const struct grafite_transaction *transaction, int error);

#endif

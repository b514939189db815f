/* SPDX-License-Identifier: MIT */
/*
 * A store is where runs and their filters are kept. Commands are written against this
 * header, and struct store_ops holds all that differs between the kinds of store.
 */
#ifndef STORE_H
#define STORE_H

#include "cli/input/range-batch.h"
#include "run.h"

/**
 * struct store - an open store; zero it, and let --keyspace set @keyspace
 * @name: what the user called it
 * @keyspace: the keyspace that the command works on
 * @handle: the way to its catalog
 * @hold: see store_hold()
 * @ops: its kind
 * @is_directory: for messages and columns
 * @records: a directory's, once it is to be changed
 */
struct store {
	const char *name;
	uint32_t keyspace;
	struct grafite_device *handle;
	uint64_t hold;
	const struct store_ops *ops;
	bool is_directory;
	struct records *records;
};

/**
 * struct store_ops - one kind of store
 * @open_data: gives a descriptor, for the caller to close, in which a span's offset counts.
 *      It reads what is stored, not an outdated cache. It corrects the length of a stale
 *      span, if the store can tell how long the data has become.
 * @import: puts a file's rows into the store, and fills in all of the run but its id and
 *      types. Until the commit, no query may find them, and an exit must leave nothing.
 * @begin_change: this and the next three may be NULL; see the functions of those names
 * @record: see @begin_change
 * @forget: see @begin_change
 * @confirm: see @begin_change
 * @how_to_load: advice for a keyspace that has no filters
 */
struct store_ops {
	enum status (*open_data)(const struct store *store, struct grafite_span *span, int *fd);
	enum status (*import)(const struct store *store, const struct import *import,
			      struct run *run);
	enum status (*begin_change)(struct store *store);
	enum status (*record)(const struct store *store, const struct run *run);
	enum status (*forget)(const struct store *store, const uint64_t *id);
	enum status (*confirm)(const struct store *store);
	const char *how_to_load;
};

/* clang-format off */
#define KEYSPACE_OPTION(store) \
	{ "keyspace", "N", "the set of extents to use (default 0)", \
	  option_u32, &(store).keyspace }
/* clang-format on */

/* Appends operands that are extent ids, up to a NULL, to an array of uint64_t. */
enum status ids_parse(char *const *operands, struct array *ids);

bool is_directory(const char *path);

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

/* As grafite_read_ranges(), likewise. After -E2BIG, query and read through open_data(). */
int store_read(const struct store *store, const struct range_batch *batch,
	       struct grafite_result **result);

/* After a query or a read: fails if the answer is about data that users no longer see. */
enum status store_confirm(const struct store *store);

/* Before a commit: waits for other commands, and brings in what the store has recorded. */
enum status store_begin_change(struct store *store);

/* Keeps a staged run where the module will not, so that it can be loaded again. */
enum status store_record(const struct store *store, const struct run *run);

/* Undoes that for one extent, or with NULL for all of the keyspace. */
enum status store_forget(const struct store *store, const uint64_t *id);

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

/* Makes sure that a later change to the run's data is noticed, and then checks its checksum. */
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

/* Warns if the metadata area is in trouble, and says what to do. Returns whether it is. */
bool store_note_log(const struct store *store);

/* Says what a negative errno of the library means, and what to do next. */
enum status store_fail(const struct store *store, int error);

/* The same for an error in sealing or opening a file of a directory. */
enum status store_fail_file(const struct store *store, const char *file, int error);

/* The same for an error of grafite_commit(), which may be about one extent. */
enum status store_fail_commit(const struct store *store,
			      const struct grafite_transaction *transaction, int error);

#endif

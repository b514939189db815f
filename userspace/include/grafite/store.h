/* SPDX-License-Identifier: MIT */
/*
 * A store keeps runs and their filters, on a dm-grafite device or in any directory. It finds
 * room, keeps records and notices changes by itself, and a commit that returns is durable.
 *
 * A call that fails also leaves a sentence for grafite_last_error(). Threads may share a
 * store or a view; a change belongs to one thread at a time. A forked child must leave
 * its parent's change alone, and must open a device again to make one of its own.
 */
#ifndef GRAFITE_STORE_H
#define GRAFITE_STORE_H

#include <grafite/device.h>
#include <grafite/recipe.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The cause of this thread's last failure in a store or on a disk, and the way out. */
const char *grafite_last_error(void);

/* One keyspace of a store. */
struct grafite_store;

/**
 * enum grafite_store_flags - how to open a store
 * @GRAFITE_STORE_WRITE: to change it too
 * @GRAFITE_STORE_EMBEDDED: a directory: do not ask the module, even where it could serve
 * @GRAFITE_STORE_COPY: a directory that the module does not serve: copy each filter when it is
 *	first used. Otherwise filters are mapped, which lets processes share them, but then nobody
 *	may overwrite or truncate the files of .grafite while a view is open.
 */
enum grafite_store_flags {
	GRAFITE_STORE_WRITE = 1 << 0,
	GRAFITE_STORE_EMBEDDED = 1 << 1,
	GRAFITE_STORE_COPY = 1 << 2,
};

/*
 * @path is a directory, a dm-grafite device, or the name of one in /dev/mapper. The keyspace
 * need not exist: its first commit makes it.
 */
int grafite_store_open(const char *path, uint32_t keyspace, uint32_t flags,
		       struct grafite_store **store);

/* End its views and its change first. */
void grafite_store_close(struct grafite_store *store);

/* The module's handle, which stays the store's. NULL for a directory that does without. */
struct grafite_device *grafite_store_device(const struct grafite_store *store);

bool grafite_store_is_directory(const struct grafite_store *store);

/* All keyspaces of the store, not only this one. */
int grafite_store_keyspaces(struct grafite_store *store, struct grafite_keyspace_list **list);

/* The keyspace's recipe. The caller sets recipe->size. -ENOMSG if it has none. */
int grafite_store_recipe(struct grafite_store *store, struct grafite_recipe *recipe);

/* A device's bytes that are free for runs, in all and in the largest piece. */
int grafite_store_room(struct grafite_store *store, uint64_t *total, uint64_t *largest);

/* Reading */

/* The keyspace as it is at one moment. Begin a new view for each request. */
struct grafite_view;

/* -ENODATA if the keyspace does not exist or is not known to be whole. That is not "empty". */
int grafite_view_begin(struct grafite_store *store, struct grafite_view **view);
void grafite_view_end(struct grafite_view *view);

/* Lowers the bytes that one read may take from GRAFITE_MAX_READ_SIZE. */
void grafite_view_limit(struct grafite_view *view, uint64_t bytes);

/* The types in which it takes its bounds. */
void grafite_view_types(const struct grafite_view *view, enum grafite_key_type *key_type,
			enum grafite_group_type *group_type);

/* As grafite_store_recipe(), at the view's moment. Read its rows by this one. */
int grafite_view_recipe(struct grafite_view *view, struct grafite_recipe *recipe);

/* As grafite_list() and grafite_describe(). In a directory, a run's label is its file. */
int grafite_view_list(struct grafite_view *view, struct grafite_listing **listing);
int grafite_view_describe(struct grafite_view *view, uint64_t id,
			  struct grafite_description **description);

/*
 * As grafite_query(). A run whose filter is not known to describe it is in every answer, whole
 * and with GRAFITE_SPAN_STALE. In a directory that is any file that is new or has changed.
 */
int grafite_view_query(struct grafite_view *view, const struct grafite_range *ranges, size_t count,
		       struct grafite_result **result);
int grafite_view_query_bytes(struct grafite_view *view, const struct grafite_byte_range *ranges,
			     size_t count, struct grafite_result **result);

/*
 * The same with the spans' bytes, as they are stored. -EAGAIN if a run changed meanwhile: ask a
 * new view. -E2BIG past the limits of one READ: query, and read the spans by yourself.
 *
 * A stale file is read whole. A stale extent of a device may hold anything, so it gives -EUCLEAN,
 * with a result as grafite_read() leaves it.
 */
int grafite_view_read(struct grafite_view *view, const struct grafite_range *ranges, size_t count,
		      struct grafite_result **result);
int grafite_view_read_bytes(struct grafite_view *view, const struct grafite_byte_range *ranges,
			    size_t count, struct grafite_result **result);

/*
 * To read a span by yourself: gives a descriptor in which its offset counts, for you to close.
 * Use pread(), since others may share its position. The length of a stale file's span is brought up
 * to date. -EAGAIN as above.
 */
int grafite_view_open(struct grafite_view *view, struct grafite_span *span);

/* After such reads: 0 if the bytes were the runs' own, and otherwise -EAGAIN. */
int grafite_view_check(struct grafite_view *view, const struct grafite_span *spans, size_t count);

/* Writing */

/* Puts and drops that one commit publishes together. Other changes of the store wait for it. */
struct grafite_change;

/*
 * The flags are GRAFITE_COMMIT_REMOVE and, on a device, _REPLACE and _COMPLETE. To replace a
 * keyspace keeps the runs that the store placed itself, unless you drop them. If the change also
 * places runs, it fails instead.
 */
int grafite_change_begin(struct grafite_store *store, uint32_t flags,
			 struct grafite_change **change);

/* Discards whatever was not committed. */
void grafite_change_end(struct grafite_change *change);

/**
 * enum grafite_put_flags - how to put a run
 * @GRAFITE_PUT_ID: take the place's id. Otherwise the run gets one above all others.
 * @GRAFITE_PUT_AT: on a device: write at the place's offset, which you know to be free
 * @GRAFITE_PUT_AGAIN: on a device: take bytes that are a run of the keyspace already. Otherwise
 *      they give -EALREADY, so that a job that is tried again does not double its rows.
 * @GRAFITE_PUT_ALLOW_STALE: grafite_put_written(): bytes that do not match come in stale, and
 *      the call gives 1. So they do with no filter at all.
 * @GRAFITE_PUT_UNCHECKED: grafite_put_written(): you vouch for the bytes, so none is read
 */
enum grafite_put_flags {
	GRAFITE_PUT_ID = 1 << 0,
	GRAFITE_PUT_AT = 1 << 1,
	GRAFITE_PUT_AGAIN = 1 << 2,
	GRAFITE_PUT_ALLOW_STALE = 1 << 3,
	GRAFITE_PUT_UNCHECKED = 1 << 4,
};

/*
 * Store a run. Its filter has the length and the checksum of its bytes, and -EILSEQ says that they
 * are others. If the filter's note is a recipe, it must agree with the keyspace's, or -EDOM.
 * Unless NULL, *place gets the run's id and where it went.
 *
 * After any put or drop has failed, the commit fails with the same error.
 */
int grafite_put(struct grafite_change *change, const void *data,
		const struct grafite_filter *filter, struct grafite_place *place, uint32_t flags);

/* The same for bytes that are at this offset of a file. */
int grafite_put_copy(struct grafite_change *change, int fd, uint64_t offset,
		     const struct grafite_filter *filter, struct grafite_place *place,
		     uint32_t flags);

/* In a directory: the run is a file that is there or in a subfolder, and stays as it is. */
int grafite_put_file(struct grafite_change *change, const char *path,
		     const struct grafite_filter *filter, struct grafite_place *place,
		     uint32_t flags);

/* On a device: the run is bytes that you wrote to that place. Its id is the place's. */
int grafite_put_written(struct grafite_change *change, const struct grafite_filter *filter,
			struct grafite_place *place, uint32_t flags);

/*
 * Drop before you put, if the new run takes the same id or bytes. A file that you put stays.
 * On a device a dropped id may be given again. So if others drop runs too, list the runs once the
 * change has begun, and compare each one's version with that of the run which you have read.
 */
int grafite_change_drop(struct grafite_change *change, uint64_t id);

/* Publish it all or nothing, durably. A change is committed once. */
int grafite_change_commit(struct grafite_change *change);

/* Upkeep */

/**
 * struct grafite_rows - bytes that need a filter
 * @id: their run
 * @name: in a directory: the file's path from there. Otherwise NULL.
 * @fd: a descriptor to read them by
 * @offset: where they start in it
 * @length: how many they are
 * @recipe: the keyspace's, or NULL if it has none
 * @was: the run as it was until now, or NULL for a new one
 * @is_unchanged: the bytes are known to be those that its last filter was built from
 * @is_foreign: they are of another keyspace, which a repair has brought back. Go by @recipe alone.
 */
struct grafite_rows {
	uint64_t id;
	const char *name;
	int fd;
	uint64_t offset;
	uint64_t length;
	const struct grafite_recipe *recipe;
	const struct grafite_description *was;
	bool is_unchanged;
	bool is_foreign;
};

/*
 * Builds the filter of some rows, with their length and checksum, for the store to free. With no
 * filter the run is "maybe" for every range. A negative errno ends the call that asked.
 */
typedef int grafite_indexer(void *context, const struct grafite_rows *rows,
			    struct grafite_filter **filter);

/**
 * struct grafite_repair - which runs get their filters anew
 * @size: sizeof(struct grafite_repair)
 * @nr_ids: how many @ids. Zero means all that are stale and, after a lost or damaged log,
 *      every run that can be found on the device.
 * @ids: the runs
 * @length: on a device, with one id: the bytes that the run has now. Zero if as before.
 * @index: builds each filter
 * @context: for @index
 */
struct grafite_repair {
	uint32_t size;
	uint32_t nr_ids;
	const uint64_t *ids;
	uint64_t length;
	grafite_indexer *index;
	void *context;
};

/* Takes the rows as they are now, in one commit. It writes none. */
int grafite_store_repair(struct grafite_store *store, const struct grafite_repair *repair);

/**
 * enum grafite_sync_flags - what the owner says of a directory's files
 * @GRAFITE_SYNC_IMMUTABLE: none is ever changed in place. So they are looked at only when a
 *      name has changed, and their filters need no checksum.
 * @GRAFITE_SYNC_ALLOW_EMPTY: a new pattern need not match any file yet
 */
enum grafite_sync_flags {
	GRAFITE_SYNC_IMMUTABLE = 1 << 0,
	GRAFITE_SYNC_ALLOW_EMPTY = 1 << 1,
};

/**
 * struct grafite_sync - which files are a directory's runs
 * @size: sizeof(struct grafite_sync)
 * @flags: enum grafite_sync_flags. GRAFITE_SYNC_IMMUTABLE is recorded with @match.
 * @match: a pattern as for glob(7), from the directory. Every file that matches it is a run,
 *      now and in future. NULL for the one that is recorded.
 * @recipe: the keyspace's from now on, which must agree with the one that it has. May be NULL.
 * @key_type: for a new keyspace with no recipe: enum grafite_key_type
 * @group_type: likewise enum grafite_group_type
 * @index: builds the filter of each file that has none and has no writer
 * @context: for @index
 */
struct grafite_sync {
	uint32_t size;
	uint32_t flags;
	const char *match;
	const struct grafite_recipe *recipe;
	uint32_t key_type;
	uint32_t group_type;
	grafite_indexer *index;
	void *context;
};

/* Makes a directory's answers fast. They are right without it. It refuses no blocking writer. */
int grafite_store_sync(struct grafite_store *store, const struct grafite_sync *sync);

enum grafite_checksum {
	GRAFITE_CHECKSUM_OK = 0,
	GRAFITE_CHECKSUM_DIFFERS = 1,
	GRAFITE_CHECKSUM_NONE = 2,
};

typedef void grafite_verified(void *context, const struct grafite_extent *run,
			      enum grafite_checksum checksum);

/*
 * Reads every run back, and reports each. One that differs from its checksum is stale from then
 * on, durably, if the store is open to write.
 */
int grafite_store_verify(struct grafite_store *store, grafite_verified *report, void *context);

#ifdef __cplusplus
}
#endif

#endif

/* SPDX-License-Identifier: MIT */
/* The module's calls, on a dm-grafite device or a directory on one. */
#ifndef GRAFITE_DEVICE_H
#define GRAFITE_DEVICE_H

#include <grafite/filter.h>

#ifdef __cplusplus
extern "C" {
#endif

struct grafite_device;

/*
 * Open a dm-grafite device such as /dev/mapper/NAME, with open(2)'s flags: O_RDONLY
 * to query, O_RDWR to commit too. -ENOPKG if the module is not loaded, and
 * -ENOPROTOOPT if it is older than the library.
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
	/* In a directory: do not seal the file. See GRAFITE_EXTENT_WATCH. */
	GRAFITE_ADD_WATCH = 1 << 2,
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
 * empty and can be reused. In a directory the commit also goes into the records of its store.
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
 * @max_size: a read of more bytes gives -E2BIG before any I/O. Zero for GRAFITE_MAX_READ_SIZE.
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
	uint64_t max_size;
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

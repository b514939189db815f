/* SPDX-License-Identifier: MIT */
/*
 * What the two kinds of store have in common. Each puts these structs at the front of its own.
 * Whatever fails here has called gf_fail().
 */
#ifndef STORE_STORE_H
#define STORE_STORE_H

#include <inttypes.h>

#include "failure.h"
#include "lib/array.h"
#include "lib/kernel/result.h"

/**
 * struct grafite_store - one keyspace of a store
 * @ops: its kind
 * @name: what the caller called it, for messages
 * @keyspace: the keyspace
 * @flags: enum grafite_store_flags
 * @is_directory: otherwise it is a device
 * @device: the module's handle, or NULL
 */
struct grafite_store {
	const struct gf_store_ops *ops;
	char *name;
	uint32_t keyspace;
	uint32_t flags;
	bool is_directory;
	struct grafite_device *device;
};

/* @max_read is what grafite_view_limit() says. */
struct grafite_view {
	struct grafite_store *store;
	enum grafite_key_type key_type;
	enum grafite_group_type group_type;
	const struct gf_view_ops *ops;
	uint64_t max_read;
};

/**
 * struct grafite_change - a change
 * @store: where
 * @flags: enum grafite_commit_flags
 * @error: that of the first put or drop that failed
 * @recipe: what its runs must agree with, as it is stored, or no bytes. Freed with the change.
 */
struct grafite_change {
	struct grafite_store *store;
	uint32_t flags;
	int error;
	struct array recipe;
};

enum gf_put_source { GF_PUT_MEMORY, GF_PUT_COPY, GF_PUT_FILE, GF_PUT_WRITTEN };

/**
 * struct gf_put - a run on its way in
 * @source: where its bytes are
 * @data: GF_PUT_MEMORY: there
 * @fd: GF_PUT_COPY: in this file
 * @start: at this offset
 * @path: GF_PUT_FILE: all of this file
 * @filter: its filter. Only for GF_PUT_WRITTEN may it be NULL, or lack a checksum.
 * @info: what the filter holds
 * @place: in and out
 * @flags: enum grafite_put_flags
 */
struct gf_put {
	enum gf_put_source source;
	const void *data;
	int fd;
	uint64_t start;
	const char *path;
	const struct grafite_filter *filter;
	struct grafite_filter_info info;
	struct grafite_place place;
	uint32_t flags;
};

/*
 * Each does what the public function of its name says. @close, @end_change and @end free
 * the struct, but not what the common part points to. @recipe fills an empty array with a stored
 * one. If there is none, it leaves the array empty or gives -ENOMSG.
 */
struct gf_store_ops {
	void (*close)(struct grafite_store *store);
	int (*keyspaces)(struct grafite_store *store, struct grafite_keyspace_list **list);
	int (*recipe)(struct grafite_store *store, struct array *stored);
	int (*repair)(struct grafite_store *store, const struct grafite_repair *repair);
	int (*verify)(struct grafite_store *store, grafite_verified *report, void *context);

	int (*begin_view)(struct grafite_store *store, struct grafite_view **view);

	int (*begin_change)(struct grafite_store *store, uint32_t flags,
			    struct grafite_change **change);
	void (*end_change)(struct grafite_change *change);
	int (*put)(struct grafite_change *change, struct gf_put *put);
	int (*drop)(struct grafite_change *change, uint64_t id);
	int (*commit)(struct grafite_change *change);
};

/* Likewise. */
struct gf_view_ops {
	void (*end)(struct grafite_view *view);
	int (*recipe)(struct grafite_view *view, struct array *stored);
	int (*list)(struct grafite_view *view, struct grafite_listing **listing);
	int (*describe)(struct grafite_view *view, uint64_t id,
			struct grafite_description **description);
	int (*query)(struct grafite_view *view, struct gf_range_array ranges,
		     struct grafite_result **result);
	int (*read)(struct grafite_view *view, struct gf_range_array ranges,
		    struct grafite_result **result);
	int (*open)(struct grafite_view *view, struct grafite_span *span);
	int (*check)(struct grafite_view *view, const struct grafite_span *spans, size_t count);
};

static inline int gf_fail_no_run_in(const struct grafite_store *store, uint32_t keyspace,
				    uint64_t id)
{
	return gf_fail(-ENOENT,
		       "%s: keyspace %" PRIu32 " has no extent %" PRIu64 ": see 'grafitectl list'",
		       store->name, keyspace, id);
}

static inline int gf_fail_no_run(const struct grafite_store *store, uint64_t id)
{
	return gf_fail_no_run_in(store, store->keyspace, id);
}

/* What a command in a piece of advice needs, so that it does not act on another keyspace. */
struct gf_option {
	char text[sizeof(" --keyspace 4294967295")];
};

struct gf_option gf_keyspace_option(const struct grafite_store *store);

/* A program may keep anything else in its filters' notes. */
bool gf_is_recipe(struct grafite_bytes note);

/* The filter's note if that is a recipe, and otherwise no bytes. The filter may be NULL. */
struct grafite_bytes gf_recipe_of(const struct grafite_filter *filter);

/* A filter of no keys, which carries what the options say of a stale run. */
int gf_build_keyless(const struct grafite_options *options, struct grafite_filter **filter);

/* As grafite_recipe_decode(), for a recipe of the store @name. No bytes give -ENOMSG. */
int gf_decode_recipe(const char *name, struct grafite_bytes note, struct grafite_recipe *recipe);

/* -EDOM if the filter of the run @what has a recipe that disagrees with the keyspace's. */
int gf_check_recipe(const struct grafite_store *store, struct grafite_bytes keyspace,
		    const struct grafite_filter *filter, const char *what);

/* As pwrite(2), but all of it or a negative errno. It leaves no sentence. */
int gf_write_all(int fd, const void *bytes, size_t size, uint64_t offset);

/* Fails unless the store was opened to write. */
int gf_store_check_writable(const struct grafite_store *store);

#endif

/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A keyspace: a set of extents that changes by commits.
 *
 * Its two trees have the extents of all versions that anyone can still see, and each
 * extent says which versions it is in. So a commit can add its extents a few at a time,
 * unseen, and then publish them all by raising the version. Searches never wait for more
 * than one such burst, and never for another keyspace.
 */
#ifndef GF_KEYSPACE_H
#define GF_KEYSPACE_H

#include <linux/kref.h>
#include <linux/mutex.h>
#include <linux/rwsem.h>
#include <linux/xarray.h>

#include "pool.h"

/* The most extents to add or take out under one hold of the write lock. */
#define GF_BURST 256

/**
 * struct gf_version - one state of a keyspace
 * @number: rises with each commit; 0 if the keyspace has no commit, or was removed
 * @tag: what its commit was given
 * @nr_extents: the extents in it
 * @types: those of its keys
 * @damaged: it is not known what the keyspace holds. The number is then 0.
 */
struct gf_version {
	u64 number;
	u64 tag;
	u32 nr_extents;
	struct gf_types types;
	bool damaged;
};

/* Whether a keyspace in this state is listed, and charged for. */
static inline bool gf_version_exists(const struct gf_version *version)
{
	return version->number || version->damaged;
}

/**
 * struct gf_keyspace - a keyspace
 * @ref: its namespace, its holds, and the calls that use it
 * @pool: that of its device, which outlives it
 * @quota: what it and its holds are charged to, which does too
 * @number: its name
 * @floor: its versions begin above this, so none repeats that of a removed namesake
 * @update: lets one task at a time change the trees. It is outside @lock.
 * @unlisted: under @update: it has left its namespace
 * @lock: searches read. Changing the next three takes this and @update, so either is
 *	enough to read them. The rest of its fields need only this.
 * @latest: the version that was last committed
 * @ids: extents by id
 * @bounds: extents by their first and last key
 * @holds: by version
 * @nr_holds: how many
 * @memory: what it is charged for, with its extents and holds
 * @marks: under the watch's lock
 * @counters: by enum gf_counter
 */
struct gf_keyspace {
	struct kref ref;
	struct gf_pool *pool;
	struct gf_quota *quota;
	u32 number;
	u64 floor;

	struct mutex update; /* see above */
	bool unlisted;

	struct rw_semaphore lock;
	struct gf_version latest;
	struct rb_root ids;
	struct rb_root bounds;
	struct rb_root holds;
	u32 nr_holds;
	u64 memory;

	struct gf_marks marks;
	atomic64_t counters[GF_NR_KEYSPACE_COUNTERS];
};

/*
 * What it is charged from its first commit to its removal, with the xarray nodes that it may need.
 */
static inline struct gf_cost gf_keyspace_cost(const struct gf_keyspace *keyspace)
{
	const u32 nr_nodes = DIV_ROUND_UP(fls(keyspace->number), XA_CHUNK_SHIFT);

	return (struct gf_cost){ .bytes = sizeof(*keyspace) + nr_nodes * sizeof(struct xa_node),
				 .keyspaces = 1 };
}

/* Returns a reference to a keyspace that has no commit yet, or NULL. May sleep. */
struct gf_keyspace *gf_keyspace_create(struct gf_pool *pool, struct gf_quota *quota, u32 number);

static inline struct gf_keyspace *gf_keyspace_get(struct gf_keyspace *keyspace)
{
	kref_get(&keyspace->ref);
	return keyspace;
}

/* The last reference frees and refunds all that is left. May sleep. */
void gf_keyspace_put(struct gf_keyspace *keyspace);

/*
 * Adds an extent that is in no tree of ids, from a @version on that is not published yet. The
 * caller holds both of the keyspace's locks.
 */
void gf_keyspace_link(struct gf_keyspace *keyspace, struct gf_extent *extent, u64 version);

/* Under both locks too: takes out an extent that nobody can see, for the caller to free. */
void gf_keyspace_unlink(struct gf_keyspace *keyspace, struct gf_extent *extent);

/* Makes a version the latest, once its extents are linked. The caller holds the update mutex. */
void gf_keyspace_publish(struct gf_keyspace *keyspace, const struct gf_version *version);

/* Adds to the keyspace's counter and to its device's. */
void gf_keyspace_count(struct gf_keyspace *keyspace, enum gf_counter counter, u64 amount);

#endif

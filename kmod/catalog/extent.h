/* SPDX-License-Identifier: GPL-2.0 */
/*
 * An extent: a run of bytes, and the filter of its keys.
 *
 * It is first staged, then live in a keyspace, and then dropped. A dropped extent
 * stays for as long as a reader holds a version that has it.
 */
#ifndef GF_EXTENT_H
#define GF_EXTENT_H

#include <linux/list.h>
#include <linux/rbtree.h>

#include "core/image/filter.h"

/* The @died of an extent that is not dropped. */
#define GF_NEVER U64_MAX

struct gf_marks;
struct gf_quota;

/**
 * struct gf_file - what the catalog knows of an extent that is a file
 * @inode: its inode number
 * @label: what its owner calls it
 * @memory: the bytes that all of this takes
 * @release: lets go of the file, and of this struct. May sleep.
 */
struct gf_file {
	u64 inode;
	struct grafite_bytes label;
	u32 memory;
	void (*release)(struct gf_file *file);
};

/**
 * struct gf_reach - the greatest key in a subtree of extents
 * @filter: the filter that has it, or NULL if the subtree is empty
 * @hi: a copy of that filter's upper bound
 */
struct gf_reach {
	const struct gf_filter *filter;
	struct grafite_key hi;
};

/**
 * struct gf_extent - an extent
 * @stale_at: the stamp at which it turned stale, or 0
 * @born: the first version of its keyspace that has it; 0 while it is staged
 * @died: the first version that lacks it again
 * @by_key: in the keyspace's tree of bounds
 * @left: how far the left subtree of @by_key reaches
 * @right: likewise the right one
 * @filter: its filter, whose image it owns
 * @id: its owner's name for it
 * @offset: its first byte on the device, or 0 in a file
 * @length: its bytes
 * @added: the version that first had it. That is @born, unless it was read from a log.
 * @quota: what it is charged to
 * @file: NULL unless it is a file
 * @by_id: in the tree of ids, of its keyspace or of what a handle has staged
 * @dropped_link: once dropped, in the list of a commit or of a hold
 * @expect_stale: its owner staged it as stale, so a write does not fail its commit
 * @written: its bytes may have changed since it was staged
 * @dropped: the latest version lacks it, so a write is a reuse of its blocks
 * @guarded: a log may have it as fresh, so a write has to wait until that is corrected
 * @by_sector: in the watch's tree until it is written, and then in another while it is guarded
 * @subtree_last: the last sector below @by_sector
 * @marks: where it goes if it turns stale; NULL while it is staged
 * @stale_link: in that list
 * @wait_link: while it is written and guarded, in the list of marks that are to be recorded
 *
 * A search reads the fields up to the filter's bounds together, so they come first.
 * The keyspace's locks guard the versions, @by_key and @by_id. The watch's lock
 * guards @stale_at, and all from @written on. The rest is fixed once it is staged.
 */
struct gf_extent {
	u64 stale_at;
	u64 born;
	u64 died;
	struct rb_node by_key;
	struct gf_reach left;
	struct gf_reach right;
	struct gf_filter filter;

	u64 id;
	u64 offset;
	u64 length;
	u64 added;
	struct gf_quota *quota;
	struct gf_file *file;
	struct rb_node by_id;
	struct list_head dropped_link;
	bool expect_stale;

	bool written;
	bool dropped;
	bool guarded;
	struct rb_node by_sector;
	sector_t subtree_last;
	struct gf_marks *marks;
	struct list_head stale_link;
	struct list_head wait_link;
};

int gf_extent_init(void);
void gf_extent_exit(void);

/*
 * Returns an extent that is in no tree and has no filter, or NULL. May sleep. Once freed, its
 * memory stays that of some extent for an RCU grace period, which the watch's lockless walk needs.
 */
struct gf_extent *gf_extent_alloc(void);

/* Frees the image too, and lets go of the file. The extent is in no tree or list. May sleep. */
void gf_extent_free(struct gf_extent *extent);

/* Whether some bytes lie in a device, and start on a block: 0, -EINVAL or -ERANGE. */
static inline int gf_check_place(u64 offset, u64 length, u64 device_size, u32 block_size)
{
	if (!IS_ALIGNED(offset, block_size))
		return -EINVAL;
	if (offset > device_size || length > device_size - offset)
		return -ERANGE;
	return 0;
}

/* Whether an extent has all the bytes that its filter tells of: 0 or -EINVAL. */
static inline int gf_extent_check_length(const struct gf_extent *extent)
{
	if (extent->length < extent->filter.fences.data.length)
		return -EINVAL;
	if (!extent->length && !gf_filter_is_void(&extent->filter))
		return -EINVAL;
	return 0;
}

/* What it counts for against max_memory. */
static inline u64 gf_extent_memory(const struct gf_extent *extent)
{
	u64 memory = sizeof(*extent) + extent->filter.size;

	if (extent->file)
		memory += extent->file->memory;
	return memory;
}

/* A commit sets @died while searches run, but only to a version that they cannot have. */
static inline bool gf_extent_is_in(const struct gf_extent *extent, u64 version)
{
	return extent->born <= version && version < READ_ONCE(extent->died);
}

/* Whether it was stale at @stamp. U64_MAX asks about the present. */
static inline bool gf_extent_is_stale(const struct gf_extent *extent, u64 stamp)
{
	const u64 stale_at = READ_ONCE(extent->stale_at);

	return stale_at && stale_at <= stamp;
}

/* Whether its filter still tells of a held version, while its blocks hold something else. */
static inline bool gf_extent_is_reused(const struct gf_extent *extent)
{
	return READ_ONCE(extent->dropped) && READ_ONCE(extent->written);
}

#endif

/* SPDX-License-Identifier: GPL-2.0 */
/* An extent, and the tree that finds extents by id. The caller locks it. */
#ifndef GF_EXTENT_H
#define GF_EXTENT_H

#include <linux/list.h>
#include <linux/rbtree.h>

#include "core/filter.h"

struct gf_keyspace;

struct gf_extent {
	/* A search reads these and the filter's bounds together. */
	u64 stale_at; /* the keyspace's stamp when it turned stale, or 0; under the watch's lock */
	struct rb_node by_key; /* this and the next two are under the catalog's lock */
	struct gf_key left_hi; /* the greatest key in the left subtree, if there is one */
	struct gf_key right_hi;

	/* Fixed once staged. The extent owns the filter's image. */
	struct gf_filter filter;
	u64 id;
	u64 offset;
	u64 length;

	/* Under the catalog's lock, or the handle's while staged. */
	struct rb_node by_id;
	u64 version;
	bool dropping;

	/* Under the watch's lock. */
	bool written;
	struct rb_node by_sector;
	sector_t subtree_last;
	struct gf_keyspace *keyspace; /* NULL while staged */
	struct list_head link; /* in the keyspace's stale list; later, in a list to free */
};

int gf_extent_init(void);
void gf_extent_exit(void);

/* Both may sleep. */
struct gf_extent *gf_extent_alloc(void);
void gf_extent_free(struct gf_extent *extent);

static inline u64 gf_extent_memory(const struct gf_extent *extent)
{
	return sizeof(*extent) + extent->filter.size;
}

static inline bool gf_extent_is_stale(const struct gf_extent *extent, u64 stamp)
{
	u64 stale_at = READ_ONCE(extent->stale_at);

	return stale_at && stale_at <= stamp;
}

static inline struct gf_extent *gf_extent_by_id(struct rb_node *node)
{
	return rb_entry_safe(node, struct gf_extent, by_id);
}

/* Returns false if the id is taken. */
bool gf_ids_insert(struct rb_root *ids, struct gf_extent *extent);
struct gf_extent *gf_ids_find(const struct rb_root *ids, u64 id);
/* The extent with the least id that is at least @id. */
struct gf_extent *gf_ids_from(const struct rb_root *ids, u64 id);

#endif

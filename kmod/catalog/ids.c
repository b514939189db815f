// SPDX-License-Identifier: GPL-2.0
#include "ids.h"

static struct gf_extent *extent_of(const struct rb_node *node)
{
	return rb_entry(node, struct gf_extent, by_id);
}

static int compare(const struct gf_extent *extent, u64 id, u64 born)
{
	if (extent->id != id)
		return (extent->id > id) - (extent->id < id);
	return (extent->born > born) - (extent->born < born);
}

static int compare_nodes(struct rb_node *a, const struct rb_node *b)
{
	return compare(extent_of(a), extent_of(b)->id, extent_of(b)->born);
}

bool gf_ids_insert(struct rb_root *ids, struct gf_extent *extent)
{
	return !rb_find_add(&extent->by_id, ids, compare_nodes);
}

struct gf_extent *gf_ids_find(const struct rb_root *ids, u64 id, u64 version)
{
	const struct rb_node *node = ids->rb_node;
	struct gf_extent *latest = NULL;

	/* Namesakes never share a version, so only the last one born by then can be in it. */
	while (node) {
		if (compare(extent_of(node), id, version) > 0) {
			node = node->rb_left;
		} else {
			latest = extent_of(node);
			node = node->rb_right;
		}
	}
	if (latest && latest->id == id && gf_extent_is_in(latest, version))
		return latest;
	return NULL;
}

struct gf_extent *gf_ids_from(const struct rb_root *ids, u64 id)
{
	const struct rb_node *node = ids->rb_node;
	struct gf_extent *first = NULL;

	while (node) {
		if (extent_of(node)->id < id) {
			node = node->rb_right;
		} else {
			first = extent_of(node);
			node = node->rb_left;
		}
	}
	return first;
}

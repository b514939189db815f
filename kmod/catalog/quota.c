// SPDX-License-Identifier: GPL-2.0
#include <linux/dm-grafite.h>
#include <linux/errno.h>

#include "quota.h"

void gf_quota_init(struct gf_quota *quota)
{
	*quota = (struct gf_quota){};
	spin_lock_init(&quota->lock);
}

void gf_quota_resize(struct gf_quota *quota, u64 max_memory, u64 old_bytes, u64 new_bytes)
{
	spin_lock(&quota->lock);
	quota->max_memory = max_memory;
	quota->used.bytes += new_bytes - old_bytes;
	spin_unlock(&quota->lock);
}

static int check_room(const struct gf_quota *quota, const struct gf_cost *cost)
{
	const struct gf_cost *used = &quota->used;

	lockdep_assert_held(&quota->lock);
	/* A reload may have set the cap below what is in use. */
	if (used->bytes > quota->max_memory || cost->bytes > quota->max_memory - used->bytes)
		return -EDQUOT;
	if (cost->extents > GRAFITE_MAX_EXTENTS - used->extents ||
	    cost->keyspaces > GRAFITE_MAX_KEYSPACES - used->keyspaces ||
	    cost->holds > GRAFITE_MAX_HOLDS - used->holds)
		return -E2BIG;
	return 0;
}

int gf_quota_charge(struct gf_quota *quota, struct gf_cost cost)
{
	int err;

	spin_lock(&quota->lock);
	err = check_room(quota, &cost);
	if (!err) {
		quota->used.bytes += cost.bytes;
		quota->used.extents += cost.extents;
		quota->used.keyspaces += cost.keyspaces;
		quota->used.holds += cost.holds;
	}
	spin_unlock(&quota->lock);
	return err;
}

void gf_quota_refund(struct gf_quota *quota, struct gf_cost cost)
{
	spin_lock(&quota->lock);
	quota->used.bytes -= cost.bytes;
	quota->used.extents -= cost.extents;
	quota->used.keyspaces -= cost.keyspaces;
	quota->used.holds -= cost.holds;
	spin_unlock(&quota->lock);
}

struct gf_cost gf_quota_used(struct gf_quota *quota)
{
	struct gf_cost used;

	spin_lock(&quota->lock);
	used = quota->used;
	spin_unlock(&quota->lock);
	return used;
}

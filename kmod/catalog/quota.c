// SPDX-License-Identifier: GPL-2.0
#include <linux/dm-grafite.h>
#include <linux/errno.h>

#include "quota.h"

void gf_quota_init(struct gf_quota *quota, struct gf_quota *device)
{
	*quota = (struct gf_quota){ .device = device };
	spin_lock_init(&quota->lock);
}

void gf_quota_set_caps(struct gf_quota *quota, u64 max_memory, u64 max_user_memory)
{
	spin_lock(&quota->lock);
	quota->max_memory = max_memory;
	quota->max_user_memory = max_user_memory;
	spin_unlock(&quota->lock);
}

void gf_quota_trade(struct gf_quota *quota, u64 old_bytes, u64 new_bytes)
{
	spin_lock(&quota->lock);
	quota->used.bytes += new_bytes - old_bytes;
	spin_unlock(&quota->lock);
}

/* The limits on counts are those of a device, divided by @share. */
static int check_room(const struct gf_cost *used, const struct gf_cost *cost, u64 max_memory,
		      u32 share)
{
	/* A reload may have set the cap below what is in use. */
	if (used->bytes > max_memory || cost->bytes > max_memory - used->bytes)
		return -EDQUOT;
	if (cost->extents > GRAFITE_MAX_EXTENTS / share - used->extents ||
	    cost->keyspaces > GRAFITE_MAX_KEYSPACES / share - used->keyspaces ||
	    cost->holds > GRAFITE_MAX_HOLDS / share - used->holds)
		return -E2BIG;
	return 0;
}

static void add(struct gf_cost *used, const struct gf_cost *cost, int sign)
{
	used->bytes += sign * cost->bytes;
	used->extents += sign * cost->extents;
	used->keyspaces += sign * cost->keyspaces;
	used->holds += sign * cost->holds;
}

static void add_to_both(struct gf_quota *quota, const struct gf_cost *cost, int sign)
{
	lockdep_assert_held(&quota->device->lock);
	add(&quota->used, cost, sign);
	if (quota != quota->device)
		add(&quota->device->used, cost, sign);
}

int gf_quota_charge(struct gf_quota *quota, struct gf_cost cost)
{
	struct gf_quota *device = quota->device;
	int err;

	spin_lock(&device->lock);
	err = check_room(&device->used, &cost, device->max_memory, 1);
	if (!err && quota != device)
		err = check_room(&quota->used, &cost, device->max_user_memory, GRAFITE_USER_SHARE);
	if (!err)
		add_to_both(quota, &cost, 1);
	spin_unlock(&device->lock);
	return err;
}

void gf_quota_refund(struct gf_quota *quota, struct gf_cost cost)
{
	spin_lock(&quota->device->lock);
	add_to_both(quota, &cost, -1);
	spin_unlock(&quota->device->lock);
}

struct gf_cost gf_quota_used(struct gf_quota *quota)
{
	struct gf_cost used;

	spin_lock(&quota->device->lock);
	used = quota->used;
	spin_unlock(&quota->device->lock);
	return used;
}

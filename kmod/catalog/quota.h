/* SPDX-License-Identifier: GPL-2.0 */
/* What a device's catalog uses, and each user's part of it, against the limits. None of it sleeps.
 */
#ifndef GF_QUOTA_H
#define GF_QUOTA_H

#include <linux/spinlock.h>
#include <linux/types.h>

/**
 * struct gf_cost - an amount of each thing that is limited
 * @bytes: memory
 * @extents: extents, whether staged, live or held
 * @keyspaces: keyspaces
 * @holds: holds
 */
struct gf_cost {
	u64 bytes;
	u32 extents;
	u32 keyspaces;
	u32 holds;
};

/**
 * struct gf_quota - the quota of a device or of a user
 * @device: the device's quota, which is charged as well; for that one, itself
 * @used: under the lock of @device
 * @lock: a device's only, as are the next two
 * @max_memory: its cap
 * @max_user_memory: the cap of each user
 */
struct gf_quota {
	struct gf_quota *device;
	struct gf_cost used;
	spinlock_t lock; /* see above */
	u64 max_memory;
	u64 max_user_memory;
};

static inline struct gf_cost gf_cost_of_bytes(u64 bytes)
{
	return (struct gf_cost){ .bytes = bytes };
}

/**
 * gf_quota_init() - begin with nothing used
 * @quota: the quota
 * @device: for a user's quota, that of the device. Otherwise @quota, which has no room yet.
 */
void gf_quota_init(struct gf_quota *quota, struct gf_quota *device);

/**
 * gf_quota_set_caps() - set a device's caps, which may be below what is in use
 * @quota: the device's quota
 * @max_memory: its cap
 * @max_user_memory: that of each user
 */
void gf_quota_set_caps(struct gf_quota *quota, u64 max_memory, u64 max_user_memory);

/**
 * gf_quota_trade() - trade memory that needs no permission, because a table asks for it
 * @quota: the device's quota
 * @old_bytes: charged so far
 * @new_bytes: to be charged in their place
 */
void gf_quota_trade(struct gf_quota *quota, u64 old_bytes, u64 new_bytes);

/**
 * gf_quota_charge() - take from what is left
 * @quota: the quota
 * @cost: how much
 *
 * Return: 0, -EDQUOT for memory, or -E2BIG for a count. A failure takes nothing.
 */
int gf_quota_charge(struct gf_quota *quota, struct gf_cost cost);

/**
 * gf_quota_refund() - give back what was charged
 * @quota: the quota
 * @cost: how much
 */
void gf_quota_refund(struct gf_quota *quota, struct gf_cost cost);

/**
 * gf_quota_used() - what is charged at this moment
 * @quota: the quota
 *
 * Return: the sum of the costs.
 */
struct gf_cost gf_quota_used(struct gf_quota *quota);

#endif

/* SPDX-License-Identifier: GPL-2.0 */
/* What a device's catalog uses, against its limits. Nothing here sleeps. */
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

struct gf_quota {
	spinlock_t lock; /* for the rest */
	u64 max_memory;
	struct gf_cost used;
};

static inline struct gf_cost gf_cost_of_bytes(u64 bytes)
{
	return (struct gf_cost){ .bytes = bytes };
}

/**
 * gf_quota_init() - begin with nothing used, and room for nothing
 * @quota: the quota
 */
void gf_quota_init(struct gf_quota *quota);

/**
 * gf_quota_resize() - set the cap, and trade memory that needs no permission
 * @quota: the quota
 * @max_memory: the new cap, which may be below what is in use
 * @old_bytes: charged so far, for what a table itself asks for
 * @new_bytes: to be charged in their place
 */
void gf_quota_resize(struct gf_quota *quota, u64 max_memory, u64 old_bytes, u64 new_bytes);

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

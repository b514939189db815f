/* SPDX-License-Identifier: GPL-2.0 */
/* What a catalog and each of its users take, against the limits. Nothing here sleeps. */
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

/* For a device's own quota, @device is @quota. It has no room until its caps are set. */
void gf_quota_init(struct gf_quota *quota, struct gf_quota *device);

/* Sets a device's caps, which may be below what is in use. */
void gf_quota_set_caps(struct gf_quota *quota, u64 max_memory, u64 max_user_memory);

/* Charges a device @new_bytes in place of @old_bytes, past any cap, because a table asks for it. */
void gf_quota_trade(struct gf_quota *quota, u64 old_bytes, u64 new_bytes);

/* Returns 0, -EDQUOT for memory, or -E2BIG for a count. A failure takes nothing. */
int gf_quota_charge(struct gf_quota *quota, struct gf_cost cost);

void gf_quota_refund(struct gf_quota *quota, struct gf_cost cost);

struct gf_cost gf_quota_used(struct gf_quota *quota);

#endif

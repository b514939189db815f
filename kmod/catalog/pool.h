/* SPDX-License-Identifier: GPL-2.0 */
/* What all the keyspaces of a device share: its quota, its watch and its totals. */
#ifndef GF_POOL_H
#define GF_POOL_H

#include "counters.h"
#include "quota.h"
#include "watch.h"

/**
 * struct gf_pool - the shared part of a catalog
 * @dev: the device, for tracing
 * @ended: the device's table was replaced, so every call gives -ESTALE
 * @counters: the totals, which include keyspaces that are gone
 * @quota: the limits
 * @nr_staged: extents that wait for a commit
 * @nr_live: extents in the latest versions of the keyspaces
 * @nr_damaged: keyspaces that are damaged
 * @watch: the watch on writes
 */
struct gf_pool {
	dev_t dev;
	bool ended;
	struct gf_counters __percpu *counters;

	struct gf_quota quota ____cacheline_aligned_in_smp;
	atomic_t nr_staged;
	atomic_t nr_live;
	atomic_t nr_damaged;

	struct gf_watch watch ____cacheline_aligned_in_smp;
};

/* Sets up a zeroed pool. Returns 0 or -ENOMEM, and gf_pool_destroy() must follow either way. */
int gf_pool_init(struct gf_pool *pool, dev_t dev);
void gf_pool_destroy(struct gf_pool *pool);

/*
 * Charges and allocates an extent that is to be staged. Whoever gives it a filter or a file
 * charges that. May sleep. Fails with an ERR_PTR() of -EDQUOT, -E2BIG or -ENOMEM.
 */
struct gf_extent *gf_pool_new_extent(struct gf_pool *pool, struct gf_quota *quota);

/* Frees and refunds an extent that is in no tree and is not watched. May sleep. */
void gf_pool_free_extent(struct gf_pool *pool, struct gf_extent *extent);

/* The sum of a counter over all CPUs. */
u64 gf_pool_total(const struct gf_pool *pool, enum gf_counter counter);

static inline void gf_pool_count(struct gf_pool *pool, enum gf_counter counter, u64 amount)
{
	this_cpu_add(pool->counters->of[counter], amount);
}

static inline bool gf_pool_has_ended(const struct gf_pool *pool)
{
	return READ_ONCE(pool->ended);
}

#endif

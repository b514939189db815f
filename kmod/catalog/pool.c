// SPDX-License-Identifier: GPL-2.0
#include "pool.h"

int gf_pool_init(struct gf_pool *pool, dev_t dev)
{
	pool->dev = dev;
	gf_quota_init(&pool->quota, &pool->quota);
	pool->counters = alloc_percpu_gfp(struct gf_counters, GFP_KERNEL_ACCOUNT | __GFP_NOWARN);
	if (!pool->counters)
		return -ENOMEM;
	return gf_watch_init(&pool->watch, dev);
}

void gf_pool_destroy(struct gf_pool *pool)
{
	gf_watch_destroy(&pool->watch);
	free_percpu(pool->counters);
}

struct gf_extent *gf_pool_new_extent(struct gf_pool *pool, struct gf_quota *quota)
{
	const struct gf_cost cost = { .bytes = sizeof(struct gf_extent), .extents = 1 };
	struct gf_extent *extent;
	int err;

	err = gf_quota_charge(quota, cost);
	if (err)
		return ERR_PTR(err);
	extent = gf_extent_alloc();
	if (!extent) {
		gf_quota_refund(quota, cost);
		return ERR_PTR(-ENOMEM);
	}
	extent->quota = quota;
	atomic_inc(&pool->nr_staged);
	return extent;
}

void gf_pool_free_extent(struct gf_pool *pool, struct gf_extent *extent)
{
	const struct gf_cost cost = { .bytes = gf_extent_memory(extent), .extents = 1 };
	struct gf_quota *quota = extent->quota;
	const bool staged = !extent->born;

	gf_extent_free(extent);
	gf_quota_refund(quota, cost);
	if (staged)
		atomic_dec(&pool->nr_staged);
	cond_resched();
}

u64 gf_pool_total(const struct gf_pool *pool, enum gf_counter counter)
{
	u64 total = 0;
	int cpu;

	for_each_possible_cpu(cpu)
		total += READ_ONCE(per_cpu_ptr(pool->counters, cpu)->of[counter]);
	return total;
}

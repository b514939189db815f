// SPDX-License-Identifier: MIT
/*
 * A reservoir of scans. A thread first draws whether to keep its scan, and most do not, so
 * they write nothing that is shared. Only those that keep one count the scans, by adding
 * how many theirs stands for.
 */
#include "scans.h"

#include <pthread.h>
#include <stdatomic.h>

/* The count stops at this many times the room, so that new scans go on replacing old ones. */
#define MAX_THINNING 64

struct kept_scan {
	struct grafite_byte_range range;
	u8 bytes[];
};

struct grafite_scans {
	atomic_uint nr_seen;
	pthread_mutex_t lock; /* guards the rest, and writes to nr_seen */
	u32 count;
	struct kept_scan *kept[GRAFITE_MAX_SCANS];
};

int grafite_scans_new(struct grafite_scans **scans)
{
	*scans = calloc(1, sizeof(**scans));
	if (!*scans)
		return -ENOMEM;
	pthread_mutex_init(&(*scans)->lock, NULL);
	return 0;
}

void grafite_scans_free(struct grafite_scans *scans)
{
	if (!scans)
		return;
	for (u32 i = 0; i < scans->count; i++)
		free(scans->kept[i]);
	pthread_mutex_destroy(&scans->lock);
	free(scans);
}

static size_t bytes_in(const struct grafite_byte_range *range)
{
	return range->lo.length + range->hi.length;
}

static struct grafite_byte_range copy_range(struct grafite_byte_range range, u8 *bytes)
{
	gf_bytes_put(range.lo, bytes);
	gf_bytes_put(range.hi, bytes + range.lo.length);
	range.lo = gf_bytes_of(bytes, range.lo.length);
	range.hi = gf_bytes_of(bytes + range.lo.length, range.hi.length);
	return range;
}

static void keep(struct grafite_scans *scans, const struct grafite_byte_range *range, u32 place)
{
	struct kept_scan *kept;
	u32 seen;

	if (gf_byte_range_check(range) || bytes_in(range) > GRAFITE_MAX_SCAN_BYTES)
		return;
	kept = malloc(sizeof(*kept) + bytes_in(range));
	if (!kept)
		return;
	kept->range = copy_range(*range, kept->bytes);

	pthread_mutex_lock(&scans->lock);
	if (scans->count < GRAFITE_MAX_SCANS)
		place = scans->count++;
	swap(scans->kept[place], kept);
	seen = scans->nr_seen;
	if (seen < MAX_THINNING * GRAFITE_MAX_SCANS)
		scans->nr_seen = seen + max(seen / GRAFITE_MAX_SCANS, 1U);
	pthread_mutex_unlock(&scans->lock);
	free(kept);
}

void grafite_scans_add(struct grafite_scans *scans, const struct grafite_byte_range *range)
{
	static _Thread_local u64 state;
	const u32 seen = atomic_load_explicit(&scans->nr_seen, memory_order_relaxed);
	/* The count keeps threads that each add a single scan from all drawing alike. */
	const u64 draw = gf_mix(gf_random(&state) + seen + (uintptr_t)&state);
	const u32 place = mul_u64_u64_shr(draw, seen + 1, 64);

	if (place < GRAFITE_MAX_SCANS)
		keep(scans, range, place);
}

size_t grafite_scans_count(const struct grafite_scans *scans)
{
	return min_t(size_t, scans->nr_seen, GRAFITE_MAX_SCANS);
}

int gf_compare_scans(const void *left, const void *right)
{
	const struct grafite_byte_range *a = left, *b = right;
	const int order = gf_bytes_compare(a->lo, b->lo) ?: gf_bytes_compare(a->hi, b->hi);

	return order ?: (int)a->upper - (int)b->upper;
}

int gf_scans_copy(struct grafite_scans *scans, struct gf_options *options)
{
	struct grafite_byte_range *ranges;
	size_t size = 1;
	u32 count;

	if (!scans)
		return 0;
	pthread_mutex_lock(&scans->lock);
	count = scans->count;
	for (u32 i = 0; i < count; i++)
		size += sizeof(*ranges) + bytes_in(&scans->kept[i]->range);
	ranges = malloc(size);
	size = count * sizeof(*ranges);
	for (u32 i = 0; i < count && ranges; size += bytes_in(&ranges[i++]))
		ranges[i] = copy_range(scans->kept[i]->range, (u8 *)ranges + size);
	pthread_mutex_unlock(&scans->lock);
	if (!ranges)
		return -ENOMEM;

	qsort(ranges, count, sizeof(*ranges), gf_compare_scans);
	options->scans = ranges;
	options->nr_scans = count;
	return 0;
}

// SPDX-License-Identifier: GPL-2.0
#include <linux/bitmap.h>
#include <linux/random.h>
#include <linux/rcupdate.h>

#include "occupancy.h"

#define BLOCK_SHIFT (ilog2(GRAFITE_OCCUPANCY_BLOCK) - SECTOR_SHIFT)
#define REGION_SHIFT (ilog2(GRAFITE_OCCUPANCY_REGION) - SECTOR_SHIFT)
#define REGION_BLOCKS (GRAFITE_OCCUPANCY_REGION / GRAFITE_OCCUPANCY_BLOCK)

static u64 nr_regions(sector_t sectors)
{
	return ((sectors - 1) >> REGION_SHIFT) + 1;
}

u64 gf_occupancy_bitmap_size(sector_t sectors)
{
	return round_up(nr_regions(sectors), 64) / BITS_PER_BYTE;
}

struct gf_occupancy *gf_occupancy_create(sector_t sectors)
{
	const gfp_t gfp = GFP_KERNEL_ACCOUNT | __GFP_NOWARN;
	const u64 size = gf_occupancy_bitmap_size(sectors);
	struct gf_occupancy *occupancy;

	/* Bit numbers must fit an unsigned long. */
	if (size > min_t(u64, INT_MAX, ULONG_MAX / BITS_PER_BYTE))
		return NULL;
	occupancy = kzalloc(sizeof(*occupancy), gfp);
	if (!occupancy)
		return NULL;
	occupancy->written = kvzalloc(size, gfp);
	if (!occupancy->written) {
		kfree(occupancy);
		return NULL;
	}
	occupancy->sectors = sectors;
	occupancy->epoch = get_random_u64() | 1;
	return occupancy;
}

static struct gf_filter *locked_filter(const struct gf_occupancy *occupancy)
{
	return rcu_dereference_protected(occupancy->filter, true);
}

void gf_occupancy_free_filter(struct gf_filter *filter)
{
	if (filter)
		gf_free(filter->image);
	kfree(filter);
}

void gf_occupancy_destroy(struct gf_occupancy *occupancy)
{
	if (!occupancy)
		return;
	gf_occupancy_free_filter(locked_filter(occupancy));
	kvfree(occupancy->written);
	kfree(occupancy);
}

u64 gf_occupancy_memory(const struct gf_occupancy *occupancy)
{
	u64 memory;

	if (!occupancy)
		return 0;
	memory = gf_occupancy_bitmap_size(occupancy->sectors);
	if (locked_filter(occupancy))
		memory += locked_filter(occupancy)->size;
	return memory;
}

void gf_occupancy_info(const struct gf_occupancy *occupancy, struct grafite_info *info)
{
	const struct gf_filter *filter = locked_filter(occupancy);

	info->epoch = occupancy->epoch;
	if (filter) {
		info->occupancy_size = filter->size;
		info->occupancy_resolution = filter->shape.resolution;
	}
}

static bool holds_block_numbers(const struct gf_shape *shape)
{
	return !shape->hashed && shape->types.key == GRAFITE_KEY_U64 &&
	       shape->types.group == GRAFITE_GROUP_NONE;
}

int gf_occupancy_swap(struct gf_occupancy *occupancy, struct gf_filter **filter, const u64 *epoch)
{
	const struct gf_filter *next = *filter;

	if (next && !holds_block_numbers(&next->shape))
		return -EINVAL;
	if (epoch && *epoch != occupancy->epoch)
		return -ECANCELED;
	if (next && next->shape.greatest > (occupancy->sectors - 1) >> BLOCK_SHIFT)
		return -ERANGE;
	*filter = rcu_replace_pointer(occupancy->filter, *filter, true);
	return 0;
}

void gf_occupancy_note_write(struct gf_occupancy *occupancy, sector_t sector, unsigned int count)
{
	const unsigned long last = (sector + count - 1) >> REGION_SHIFT;

	/* The write's completion orders these bits before any read that must see it. */
	for (unsigned long region = sector >> REGION_SHIFT; region <= last; region++)
		if (!test_bit(region, occupancy->written))
			set_bit(region, occupancy->written);
}

static __always_inline bool is_data(const struct gf_occupancy *occupancy,
				    const struct gf_filter *filter, u64 block)
{
	const struct grafite_range range = { { 0, block }, { 0, block } };

	return test_bit(block / REGION_BLOCKS, occupancy->written) ||
	       gf_filter_probe(filter, &range);
}

/* The first block in [first, last] that can hold data, or last + 1. */
static u64 next_data(const struct gf_occupancy *occupancy, const struct gf_filter *filter,
		     u64 first, u64 last)
{
	u64 region = find_next_bit(occupancy->written, last / REGION_BLOCKS + 1,
				   first / REGION_BLOCKS);
	u64 block = clamp(region * REGION_BLOCKS, first, last + 1);

	if (block > first)
		gf_filter_successor(filter, first, block - 1, &block);
	return block;
}

/* The start of the first long hole after block @data, or last + 1. */
static u64 next_hole(const struct gf_occupancy *occupancy, const struct gf_filter *filter, u64 data,
		     u64 last)
{
	while (data + REGION_BLOCKS <= last) {
		const u64 reach = data + REGION_BLOCKS;
		u64 next = reach;

		if (!is_data(occupancy, filter, reach))
			next = next_data(occupancy, filter, data + 1, reach);
		if (next > reach)
			return data + 1;
		data = next;
	}
	return last + 1;
}

unsigned int gf_occupancy_piece(struct gf_occupancy *occupancy, sector_t sector, unsigned int count,
				bool *hole)
{
	const u64 first = sector >> BLOCK_SHIFT, last = (sector + count - 1) >> BLOCK_SHIFT;
	const struct gf_filter *filter;
	u64 end = last + 1;

	*hole = false;
	rcu_read_lock();
	filter = rcu_dereference(occupancy->filter);
	if (filter && !gf_filter_covers(filter, first, last)) {
		/* Most reads that go down begin with data, and need no search. */
		end = first;
		if (!is_data(occupancy, filter, first))
			end = next_data(occupancy, filter, first, last);
		*hole = end > last || end - first >= REGION_BLOCKS;
		if (!*hole)
			end = next_hole(occupancy, filter, end, last);
	}
	rcu_read_unlock();
	return min_t(sector_t, count, (end << BLOCK_SHIFT) - sector);
}

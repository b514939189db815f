// SPDX-License-Identifier: GPL-2.0
#include <linux/highmem.h>
#include <linux/vmalloc.h>

#include "area.h"

int gf_area_io_on(struct gf_area *area, struct block_device *bdev, blk_opf_t opf, u64 offset,
		  u32 size)
{
	struct bio bio;
	int err;

	bio_init(&bio, bdev, area->vecs, ARRAY_SIZE(area->vecs), opf | REQ_SYNC | REQ_META);
	bio.bi_iter.bi_sector = offset >> SECTOR_SHIFT;
	for (u32 done = 0; done < size; done += PAGE_SIZE)
		__bio_add_page(&bio, vmalloc_to_page(area->buffer + done),
			       min_t(u32, size - done, PAGE_SIZE), 0);

	flush_kernel_vmap_range(area->buffer, size);
	err = submit_bio_wait(&bio);
	invalidate_kernel_vmap_range(area->buffer, size);
	bio_uninit(&bio);

	/* A device's own errnos, such as ENOSPC, mean other things here. */
	if (err)
		return -EIO;
	return 0;
}

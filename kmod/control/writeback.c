// SPDX-License-Identifier: GPL-2.0
#include <linux/blk_types.h>
#include <linux/pagemap.h>

#include "base/job.h"
#include "writeback.h"

struct writeback {
	struct gf_job job;
	struct work_struct work;
	loff_t first;
	loff_t last;
};

static void write_and_wait(struct work_struct *work)
{
	struct writeback *writeback = container_of(work, struct writeback, work);
	struct gf_job *job = &writeback->job;

	if (filemap_write_and_wait_range(job->file->f_mapping, writeback->first, writeback->last))
		job->error = -EIO;
	gf_job_finish(job);
}

int gf_writeback(struct file *file, u64 offset, u64 length)
{
	const loff_t last = offset + length - 1;
	struct writeback *writeback;
	int err;

	if (!filemap_range_needs_writeback(file->f_mapping, offset, last))
		return 0;
	writeback = gf_job_create(file, sizeof(*writeback));
	if (!writeback)
		return -ENOMEM;
	writeback->first = offset;
	writeback->last = last;
	INIT_WORK(&writeback->work, write_and_wait);
	queue_work(gf_job_queue, &writeback->work);
	err = gf_job_wait(&writeback->job);
	gf_job_put(&writeback->job);
	return err;
}

/* The first sector, at or after @sector, of a page that is dirty or being written. */
static bool next_unwritten(struct address_space *mapping, sector_t *sector)
{
	unsigned long dirty = *sector >> PAGE_SECTORS_SHIFT, written = dirty;

	/* In this order, since a page gets the second tag before it loses the first. */
	if (!xa_find(&mapping->i_pages, &dirty, ULONG_MAX, PAGECACHE_TAG_DIRTY))
		dirty = ULONG_MAX;
	smp_rmb(); /* see above */
	if (!xa_find(&mapping->i_pages, &written, ULONG_MAX, PAGECACHE_TAG_WRITEBACK))
		written = ULONG_MAX;
	if (min(dirty, written) == ULONG_MAX)
		return false;
	*sector = max(*sector, (sector_t)min(dirty, written) << PAGE_SECTORS_SHIFT);
	return true;
}

int gf_writeback_watched(struct file *file, struct gf_watch *watch)
{
	struct address_space *mapping = file->f_mapping;
	sector_t first = 0, last;

	if (!mapping->nrpages)
		return 0;
	/* Each side skips to the other, so dirty pages outside of extents cost next to nothing. */
	while (next_unwritten(mapping, &first) && gf_watch_next(watch, &first, &last)) {
		const int err = gf_writeback(file, first << SECTOR_SHIFT,
					     (last + 1 - first) << SECTOR_SHIFT);

		/* A write that failed has marked the extent all the same. */
		if (err && err != -EIO)
			return err;
		if (gf_interrupted())
			return -EINTR;
		first = last + 1;
	}
	return 0;
}

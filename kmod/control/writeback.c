// SPDX-License-Identifier: GPL-2.0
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

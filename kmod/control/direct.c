// SPDX-License-Identifier: GPL-2.0
#include <linux/blkdev.h>
#include <linux/pagemap.h>
#include <linux/sizes.h>
#include <linux/uio.h>

#include "core/basics/env.h"
#include "direct.h"
#include "base/job.h"
#include "writeback.h"

struct one_read {
	struct kiocb iocb;
	struct all_reads *all;
	size_t size;
};

struct all_reads {
	struct gf_job job;
	atomic_t pending; /* the reads under way, and the task that submits them */
	struct one_read reads[];
};

/* Runs in any context. */
static void finish_one(struct all_reads *all)
{
	if (atomic_dec_and_test(&all->pending))
		gf_job_finish(&all->job);
}

static void fail(struct all_reads *all, long result)
{
	/* The block layer's errnos, such as ENODATA for a bad sector, mean other things here. */
	if (result != -EFAULT && result != -ENOMEM && result != -EINTR)
		result = -EIO;
	cmpxchg(&all->job.error, 0, result);
}

static void read_ended(struct kiocb *iocb, long result)
{
	struct one_read *read = container_of(iocb, struct one_read, iocb);

	if (result != read->size)
		fail(read->all, result);
	finish_one(read->all);
}

static void submit(struct all_reads *all, struct one_read *read,
		   const struct grafite_blocks *request, u8 __user *buffer)
{
	struct iov_iter iter;
	ssize_t result;

	init_sync_kiocb(&read->iocb, all->job.file);
	read->iocb.ki_flags = IOCB_DIRECT;
	read->iocb.ki_pos = request->offset;
	read->iocb.ki_complete = read_ended;
	read->all = all;
	read->size = request->length;
	iov_iter_ubuf(&iter, READ, buffer, request->length);

	atomic_inc(&all->pending);
	result = vfs_iocb_iter_read(all->job.file, &read->iocb, &iter);
	if (result != -EIOCBQUEUED)
		read_ended(&read->iocb, result);
}

static int read_all(struct file *file, const struct grafite_blocks *requests, u32 count,
		    u8 __user *buffer)
{
	struct all_reads *all = gf_job_create(file, struct_size(all, reads, count));
	struct blk_plug plug;
	int ret;

	if (!all)
		return -ENOMEM;
	atomic_set(&all->pending, 1);

	blk_start_plug(&plug);
	for (u32 i = 0; i < count && !READ_ONCE(all->job.error); i++) {
		/* A direct read would write these pages itself, in a wait that cannot be killed. */
		int err = gf_writeback(file, requests[i].offset, requests[i].length);

		if (!err && gf_interrupted())
			err = -EINTR;
		if (err)
			fail(all, err);
		else
			submit(all, &all->reads[i], &requests[i], buffer);
		buffer += requests[i].length;
	}
	blk_finish_plug(&plug);

	finish_one(all);
	ret = gf_job_wait(&all->job);
	gf_job_put(&all->job);
	return ret;
}

static bool is_writable(u8 __user *buffer, size_t size)
{
	for (size_t done = 0; done < size && !gf_interrupted(); done += SZ_1M)
		if (fault_in_safe_writeable(buffer + done, min_t(size_t, size - done, SZ_1M)))
			return false;
	return true;
}

int gf_direct_read(struct file *file, const struct grafite_blocks *requests, u32 count,
		   u8 __user *buffer, size_t size)
{
	int err;

	if (!access_ok(buffer, size))
		return -EFAULT;
	err = read_all(file, requests, count, buffer);
	/* Direct I/O reports a buffer that ends early as a short read or an I/O error. */
	if (err == -EIO && !is_writable(buffer, size))
		return -EFAULT;
	return err;
}

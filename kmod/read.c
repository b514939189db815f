// SPDX-License-Identifier: GPL-2.0
/* READ: searches, reads the spans with direct I/O on the bound file, and checks again. */
#include <linux/file.h>
#include <linux/module.h>
#include <linux/pagemap.h>
#include <linux/sizes.h>
#include <linux/uio.h>
#include <linux/workqueue.h>

#include "control.h"
#include "trace.h"
#include "user.h"

struct span_read {
	struct kiocb iocb;
	struct read_request *request;
	size_t size;
};

/*
 * A killed caller leaves before its reads end, so whoever finishes last frees this.
 * Until then it holds the file and the module.
 */
struct read_request {
	struct kref ref; /* the caller, and the reads together */
	atomic_t pending;
	int error;
	struct completion done;
	struct file *file;
	struct work_struct free;
	struct span_read reads[];
};

struct span_list {
	struct grafite_span *spans;
	u32 count;
	u32 room;
};

/* Unloading waits for this queue, so its work may drop the module's last reference. */
static struct workqueue_struct *free_queue;

int __init gf_read_init(void)
{
	free_queue = alloc_workqueue("kgrafited", WQ_UNBOUND, 0);
	return free_queue ? 0 : -ENOMEM;
}

void gf_read_exit(void)
{
	destroy_workqueue(free_queue);
}

static void free_request(struct kref *ref)
{
	struct read_request *request = container_of(ref, struct read_request, ref);

	fput(request->file);
	gf_free(request);
	module_put(THIS_MODULE);
}

static void free_work(struct work_struct *work)
{
	free_request(&container_of(work, struct read_request, free)->ref);
}

static void free_request_later(struct kref *ref)
{
	queue_work(free_queue, &container_of(ref, struct read_request, ref)->free);
}

/* Runs in any context. */
static void finish_one(struct read_request *request)
{
	if (!atomic_dec_and_test(&request->pending))
		return;
	complete(&request->done);
	kref_put(&request->ref, free_request_later);
}

/* The block layer's errnos, such as ENODATA for a bad sector, mean other things here. */
static int error_of(long result)
{
	return result == -EFAULT || result == -ENOMEM || result == -EINTR ? result : -EIO;
}

static void read_ended(struct kiocb *iocb, long result)
{
	struct span_read *read = container_of(iocb, struct span_read, iocb);

	if (result != read->size)
		cmpxchg(&read->request->error, 0, error_of(result));
	finish_one(read->request);
}

static void submit(struct read_request *request, struct span_read *read, u64 offset,
		   void __user *buffer, size_t size)
{
	struct iov_iter iter;
	ssize_t result;

	init_sync_kiocb(&read->iocb, request->file);
	read->iocb.ki_flags = IOCB_DIRECT;
	read->iocb.ki_pos = offset;
	read->iocb.ki_complete = read_ended;
	read->request = request;
	read->size = size;
	iov_iter_ubuf(&iter, READ, buffer, size);

	atomic_inc(&request->pending);
	result = vfs_iocb_iter_read(request->file, &read->iocb, &iter);
	if (result != -EIOCBQUEUED)
		read_ended(&read->iocb, result);
}

static u64 whole_blocks(const struct grafite_span *span, u32 block_size)
{
	return round_up(span->offset + span->length, block_size) -
	       round_down(span->offset, block_size);
}

static int read_spans(struct file *file, const struct span_list *list, u8 __user *buffer,
		      u32 block_size)
{
	struct read_request *request = gf_alloc(struct_size(request, reads, list->count));
	struct blk_plug plug;
	int err;

	if (!request)
		return -ENOMEM;
	kref_init(&request->ref);
	kref_get(&request->ref);
	atomic_set(&request->pending, 1);
	request->error = 0;
	init_completion(&request->done);
	request->file = get_file(file);
	INIT_WORK(&request->free, free_work);
	__module_get(THIS_MODULE);

	blk_start_plug(&plug);
	for (u32 i = 0; i < list->count && !READ_ONCE(request->error); i++) {
		const struct grafite_span *span = &list->spans[i];

		if (gf_interrupted())
			cmpxchg(&request->error, 0, -EINTR);
		else if (!span->flags)
			submit(request, &request->reads[i], round_down(span->offset, block_size),
			       buffer + round_down(span->buffer_offset, block_size),
			       whole_blocks(span, block_size));
	}
	blk_finish_plug(&plug);
	finish_one(request);

	/* A caller that lived on could not tell when its buffer is its own again. */
	err = wait_for_completion_killable(&request->done) ? -EINTR : request->error;
	kref_put(&request->ref, free_request);
	return err;
}

static int append(struct span_list *list, const struct grafite_span *spans, u32 count)
{
	if (list->count + count > GRAFITE_MAX_READ_SPANS)
		return -E2BIG;
	if (list->count + count > list->room) {
		u32 room = roundup_pow_of_two(list->count + count);
		struct grafite_span *grown = gf_alloc(room * sizeof(*spans));

		if (!grown)
			return -ENOMEM;
		if (list->count)
			memcpy(grown, list->spans, list->count * sizeof(*spans));
		gf_free(list->spans);
		list->spans = grown;
		list->room = room;
	}
	memcpy(list->spans + list->count, spans, count * sizeof(*spans));
	list->count += count;
	return 0;
}

static int collect(struct gf_catalog *catalog, struct gf_search *search,
		   const struct grafite_range *range, struct span_list *list)
{
	memcpy(&search->ranges[0], range, sizeof(*range));
	if (gf_key_less(search->ranges[0].hi, search->ranges[0].lo))
		return -EINVAL;
	search->cursor = (struct grafite_cursor){};
	search->work = U32_MAX;
	search->first_range = 0;
	search->nr_ranges = 1;

	while (!search->cursor.done) {
		int ret = gf_search_step(catalog, search, GF_BATCH);

		if (ret > 0)
			ret = append(list, search->spans, ret);
		if (ret)
			return ret;
		if (gf_interrupted())
			return -EINTR;
	}
	return 0;
}

/* Gives each span its place in the buffer, and tells the caller what that takes. */
static int lay_out(struct span_list *list, u32 block_size, struct grafite_ioc_read *args)
{
	u64 used = 0;

	for (u32 i = 0; i < list->count; i++) {
		struct grafite_span *span = &list->spans[i];

		if (span->flags)
			continue;
		span->buffer_offset = used + (span->offset & (block_size - 1));
		used += whole_blocks(span, block_size);
		if (used > GRAFITE_MAX_READ_SIZE)
			return -E2BIG;
	}
	args->nr_spans = list->count;
	args->buffer_used = used;
	return list->count > args->max_spans || used > args->buffer_size ? -EMSGSIZE : 0;
}

static bool is_writable(u8 __user *buffer, size_t size)
{
	for (size_t done = 0; done < size && !gf_interrupted(); done += SZ_1M)
		if (fault_in_safe_writeable(buffer + done, min_t(size_t, size - done, SZ_1M)))
			return false;
	return true;
}

static int read_checked(struct gf_handle *handle, const struct gf_search *search,
			struct span_list *list, const struct grafite_ioc_read *args, u32 block_size)
{
	u8 __user *buffer = gf_user_pointer(args->buffer);
	int err;

	if (!access_ok(buffer, args->buffer_used))
		return -EFAULT;
	err = read_spans(handle->file, list, buffer, block_size);
	/* Direct I/O reports a buffer that ends early as a short read or an I/O error. */
	if (err == -EIO && !is_writable(buffer, args->buffer_used))
		return -EFAULT;
	if (!err)
		this_cpu_add(handle->catalog->counters->bytes_read, args->buffer_used);
	if (err == -EINTR)
		return err;
	/* An ended catalog or a dropped extent says more than the I/O error it may cause. */
	return gf_search_recheck(handle->catalog, search, list->spans, list->count) ?: err;
}

int gf_ioctl_read(struct gf_handle *handle, struct grafite_ioc_read *args)
{
	const u32 block_size = bdev_logical_block_size(gf_file_bdev(handle->file));
	struct span_list list = {};
	struct gf_search *search;
	int err;

	args->nr_spans = 0;
	args->buffer_used = 0;
	if (!IS_ALIGNED(args->buffer, block_size))
		return -EINVAL;
	err = gf_user_check_stride(args->span_stride, sizeof(*list.spans));
	if (err)
		return err;
	search = gf_query_begin(handle, &args->scope);
	if (IS_ERR(search))
		return PTR_ERR(search);

	err = collect(handle->catalog, search, &args->range, &list) ?:
		      lay_out(&list, block_size, args);
	if (!err && args->buffer_used)
		err = read_checked(handle, search, &list, args, block_size);
	if (!err)
		err = gf_user_write(args->spans, args->span_stride, list.spans, sizeof(*list.spans),
				    list.count);
	if (!err)
		args->scope.version = search->scope.version;
	trace_grafite_read(handle->catalog->dev, args->scope.keyspace, args->nr_spans,
			   args->buffer_used, err);
	gf_free(list.spans);
	gf_query_end(handle, search);
	return err;
}

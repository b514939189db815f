// SPDX-License-Identifier: GPL-2.0
#include <linux/file.h>
#include <linux/module.h>

#include "core/basics/env.h"
#include "job.h"

struct workqueue_struct *gf_job_queue;

int __init gf_job_init(void)
{
	gf_job_queue = alloc_workqueue("kgrafited", WQ_UNBOUND, 0);
	if (!gf_job_queue)
		return -ENOMEM;
	return 0;
}

void gf_job_exit(void)
{
	destroy_workqueue(gf_job_queue);
}

/* A caller still has its handle, and unloading waits for the queue, so the code stays. */
static void free_now(struct kref *ref)
{
	struct gf_job *job = container_of(ref, struct gf_job, ref);

	fput(job->file);
	gf_free(job);
	module_put(THIS_MODULE);
}

static void free_work(struct work_struct *work)
{
	free_now(&container_of(work, struct gf_job, free)->ref);
}

static void free_later(struct kref *ref)
{
	queue_work(gf_job_queue, &container_of(ref, struct gf_job, ref)->free);
}

void *gf_job_create(struct file *file, size_t size)
{
	struct gf_job *job = gf_alloc(size);

	if (!job)
		return NULL;
	kref_init(&job->ref);
	kref_get(&job->ref);
	job->file = get_file(file);
	job->error = 0;
	init_completion(&job->done);
	INIT_WORK(&job->free, free_work);
	__module_get(THIS_MODULE);
	return job;
}

void gf_job_finish(struct gf_job *job)
{
	complete(&job->done);
	kref_put(&job->ref, free_later);
}

int gf_job_wait(struct gf_job *job)
{
	if (wait_for_completion_killable(&job->done))
		return -EINTR;
	return job->error;
}

void gf_job_put(struct gf_job *job)
{
	kref_put(&job->ref, free_now);
}

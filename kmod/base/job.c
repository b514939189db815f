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
static void free_job(struct gf_job *job)
{
	fput(job->file);
	gf_free(job);
	module_put(THIS_MODULE);
}

static void free_work(struct work_struct *work)
{
	free_job(container_of(work, struct gf_job, free));
}

void *gf_job_create(struct file *file, size_t size)
{
	struct gf_job *job = gf_alloc(size);

	if (!job)
		return NULL;
	refcount_set(&job->users, 2);
	job->file = get_file(file);
	job->error = 0;
	init_completion(&job->done);
	INIT_WORK(&job->free, free_work);
	__module_get(THIS_MODULE);
	return job;
}

/*
 * It lets go before it wakes the caller, so a caller that has waited is always last. Otherwise the
 * device could still be open for a moment after the program has closed it.
 */
void gf_job_finish(struct gf_job *job)
{
	if (refcount_dec_and_test(&job->users))
		queue_work(gf_job_queue, &job->free);
	else
		complete_all(&job->done);
}

int gf_job_wait(struct gf_job *job)
{
	if (wait_for_completion_killable(&job->done))
		return -EINTR;
	return job->error;
}

void gf_job_put(struct gf_job *job)
{
	if (!refcount_dec_and_test(&job->users))
		return;
	/* A killed caller can get here just before it is woken. */
	wait_for_completion(&job->done);
	free_job(job);
}

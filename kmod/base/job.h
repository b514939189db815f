/* SPDX-License-Identifier: GPL-2.0 */
/*
 * I/O that a call waits for killably. A killed caller leaves before the I/O ends, so
 * whichever of the two is last frees the job. Until then it holds the file and the module.
 */
#ifndef GF_JOB_H
#define GF_JOB_H

#include <linux/completion.h>
#include <linux/fs.h>
#include <linux/refcount.h>
#include <linux/workqueue.h>

/**
 * struct gf_job - the start of a larger struct, which describes the I/O
 * @users: the caller, and the I/O
 * @file: what the I/O is on
 * @error: its outcome, which is set before gf_job_finish()
 * @done: it has ended
 * @free: frees the job, if the caller has left
 */
struct gf_job {
	refcount_t users;
	struct file *file;
	int error;
	struct completion done;
	struct work_struct free;
};

/* For work that a job hands off. Unloading the module waits for it. */
extern struct workqueue_struct *gf_job_queue;

int gf_job_init(void);
void gf_job_exit(void);

/*
 * Allocates a struct of @size bytes that starts with a job, and sets up only the job. May sleep,
 * and may return NULL. gf_job_finish() and gf_job_put() must each follow once.
 */
void *gf_job_create(struct file *file, size_t size);

/* Says that the I/O has ended, and lets go of the job. Any context may call it. */
void gf_job_finish(struct gf_job *job);

/*
 * Returns the job's error, or -EINTR. Only a fatal signal ends the wait, since a caller that lived
 * on could not tell when its buffers are its own again.
 */
int gf_job_wait(struct gf_job *job);

/* Lets go of the job on the caller's side. May sleep. */
void gf_job_put(struct gf_job *job);

/* For the I/O's side: whether the caller has left. */
static inline bool gf_job_is_abandoned(const struct gf_job *job)
{
	return refcount_read(&job->users) == 1;
}

#endif

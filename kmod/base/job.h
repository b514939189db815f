/* SPDX-License-Identifier: GPL-2.0 */
/*
 * I/O that a call waits for killably. A killed caller leaves before the I/O ends, so
 * whichever of the two is last frees the job. Until then it holds the file and the module.
 */
#ifndef GF_JOB_H
#define GF_JOB_H

#include <linux/completion.h>
#include <linux/fs.h>
#include <linux/kref.h>
#include <linux/workqueue.h>

/**
 * struct gf_job - the start of a larger struct, which describes the I/O
 * @ref: the caller, and the I/O
 * @file: what the I/O is on
 * @error: its outcome, which is set before gf_job_finish()
 * @done: it has ended
 * @free: frees the job, if the I/O ends last
 */
struct gf_job {
	struct kref ref;
	struct file *file;
	int error;
	struct completion done;
	struct work_struct free;
};

/* For work that a job hands off. Unloading the module waits for it. */
extern struct workqueue_struct *gf_job_queue;

/**
 * gf_job_init() - make the queue, as the module loads
 *
 * Return: 0 or -ENOMEM.
 */
int gf_job_init(void);

/**
 * gf_job_exit() - undo gf_job_init()
 */
void gf_job_exit(void);

/**
 * gf_job_create() - begin a job
 * @file: what its I/O is on
 * @size: of the struct that it starts
 *
 * gf_job_finish() and gf_job_put() must each follow once.
 *
 * Context: may sleep.
 * Return: that struct, with only the job set up, or NULL.
 */
void *gf_job_create(struct file *file, size_t size);

/**
 * gf_job_finish() - say that the I/O has ended, and let go of the job
 * @job: the job
 *
 * Context: any.
 */
void gf_job_finish(struct gf_job *job);

/**
 * gf_job_wait() - wait for the I/O
 * @job: the job
 *
 * Only a fatal signal ends the wait. A caller that lived on could not tell when its
 * buffers are its own again.
 *
 * Return: the job's error, or -EINTR.
 */
int gf_job_wait(struct gf_job *job);

/**
 * gf_job_put() - let go of a job, as its caller
 * @job: the job
 *
 * Context: may sleep.
 */
void gf_job_put(struct gf_job *job);

/* For the I/O's side: whether the caller has left. */
static inline bool gf_job_is_abandoned(const struct gf_job *job)
{
	return kref_read(&job->ref) == 1;
}

#endif

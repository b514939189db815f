/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Writing records. None of them counts until the headers have the new log, so a failure
 * here changes nothing. Only the journal's worker calls these.
 */
#ifndef GF_WRITE_H
#define GF_WRITE_H

#include "catalog/commit.h"
#include "header.h"

/**
 * gf_log_append() - add a commit and some marks to a log
 * @log: the log. Success moves its end.
 * @area: where it is
 * @commit: a commit whose staged extents are guarded unless they are stale, or NULL
 * @marks: live extents that have turned stale, by their wait_link
 *
 * Return: 0, -EIO, or -ENOSPC if the half is full.
 */
int gf_log_append(struct gf_log *log, struct gf_area *area, const struct gf_commit *commit,
		  const struct list_head *marks);

/**
 * gf_log_switch() - write a whole namespace as a new log, in the other half
 * @log: the old log. Success makes it the new one.
 * @area: where it is
 * @namespace: the namespace, with its marks as they are now
 * @commit: as above. The new log has the state after it.
 *
 * Return: 0, -EIO or -ENOSPC.
 */
int gf_log_switch(struct gf_log *log, struct gf_area *area, struct gf_namespace *namespace,
		  const struct gf_commit *commit);

/**
 * gf_log_growth() - what a commit adds to the bytes that gf_log_switch() would write
 * @commit: the commit
 *
 * Return: that number, which may be negative.
 */
s64 gf_log_growth(const struct gf_commit *commit);

#endif

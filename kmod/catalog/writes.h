/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The writes that are under way on a device, so that STAGE can wait for those that
 * began before it. Each CPU has a list of its own, so writers share no lock.
 */
#ifndef GF_WRITES_H
#define GF_WRITES_H

#include <linux/list.h>
#include <linux/percpu.h>
#include <linux/spinlock.h>
#include <linux/wait.h>

struct gf_write_list {
	spinlock_t lock; /* for the list and each write's awaited; taken in interrupts */
	struct list_head writes;
};

struct gf_writes {
	struct gf_write_list __percpu *lists;
	wait_queue_head_t ended;
};

/**
 * struct gf_write - a write, discard, write-zeroes or secure erase
 * @first: its first sector
 * @last: its last sector
 * @polled: it ends only when its owner polls for it
 * @awaited: its end must wake the waiters
 * @list: the list that it is in
 * @link: its place there
 *
 * The caller sets the first three.
 */
struct gf_write {
	sector_t first;
	sector_t last;
	bool polled;
	bool awaited;
	struct gf_write_list *list;
	struct list_head link;
};

/* Returns 0 or -ENOMEM, and gf_writes_destroy() must follow either way. */
int gf_writes_init(struct gf_writes *writes);
void gf_writes_destroy(struct gf_writes *writes);

/*
 * Notes a write before it goes down. If gf_writes_wait() does not see this write, then what its
 * caller did before that call is visible after this one. This and the next work in any context.
 */
void gf_writes_begin(struct gf_writes *writes, struct gf_write *write);

void gf_writes_end(struct gf_writes *writes, struct gf_write *write);

/**
 * gf_writes_wait() - wait until no write to some sectors is under way
 * @writes: the lists
 * @first: the first sector
 * @last: the last sector
 * @give_up: ends the wait if it turns true. Each write that begins during the wait must
 *	set it, or a stream of them could keep the caller for ever.
 *
 * Context: may sleep.
 * Return: 0, -EINTR, or -EBUSY if a polled write is not reaped within a second. It may
 * be the caller's own, and then it never would be.
 */
int gf_writes_wait(struct gf_writes *writes, sector_t first, sector_t last, const bool *give_up);

#endif

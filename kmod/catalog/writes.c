// SPDX-License-Identifier: GPL-2.0
#include <linux/gfp.h>
#include <linux/sched/signal.h>

#include "writes.h"

#define POLLED_PATIENCE HZ

int gf_writes_init(struct gf_writes *writes)
{
	int cpu;

	init_waitqueue_head(&writes->ended);
	writes->lists = alloc_percpu_gfp(struct gf_write_list, GFP_KERNEL_ACCOUNT | __GFP_NOWARN);
	if (!writes->lists)
		return -ENOMEM;
	for_each_possible_cpu(cpu) {
		struct gf_write_list *list = per_cpu_ptr(writes->lists, cpu);

		spin_lock_init(&list->lock);
		INIT_LIST_HEAD(&list->writes);
	}
	return 0;
}

void gf_writes_destroy(struct gf_writes *writes)
{
	free_percpu(writes->lists);
}

void gf_writes_begin(struct gf_writes *writes, struct gf_write *write)
{
	/* Any list will do, so the task may move to another CPU. */
	struct gf_write_list *list = raw_cpu_ptr(writes->lists);
	unsigned long flags;

	write->list = list;
	write->awaited = false;
	spin_lock_irqsave(&list->lock, flags);
	list_add_tail(&write->link, &list->writes);
	spin_unlock_irqrestore(&list->lock, flags);
}

void gf_writes_end(struct gf_writes *writes, struct gf_write *write)
{
	unsigned long flags;

	spin_lock_irqsave(&write->list->lock, flags);
	list_del(&write->link);
	spin_unlock_irqrestore(&write->list->lock, flags);
	if (write->awaited)
		wake_up_all(&writes->ended);
}

/* Looks for a write to the sectors, polled or not as asked, and has its end wake the waiters. */
static bool await_one(struct gf_writes *writes, sector_t first, sector_t last, bool polled)
{
	bool found = false;
	int cpu;

	for_each_possible_cpu(cpu) {
		struct gf_write_list *list = per_cpu_ptr(writes->lists, cpu);
		struct gf_write *write;

		spin_lock_irq(&list->lock);
		list_for_each_entry(write, &list->writes, link) {
			found = write->first <= last && write->last >= first &&
				write->polled == polled;
			if (found) {
				write->awaited = true;
				break;
			}
		}
		spin_unlock_irq(&list->lock);
		if (found)
			break;
	}
	return found;
}

int gf_writes_wait(struct gf_writes *writes, sector_t first, sector_t last, const bool *give_up)
{
	long left;

	if (wait_event_killable(writes->ended,
				READ_ONCE(*give_up) || !await_one(writes, first, last, false)))
		return -EINTR;

	left = wait_event_killable_timeout(
		writes->ended, READ_ONCE(*give_up) || !await_one(writes, first, last, true),
		POLLED_PATIENCE);
	if (left < 0)
		return -EINTR;
	if (!left)
		return -EBUSY;
	return 0;
}

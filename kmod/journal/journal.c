// SPDX-License-Identifier: GPL-2.0
#include <linux/device-mapper.h>
#include <linux/random.h>
#include <linux/sched/mm.h>
#include <linux/vmalloc.h>

#include "catalog/ids.h"
#include "base/job.h"
#include "journal.h"
#include "replay.h"
#include "write.h"

#define DM_MSG_PREFIX "grafite"

/* The live catalog leaves this part of a half free, so that switches stay rare. */
#define SPARE_PART 8

/**
 * struct gf_journal - a journal
 * @catalog: its owner
 * @queue: the worker
 * @replay: its first work
 * @serve: the work that records marks, and lets writes go
 * @settle: the work that records the marks of callers that were killed
 * @suspended: commits wait
 * @resumed: for that
 * @unsure: see gf_journal_is_unsure()
 * @lock: for the next two
 * @bios: the writes that wait
 * @report: the worker's last word on the log, in the fields of that name
 * @backing: the device of the data
 * @area: this and all the rest belong to the worker
 * @headers: those of the area
 * @log: the last one that was made durable
 * @live: the bytes that a switch would write
 * @marks: extents whose marks it has taken from the watch, and not recorded yet
 * @read_only: it must not write
 * @detached: the area is not known to be this data's, so it must not write either
 * @must_switch: the log has more than the replay could use
 * @failing: the last attempt to write failed
 */
struct gf_journal {
	struct gf_catalog *catalog;
	struct workqueue_struct *queue;
	struct work_struct replay;
	struct work_struct serve;
	struct work_struct settle;
	bool suspended;
	wait_queue_head_t resumed;
	bool unsure;

	spinlock_t lock; /* see above */
	struct bio_list bios;
	struct {
		u64 log_used;
		u64 log_live;
		u64 history;
		enum grafite_log_state log_state;
	} report;

	struct block_device *backing;
	struct gf_area area;
	struct gf_headers headers;
	struct gf_log log;
	u64 live;
	struct list_head marks;
	bool read_only;
	bool detached;
	bool must_switch;
	bool failing;
};

static struct gf_watch *watch_of(const struct gf_journal *journal)
{
	return &journal->catalog->pool.watch;
}

static u64 max_live(const struct gf_journal *journal)
{
	const u64 half = gf_area_half(&journal->area);

	return half - half / SPARE_PART;
}

/* Shows the worker's state to other tasks. */
static void publish(struct gf_journal *journal)
{
	WRITE_ONCE(journal->unsure,
		   journal->detached || journal->must_switch || journal->headers.differ);

	spin_lock_irq(&journal->lock);
	journal->report.log_used = journal->log.end - journal->log.start;
	journal->report.log_live = journal->live;
	journal->report.history = journal->log.history;
	if (journal->detached)
		journal->report.log_state = GRAFITE_LOG_DETACHED;
	else if (journal->failing)
		journal->report.log_state = GRAFITE_LOG_FAILING;
	else
		journal->report.log_state = GRAFITE_LOG_OK;
	spin_unlock_irq(&journal->lock);
}

static int write_headers(struct gf_journal *journal, const struct gf_log *log)
{
	return gf_headers_write(&journal->headers, &journal->area,
				gf_catalog_device_size(journal->catalog), log);
}

/* Makes @log, whose records are written, the one that counts. */
static int adopt_log(struct gf_journal *journal, const struct gf_log *log)
{
	struct gf_area *area = &journal->area;
	int err = gf_label_write(&journal->headers, area, journal->backing, log);

	/*
	 * No filter may outlast a crash that its data does not. The headers flush their own device.
	 */
	if (!err && area->bdev != journal->backing && blkdev_issue_flush(journal->backing))
		err = -EIO;
	if (!err)
		err = write_headers(journal, log);
	if (err)
		return err;
	gf_label_confirm(&journal->headers, area, journal->backing, log);
	journal->log = *log;
	journal->must_switch = false;
	return 0;
}

static int write_log(struct gf_journal *journal, const struct gf_commit *commit)
{
	struct gf_namespace *namespace = &journal->catalog->namespace;
	struct gf_log log = journal->log;
	int err = -ENOSPC;

	log.incomplete = namespace->incomplete && !(commit && commit->change->complete);
	if (!journal->must_switch)
		err = gf_log_append(&log, &journal->area, commit, &journal->marks);
	if (err == -ENOSPC)
		err = gf_log_switch(&log, &journal->area, namespace, commit);
	if (err)
		return err;
	/* By a random step, so that two copies of a disk that go their own ways do not agree. */
	log.generation += 1 + get_random_u16();
	if (commit)
		log.history += commit->change->tag ?: get_random_u64();
	return adopt_log(journal, &log);
}

/* Makes the area agree with the catalog as it will be after @commit, which may be NULL. */
static int write_out(struct gf_journal *journal, const struct gf_commit *commit)
{
	struct gf_extent *extent, *next;
	int err = 0;

	if (journal->read_only)
		return -EROFS;
	if (journal->detached)
		return -EIO;

	/* One of them may point to the very blocks that are written next. */
	if (journal->headers.differ)
		err = write_headers(journal, &journal->log);
	if (!err && (commit || journal->must_switch || !list_empty(&journal->marks)))
		err = write_log(journal, commit);
	if (err && !journal->failing)
		DMERR_LIMIT("%pg: cannot write to the metadata area", journal->area.bdev);
	journal->failing = err;
	publish(journal);
	if (err)
		return err;

	list_for_each_entry_safe(extent, next, &journal->marks, wait_link) {
		gf_watch_unguard(watch_of(journal), extent);
		cond_resched();
	}
	return 0;
}

static int record_marks(struct gf_journal *journal)
{
	gf_watch_take_unrecorded(watch_of(journal), &journal->marks);
	return write_out(journal, NULL);
}

/* With no mark it writes nothing, so that damage stays unrecorded until a write needs that. */
static void settle_marks(struct work_struct *work)
{
	struct gf_journal *journal = container_of(work, struct gf_journal, settle);
	const unsigned int noio = memalloc_noio_save();

	gf_watch_take_unrecorded(watch_of(journal), &journal->marks);
	if (!list_empty(&journal->marks))
		write_out(journal, NULL);
	memalloc_noio_restore(noio);
}

static void serve_writes(struct work_struct *work)
{
	struct gf_journal *journal = container_of(work, struct gf_journal, serve);
	const unsigned int noio = memalloc_noio_save();
	struct bio_list bios;
	struct bio *bio;
	int err;

	/* In this order, since a write leaves its marks before it joins the list. */
	spin_lock_irq(&journal->lock);
	bios = journal->bios;
	bio_list_init(&journal->bios);
	spin_unlock_irq(&journal->lock);

	err = record_marks(journal);
	while ((bio = bio_list_pop(&bios))) {
		if (err)
			bio_io_error(bio);
		else
			submit_bio_noacct(bio);
	}
	memalloc_noio_restore(noio);
}

bool gf_journal_is_unsure(const struct gf_journal *journal)
{
	return READ_ONCE(journal->unsure);
}

void gf_journal_hold_back(struct gf_journal *journal, struct bio *bio)
{
	const bool may_wait = !(bio->bi_opf & REQ_NOWAIT);
	unsigned long flags;

	if (may_wait) {
		bio->bi_opf &= ~REQ_POLLED;
		spin_lock_irqsave(&journal->lock, flags);
		bio_list_add(&journal->bios, bio);
		spin_unlock_irqrestore(&journal->lock, flags);
	}
	queue_work(journal->queue, &journal->serve);
	if (!may_wait)
		bio_wouldblock_error(bio);
}

static int guard_and_write(struct gf_journal *journal, const struct gf_commit *commit)
{
	struct gf_extent *extent;

	gf_ids_for_each(extent, commit->staged) {
		if (!gf_watch_guard(watch_of(journal), extent) && !extent->expect_stale) {
			commit->change->culprit = extent->id;
			return -EBUSY;
		}
		cond_resched();
	}
	return write_out(journal, commit);
}

static int record_commit(const struct gf_commit *commit, void *context)
{
	struct gf_journal *journal = context;
	const s64 growth = gf_log_growth(commit);
	struct gf_extent *extent;
	int err;

	/* A mark needs no room of its own: a switch records it, and always fits. */
	if (growth > 0 && journal->live + growth > max_live(journal))
		return -ENOSPC;
	err = guard_and_write(journal, commit);
	if (!err) {
		journal->live += growth;
		publish(journal);
		return 0;
	}
	gf_ids_for_each(extent, commit->staged) {
		gf_watch_unguard(watch_of(journal), extent);
		cond_resched();
	}
	return err;
}

struct commit_job {
	struct gf_job job;
	struct work_struct work;
	struct gf_journal *journal;
	struct gf_staged *staged;
	struct gf_change change;
	u64 drops[];
};

static void make_commit(struct work_struct *work)
{
	struct commit_job *commit = container_of(work, struct commit_job, work);
	struct gf_journal *journal = commit->journal;
	const unsigned int noio = memalloc_noio_save();

	/* A mark shows already, so it is recorded even if nobody waits for that. */
	if (READ_ONCE(journal->suspended) || (commit->staged && gf_job_is_abandoned(&commit->job)))
		commit->job.error = -ERESTART;
	else if (gf_pool_has_ended(&journal->catalog->pool))
		commit->job.error = -ESTALE;
	else if (!commit->staged)
		commit->job.error = record_marks(journal);
	else
		commit->job.error = gf_commit(&journal->catalog->namespace, commit->staged,
					      &commit->change);
	memalloc_noio_restore(noio);
	gf_job_finish(&commit->job);
}

/* Returns -ERESTART if the device was suspended first. */
static int try_commit(struct gf_journal *journal, struct file *file, struct gf_staged *staged,
		      struct gf_change *change)
{
	struct commit_job *commit;
	int err;

	commit = gf_job_create(file, struct_size(commit, drops, change->nr_drops));
	if (!commit)
		return -ENOMEM;
	if (change->nr_drops)
		memcpy(commit->drops, change->drops,
		       flex_array_size(commit, drops, change->nr_drops));
	commit->journal = journal;
	commit->staged = staged;
	commit->change = *change;
	commit->change.drops = commit->drops;
	commit->change.record = record_commit;
	commit->change.context = journal;
	INIT_WORK(&commit->work, make_commit);
	queue_work(journal->queue, &commit->work);

	err = gf_job_wait(&commit->job);
	if (err != -EINTR) {
		change->version = commit->change.version;
		change->culprit = commit->change.culprit;
	}
	gf_job_put(&commit->job);
	return err;
}

int gf_journal_commit(struct gf_journal *journal, struct file *file, struct gf_staged *staged,
		      struct gf_change *change)
{
	int err;

	do {
		if (wait_event_killable(journal->resumed, !READ_ONCE(journal->suspended)))
			return -EINTR;
		err = try_commit(journal, file, staged, change);
	} while (err == -ERESTART);
	return err;
}

int gf_journal_record_marks(struct gf_journal *journal, struct file *file)
{
	struct gf_change none = {};

	return gf_journal_commit(journal, file, NULL, &none);
}

void gf_journal_suspend(struct gf_journal *journal)
{
	WRITE_ONCE(journal->suspended, true);
	queue_work(journal->queue, &journal->settle);
	flush_workqueue(journal->queue);
}

void gf_journal_resume(struct gf_journal *journal)
{
	WRITE_ONCE(journal->suspended, false);
	if (!gf_pool_has_ended(&journal->catalog->pool))
		queue_work(journal->queue, &journal->settle);
	wake_up_all(&journal->resumed);
}

static void read_area(struct gf_journal *journal)
{
	struct gf_catalog *catalog = journal->catalog;
	const struct gf_data_place data = {
		.bdev = journal->backing,
		.offset = catalog->settings.start << SECTOR_SHIFT,
		.size = catalog->settings.sectors << SECTOR_SHIFT,
	};
	const int err = gf_headers_read(&journal->headers, &journal->area, &data, &journal->log);

	if (err == -EMEDIUMTYPE) {
		DMERR("%pg: the metadata area is not that of this data, so writes will fail",
		      journal->area.bdev);
		journal->detached = true;
		return;
	}
	/* Damage is recorded only when a write needs that, since a second open may do better. */
	if (err) {
		journal->log.incomplete = true;
		journal->must_switch = true;
	} else if (!write_out(journal, NULL) && journal->headers.labels_lag) {
		adopt_log(journal, &journal->log);
	}
	if (!gf_replay(&catalog->namespace, &journal->area, &journal->log, &data, &journal->live))
		journal->must_switch = true;
	if (journal->must_switch)
		DMERR("%pg: the log is damaged, is not of the data's moment, or does not fit in memory",
		      journal->area.bdev);
}

static void replay(struct work_struct *work)
{
	struct gf_journal *journal = container_of(work, struct gf_journal, replay);
	const unsigned int noio = memalloc_noio_save();

	read_area(journal);
	publish(journal);
	memalloc_noio_restore(noio);
}

void gf_journal_replay(struct gf_journal *journal)
{
	queue_work(journal->queue, &journal->replay);
	flush_work(&journal->replay);
}

static void free_journal(struct gf_journal *journal)
{
	if (journal->queue)
		destroy_workqueue(journal->queue);
	vfree(journal->area.buffer);
	kfree(journal);
}

int gf_journal_attach(struct gf_catalog *catalog, struct block_device *backing,
		      struct block_device *metadata)
{
	struct gf_journal *journal = kzalloc(sizeof(*journal), GFP_KERNEL | __GFP_NOWARN);

	if (!journal)
		return -ENOMEM;
	catalog->journal = journal;
	catalog->free_journal = free_journal;

	journal->catalog = catalog;
	INIT_WORK(&journal->replay, replay);
	INIT_WORK(&journal->serve, serve_writes);
	INIT_WORK(&journal->settle, settle_marks);
	journal->suspended = true;
	init_waitqueue_head(&journal->resumed);
	spin_lock_init(&journal->lock);
	INIT_LIST_HEAD(&journal->marks);
	journal->backing = backing;
	journal->read_only = catalog->settings.read_only;
	journal->area.bdev = metadata;
	journal->area.offset = catalog->settings.metadata.start << SECTOR_SHIFT;
	journal->area.size = catalog->settings.metadata.sectors << SECTOR_SHIFT;
	publish(journal);

	journal->area.buffer = __vmalloc(GF_AREA_BUFFER, GFP_KERNEL | __GFP_NOWARN);
	journal->queue = alloc_ordered_workqueue("kgrafite-log", WQ_MEM_RECLAIM);
	if (!journal->area.buffer || !journal->queue)
		return -ENOMEM;
	return 0;
}

void gf_journal_info(struct gf_journal *journal, struct grafite_info *info)
{
	if (!journal)
		return;
	info->log_size = gf_area_half(&journal->area);
	info->max_log_live = max_live(journal);
	info->disk_id = get_unaligned_le64(journal->headers.label.uuid);
	info->formatted_size = le64_to_cpu(journal->headers.label.data_size);
	spin_lock_irq(&journal->lock);
	info->log_used = journal->report.log_used;
	info->log_live = journal->report.log_live;
	info->log_state = journal->report.log_state;
	info->history = journal->report.history;
	spin_unlock_irq(&journal->lock);

	/* A failure passes, and must not hide from a caller that keyspaces are missing. */
	if (info->log_state == GRAFITE_LOG_DETACHED)
		return;
	if (READ_ONCE(journal->catalog->namespace.incomplete))
		info->log_state = GRAFITE_LOG_LOST;
	else if (info->nr_damaged)
		info->log_state = GRAFITE_LOG_DAMAGED;
}

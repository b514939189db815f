/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A journal makes the commits and stale marks of a device's own namespace durable.
 *
 * One ordered worker does all of it: the replay, each commit from its checks to its end, and the
 * marks that writes wait for. So nothing else changes that namespace, and the log needs no lock.
 * A journal belongs to its catalog, and does no I/O while the device is suspended.
 */
#ifndef GF_JOURNAL_H
#define GF_JOURNAL_H

#include <linux/bio.h>

#include "catalog/catalog.h"
#include "catalog/commit.h"

/**
 * gf_journal_attach() - give a new catalog a journal, which starts suspended
 * @catalog: one whose settings have a metadata area
 * @backing: its backing device
 * @metadata: the area's device
 *
 * Context: may sleep.
 * Return: 0 or -ENOMEM.
 */
int gf_journal_attach(struct gf_catalog *catalog, struct block_device *backing,
		      struct block_device *metadata);

/**
 * gf_journal_replay() - read the catalog from the area, once
 * @journal: that of a catalog that is about to enter the registry
 *
 * Whatever goes wrong shows in the state of the log, and leaves the data readable.
 *
 * Context: may sleep.
 */
void gf_journal_replay(struct gf_journal *journal);

/**
 * gf_journal_suspend() - finish the commit under way, and make later ones wait
 * @journal: that of a device with no I/O in flight
 *
 * Context: may sleep.
 */
void gf_journal_suspend(struct gf_journal *journal);

/**
 * gf_journal_resume() - let commits go on, or learn that their catalog has ended
 * @journal: the journal
 */
void gf_journal_resume(struct gf_journal *journal);

/**
 * gf_journal_commit() - as gf_commit(), but durably
 * @journal: the journal
 * @file: keeps @staged and the catalog alive, should the caller be killed
 * @staged: the extents to add
 * @change: the rest
 *
 * Context: may sleep.
 * Return: 0, or an errno of GRAFITE_IOC_COMMIT.
 */
int gf_journal_commit(struct gf_journal *journal, struct file *file, struct gf_staged *staged,
		      struct gf_change *change);

/* Makes all stale marks so far durable. It waits, and can fail, as gf_journal_commit() does. */
int gf_journal_record_marks(struct gf_journal *journal, struct file *file);

/**
 * gf_journal_is_unsure() - whether the area may have extents that the watch lacks
 * @journal: the journal
 *
 * Context: any. Ask after gf_watch_write_begin(), which orders this after a failed commit.
 * Return: true if every write must go to gf_journal_hold_back().
 */
bool gf_journal_is_unsure(const struct gf_journal *journal);

/**
 * gf_journal_hold_back() - submit a write once the area knows of it, or else fail it
 * @journal: the journal
 * @bio: the write, already remapped
 *
 * Context: map().
 */
void gf_journal_hold_back(struct gf_journal *journal, struct bio *bio);

/**
 * gf_journal_info() - report the log's use and state
 * @journal: the journal, or NULL
 * @info: what gf_catalog_info() gave; gets the rest
 */
void gf_journal_info(struct gf_journal *journal, struct grafite_info *info);

#endif

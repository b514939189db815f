/* SPDX-License-Identifier: GPL-2.0 */
/* Commits: the only way that a keyspace is made, changed or removed. */
#ifndef GF_COMMIT_H
#define GF_COMMIT_H

#include "directory.h"
#include "staged.h"

/**
 * struct gf_change - what a commit is to do, beside adding the staged extents
 * @keyspace: where
 * @drops: ids of extents to drop
 * @nr_drops: how many
 * @replace: drop all extents
 * @remove: drop all extents, and the keyspace itself. Nothing may be staged.
 * @if_version: require @version
 * @version: in: the required version. Out: the new one or, with -ECANCELED, the latest.
 * @culprit: out, with -EBUSY, -EDOM, -EEXIST or -ENOENT: the id at fault
 */
struct gf_change {
	u32 keyspace;
	const u64 *drops;
	u32 nr_drops;
	bool replace;
	bool remove;
	bool if_version;
	u64 version;
	u64 culprit;
};

/**
 * gf_commit() - make a change, wholly or not at all
 * @directory: where its keyspace is
 * @staged: the extents to add. Success empties it.
 * @change: the rest
 *
 * Context: may sleep.
 * Return: 0, or an errno of GRAFITE_IOC_COMMIT.
 */
int gf_commit(struct gf_directory *directory, struct gf_staged *staged, struct gf_change *change);

#endif

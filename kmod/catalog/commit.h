/* SPDX-License-Identifier: GPL-2.0 */
/* Commits: the only way that a keyspace is made, changed or removed. */
#ifndef GF_COMMIT_H
#define GF_COMMIT_H

#include "namespace.h"
#include "staged.h"

struct gf_commit;

/**
 * enum gf_change_kind - what a commit does with the extents that the keyspace has
 * @GF_AMEND: drops those that it names
 * @GF_REPLACE: drops them all
 * @GF_REMOVE: drops them all, and the keyspace itself. Nothing may be staged.
 * @GF_DAMAGE: the same, but leaves the keyspace listed as damaged
 */
enum gf_change_kind { GF_AMEND, GF_REPLACE, GF_REMOVE, GF_DAMAGE };

/**
 * struct gf_change - what a commit is to do, beside adding the staged extents
 * @keyspace: where
 * @kind: see enum gf_change_kind
 * @drops: ids of extents to drop
 * @nr_drops: how many
 * @tag: for the new version
 * @complete: see GRAFITE_COMMIT_COMPLETE
 * @if_version: require @version
 * @version: in: the required version. Out: the new one or, with -ECANCELED, the latest.
 * @culprit: out, with -EBUSY, -EDOM, -EEXIST or -ENOENT: the id at fault
 * @replayed: NULL, or the number and types that a log has for the new version
 * @record: NULL, or what to call once nothing else can fail, before anything is visible.
 *	If it gives an errno, that is the commit's.
 * @context: for @record
 */
struct gf_change {
	u32 keyspace;
	enum gf_change_kind kind;
	const u64 *drops;
	u32 nr_drops;
	u64 tag;
	bool complete;
	bool if_version;
	u64 version;
	u64 culprit;
	const struct gf_version *replayed;
	int (*record)(const struct gf_commit *commit, void *context);
	void *context;
};

/**
 * struct gf_commit - a commit under way, which holds its keyspace's update mutex
 * @namespace: where its keyspace is
 * @keyspace: that keyspace
 * @staged: the extents to add, by id
 * @change: what else to do
 * @next: the version that it makes
 * @dropped: the extents that die in that version, by their dropped_link
 */
struct gf_commit {
	struct gf_namespace *namespace;
	struct gf_keyspace *keyspace;
	struct rb_root *staged;
	struct gf_change *change;
	struct gf_version next;
	struct list_head dropped;
};

/*
 * Adds the staged extents and makes the change, wholly or not at all. Success empties @staged. May
 * sleep. Returns 0 or an errno of GRAFITE_IOC_COMMIT.
 */
int gf_commit(struct gf_namespace *namespace, struct gf_staged *staged, struct gf_change *change);

#endif

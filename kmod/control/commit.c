// SPDX-License-Identifier: GPL-2.0
/* COMMIT: publishes what a handle has staged. */
#include "calls.h"
#include "catalog/commit.h"
#include "journal/journal.h"
#include "user.h"

#define COMMIT_FLAGS                                                                  \
	(GRAFITE_COMMIT_REPLACE | GRAFITE_COMMIT_IF_VERSION | GRAFITE_COMMIT_REMOVE | \
	 GRAFITE_COMMIT_COMPLETE)

static enum gf_change_kind kind_of(u32 flags)
{
	if (flags & GRAFITE_COMMIT_REMOVE)
		return GF_REMOVE;
	if (flags & GRAFITE_COMMIT_REPLACE)
		return GF_REPLACE;
	return GF_AMEND;
}

static int commit(struct gf_handle *handle, struct gf_change *change)
{
	struct gf_journal *journal = gf_handle_journal(handle);

	if (journal)
		return gf_journal_commit(journal, handle->self, &handle->staged, change);
	return gf_commit(handle->namespace, &handle->staged, change);
}

int gf_call_commit(struct gf_handle *handle, void *argument)
{
	struct grafite_ioc_commit *args = argument;
	struct gf_change change = {
		.keyspace = args->keyspace,
		.nr_drops = args->nr_drops,
		.kind = kind_of(args->flags),
		.complete = args->flags & GRAFITE_COMMIT_COMPLETE,
		.if_version = args->flags & GRAFITE_COMMIT_IF_VERSION,
		.version = args->version,
		.culprit = args->culprit,
		.tag = args->tag,
	};
	int err;

	if (args->flags & ~COMMIT_FLAGS)
		return -EOPNOTSUPP;
	if (args->nr_drops > GRAFITE_MAX_EXTENTS)
		return -E2BIG;
	change.drops = gf_user_dup(sizeof(u64), args->drops, sizeof(u64), args->nr_drops);
	if (IS_ERR(change.drops))
		return PTR_ERR(change.drops);

	err = commit(handle, &change);
	args->version = change.version;
	args->culprit = change.culprit;
	gf_free(change.drops);
	return err;
}

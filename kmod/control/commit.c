// SPDX-License-Identifier: GPL-2.0
/* COMMIT: publishes what a handle has staged. */
#include "calls.h"
#include "catalog/commit.h"
#include "user.h"

#define COMMIT_FLAGS (GRAFITE_COMMIT_REPLACE | GRAFITE_COMMIT_IF_VERSION | GRAFITE_COMMIT_REMOVE)

int gf_call_commit(struct gf_handle *handle, void *argument)
{
	struct grafite_ioc_commit *args = argument;
	struct gf_change change = {
		.keyspace = args->keyspace,
		.nr_drops = args->nr_drops,
		.replace = args->flags & GRAFITE_COMMIT_REPLACE,
		.remove = args->flags & GRAFITE_COMMIT_REMOVE,
		.if_version = args->flags & GRAFITE_COMMIT_IF_VERSION,
		.version = args->version,
		.culprit = args->culprit,
	};
	int err;

	if (args->flags & ~COMMIT_FLAGS)
		return -EOPNOTSUPP;
	if (args->nr_drops > GRAFITE_MAX_EXTENTS)
		return -E2BIG;
	change.drops = gf_user_dup(sizeof(u64), args->drops, sizeof(u64), args->nr_drops);
	if (IS_ERR(change.drops))
		return PTR_ERR(change.drops);

	err = gf_commit(handle->directory, &handle->staged, &change);
	args->version = change.version;
	args->culprit = change.culprit;
	gf_free(change.drops);
	return err;
}

// SPDX-License-Identifier: MIT
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>

#include "commands.h"
#include "cli/store/open.h"

static struct store store;
static bool all;

static const struct option_spec options[] = {
	{ "all", NULL, "remove the keyspace itself, with all its extents", option_flag, &all },
	KEYSPACE_OPTION(store),
	{},
};

static enum status drop_extents(const uint64_t *ids, size_t count)
{
	struct grafite_transaction *transaction;
	enum status status = store_begin(&store, &transaction);

	if (status)
		return status;
	/* If one of these fails, so does the commit. */
	for (size_t i = 0; i < count; i++)
		grafite_drop(transaction, ids[i]);
	status = store_commit(&store, transaction, 0);
	grafite_end(transaction);
	for (size_t i = 0; i < count && !status; i++)
		status = store_forget(&store, &ids[i]);
	return status;
}

static enum status remove_keyspace(void)
{
	int error = grafite_remove_keyspace(store.handle, store.keyspace);

	if (error == -ENODATA)
		return fail(STATUS_INPUT,
			    "%s: has no keyspace %" PRIu32 " to remove: see 'grafitectl keyspaces'",
			    store.name, store.keyspace);
	if (error)
		return store_fail(&store, error);
	return store_forget(&store, NULL);
}

static enum status run(char **operands)
{
	struct array ids = {};
	enum status status;

	if (all == (operands[1] != NULL))
		return fail_usage("give the IDs to drop, or --all");
	status = ids_parse(operands + 1, &ids);
	if (!status)
		status = store_open(&store, operands[0], O_RDWR);
	if (!status)
		status = store_begin_change(&store);
	if (!status)
		status = all ? remove_keyspace() : drop_extents(ids.items, ids.count);
	store_close(&store);
	free(ids.items);
	return status;
}

const struct command cmd_drop = {
	.name = "drop",
	.summary = "take extents out of a keyspace, or remove it",
	.usage = "STORE ID... [--keyspace N]\n"
		 "STORE --all [--keyspace N]",
	.details = "Drops the extents in one commit: all of them or none. Queries no longer find\n"
		   "their rows. On a device add may write over them; a file stays, and can be\n"
		   "written to again. After --all, queries of the keyspace fail, as they did\n"
		   "before its first commit.",
	.example = "drop store 1 2\n"
		   "drop store --keyspace 7 --all",
	.options = options,
	.min_operands = 1,
	.max_operands = INT_MAX,
	.run = run,
};

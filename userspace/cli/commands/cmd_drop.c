// SPDX-License-Identifier: MIT
#include "commands.h"
#include "cli/store/store.h"

static struct store store;
static bool all;

static const struct option_spec options[] = {
	{ "all", NULL, "remove the keyspace itself, with all its extents", option_flag, &all },
	KEYSPACE_OPTION(store),
	{},
};

static enum status run(char **operands)
{
	struct grafite_change *change = NULL;
	struct array ids = {};
	enum status status;

	if (all == (operands[1] != NULL))
		return fail_usage("give the IDs to drop, or --all");
	status = ids_parse(operands + 1, &ids);
	if (!status)
		status = store_open(&store, operands[0], GRAFITE_STORE_WRITE);
	if (!status)
		status = checked(grafite_change_begin(store.handle, all ? GRAFITE_COMMIT_REMOVE : 0,
						      &change));
	if (!status)
		status = drop_all(change, &ids);
	if (!status)
		status = checked(grafite_change_commit(change));
	grafite_change_end(change);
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

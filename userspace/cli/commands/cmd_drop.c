// SPDX-License-Identifier: MIT
#include <fcntl.h>

#include "commands.h"
#include "../store/store.h"

static struct store store;

static const struct option_spec options[] = { KEYSPACE_OPTION(store), {} };

static enum status drop(struct grafite_transaction *transaction, char **ids)
{
	for (; *ids; ids++) {
		uint64_t id;
		const char *why = parse_u64(text_of(*ids), &id);
		int error;

		if (why)
			return fail(STATUS_INPUT, "id '%s' %s", *ids, why);
		error = grafite_drop(transaction, id);
		if (error)
			return store_fail(&store, error);
	}
	return store_commit(&store, transaction, 0);
}

static enum status run(char **operands)
{
	enum status status = store_open(&store, operands[0], O_RDWR);
	struct grafite_transaction *transaction = NULL;

	if (!status)
		status = store_begin(&store, &transaction);
	if (!status)
		status = drop(transaction, operands + 1);
	grafite_end(transaction);
	store_close(&store);
	return status;
}

const struct command cmd_drop = {
	.name = "drop",
	.summary = "take extents out of a keyspace",
	.usage = "NAME ID... [--keyspace N]",
	.details = "Drops the extents in one commit: all of them or none. Their data stays on the\n"
		   "device, and queries no longer find it.",
	.example = "drop store 1 2",
	.options = options,
	.min_operands = 2,
	.max_operands = INT_MAX,
	.run = run,
};

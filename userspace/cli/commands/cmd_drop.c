// SPDX-License-Identifier: MIT
#include <fcntl.h>

#include "commands.h"
#include "device.h"

static struct device device;

static const struct option_spec options[] = { KEYSPACE_OPTION(device), {} };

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
			return device_fail(&device, error);
	}
	return device_commit(&device, transaction, 0);
}

static enum status run(char **operands)
{
	enum status status = device_open(&device, operands[0], O_RDWR);
	struct grafite_transaction *transaction = NULL;

	if (!status) {
		int error = grafite_begin(device.handle, device.keyspace, &transaction);

		status = error ? device_fail(&device, error) : drop(transaction, operands + 1);
	}
	grafite_end(transaction);
	device_close(&device);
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

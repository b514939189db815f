// SPDX-License-Identifier: MIT
#include "commands.h"
#include "cli/store/store.h"

static const struct option_spec options[] = { {} };

static enum status run(char **operands)
{
	return checked(grafite_unmap(operands[0]));
}

const struct command cmd_close = {
	.name = "close",
	.summary = "remove a device, keeping its data",
	.usage = "NAME",
	.details = "Removes /dev/mapper/NAME. The data stays on the backing device, and so do the\n"
		   "filters if it is formatted.",
	.example = "close store",
	.options = options,
	.min_operands = 1,
	.max_operands = 1,
	.run = run,
};

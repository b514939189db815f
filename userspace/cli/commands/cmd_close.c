// SPDX-License-Identifier: MIT
#include "commands.h"
#include "cli/store/mapper.h"

static const struct option_spec options[] = { {} };

static enum status run(char **operands)
{
	const char *name = operands[0];

	if (text_starts(text_of(name), "/dev/mapper/"))
		name += strlen("/dev/mapper/");
	if (!*name || strchr(name, '/'))
		return fail(STATUS_DEVICE,
			    "%s: not a grafite device: give the NAME from 'grafitectl open'",
			    operands[0]);
	return mapper_remove(name);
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

/* SPDX-License-Identifier: MIT */
#ifndef COMMANDS_H
#define COMMANDS_H

#include "options.h"

/* In the order of --help. Each is defined in its cmd_NAME.c. */
/* clang-format off */
#define COMMANDS(X)	\
	X(build)	\
	X(probe)	\
	X(dump)		\
	X(tune)		\
	X(open)		\
	X(close)	\
	X(load)		\
	X(drop)		\
	X(query)	\
	X(read)		\
	X(scan)		\
	X(list)		\
	X(status)
/* clang-format on */

#define DECLARE_COMMAND(name) extern const struct command cmd_##name;
COMMANDS(DECLARE_COMMAND)

#endif

/* SPDX-License-Identifier: MIT */
#ifndef COMMANDS_H
#define COMMANDS_H

#include "cli/common/options.h"

/* Each is defined in its cmd_NAME.c, and is listed in the table in main.c. */
extern const struct command cmd_build;
extern const struct command cmd_plan;
extern const struct command cmd_probe;
extern const struct command cmd_dump;
extern const struct command cmd_tune;
extern const struct command cmd_format;
extern const struct command cmd_open;
extern const struct command cmd_close;
extern const struct command cmd_add;
extern const struct command cmd_sync;
extern const struct command cmd_compact;
extern const struct command cmd_load;
extern const struct command cmd_drop;
extern const struct command cmd_query;
extern const struct command cmd_read;
extern const struct command cmd_scan;
extern const struct command cmd_list;
extern const struct command cmd_keyspaces;
extern const struct command cmd_status;
extern const struct command cmd_verify;
extern const struct command cmd_repair;

#endif

// SPDX-License-Identifier: MIT
#include "mapper.h"

#include <errno.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "system.h"
#include "tap.h"

enum { MAX_TABLE = 1024 };

/* Tests provoke errors on purpose, and judge them by their errno. */
static void stay_silent(int level, const char *file, int line, int error, const char *format, ...)
{
	(void)level, (void)file, (void)line, (void)error, (void)format;
}

static struct dm_task *begin(int command, const char *name)
{
	struct dm_task *task;

	/* Never touch the devices of a real machine. */
	CHECK(getenv("GUEST_KERNEL"));
	dm_log_with_errno_init(stay_silent);
	task = dm_task_create(command);
	CHECK(task && dm_task_set_name(task, name));
	return task;
}

static int finish(struct dm_task *task)
{
	int err = dm_task_run(task) ? 0 : -(dm_task_get_errno(task) ?: EPROTO);

	dm_task_destroy(task);
	return err;
}

static int load(const char *name, char *table)
{
	struct dm_task *task = begin(DM_DEVICE_RELOAD, name);

	for (char *line; (line = strsep(&table, "\n"));) {
		char type[DM_FORMAT_DEV_BUFSIZE + 1];
		uint64_t start, sectors;
		int used;

		CHECK_EQ(sscanf(line, "%" SCNu64 "%" SCNu64 "%13s %n", &start, &sectors, type,
				&used),
			 3);
		CHECK(dm_task_add_target(task, start, sectors, type, line + used));
	}
	return finish(task);
}

int mapper_load(const char *name, const char *table, ...)
{
	char text[MAX_TABLE];
	va_list arguments;

	va_start(arguments, table);
	CHECK(vsnprintf(text, sizeof(text), table, arguments) < MAX_TABLE);
	va_end(arguments);
	return load(name, text);
}

void mapper_set(const char *name, const char *table, ...)
{
	char text[MAX_TABLE];
	va_list arguments;

	va_start(arguments, table);
	CHECK(vsnprintf(text, sizeof(text), table, arguments) < MAX_TABLE);
	va_end(arguments);
	if (!mapper_info(name).exists)
		CHECK_EQ(mapper_do(DM_DEVICE_CREATE, name), 0);
	CHECK_EQ(load(name, text), 0);
	CHECK_EQ(mapper_do(DM_DEVICE_RESUME, name), 0);
}

int mapper_do(int command, const char *name)
{
	int err = finish(begin(command, name));

	if (command == DM_DEVICE_RESUME || command == DM_DEVICE_REMOVE)
		dm_task_update_nodes();
	return err;
}

void mapper_message(const char *name, const char *message)
{
	struct dm_task *task = begin(DM_DEVICE_TARGET_MSG, name);

	CHECK(dm_task_set_sector(task, 0) && dm_task_set_message(task, message));
	CHECK_EQ(finish(task), 0);
}

struct dm_info mapper_info(const char *name)
{
	struct dm_task *task = begin(DM_DEVICE_INFO, name);
	struct dm_info info;

	CHECK(dm_task_run(task) && dm_task_get_info(task, &info));
	dm_task_destroy(task);
	return info;
}

const char *mapper_line(int command, const char *name)
{
	static __thread char line[MAX_TABLE];
	struct dm_task *task = begin(command, name);
	char *type, *arguments;
	uint64_t start, sectors;

	CHECK(dm_task_run(task));
	dm_get_next_target(task, NULL, &start, &sectors, &type, &arguments);
	CHECK(arguments);
	snprintf(line, sizeof(line), "%s", arguments);
	dm_task_destroy(task);
	return line;
}

void mapper_remove(const char *name)
{
	if (!mapper_info(name).exists)
		return;
	WAIT_UNTIL(!mapper_info(name).open_count);
	CHECK_EQ(mapper_do(DM_DEVICE_REMOVE, name), 0);
}

uint64_t mapper_number(const char *name, const char *file, unsigned int index)
{
	char path[128];

	snprintf(path, sizeof(path), "/sys/block/dm-%u/%s", mapper_info(name).minor, file);
	return file_number(path, index);
}

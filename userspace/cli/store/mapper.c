// SPDX-License-Identifier: MIT
#include "mapper.h"

#include <errno.h>
#include <fcntl.h>
#include <libdevmapper.h>
#include <stdarg.h>
#include <sys/file.h>
#include <unistd.h>

#include "lib/array.h"
#include "cli/common/text.h"

#define TARGET "grafite"
#define RELEASE_2_MINOR 1 /* of the target's version */
#define MAX_NAME 127
#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789#+-.:=@_"

enum kind { KIND_ABSENT, KIND_GRAFITE, KIND_OTHER };

/* libdevmapper's first complaint, which names the cause. Later ones follow from it. */
static char complaint[256];
static int complaint_errno;

__attribute__((format(printf, 5, 6))) static void keep_complaint(
	int level, const char *file __attribute__((unused)), int line __attribute__((unused)),
	int error __attribute__((unused)), const char *format, ...)
{
	va_list arguments;

	/* The low bits are a syslog level, in which 3 is an error. */
	if ((level & 7) > 3 || complaint[0])
		return;
	complaint_errno = errno;
	va_start(arguments, format);
	vsnprintf(complaint, sizeof(complaint), format, arguments);
	va_end(arguments);
}

static enum status fail_mapper(void)
{
	if (geteuid() || complaint_errno == EACCES || complaint_errno == EPERM)
		return fail(STATUS_PERMISSION, "no permission to use device-mapper: run as root");
	return fail(complaint_errno == ENOMEM ? STATUS_MEMORY : STATUS_DEVICE, "libdevmapper: %s",
		    complaint);
}

static struct dm_task *new_task(int type, const char *name)
{
	struct dm_task *task;

	dm_log_with_errno_init(keep_complaint);
	task = dm_task_create(type);
	if (task && name && !dm_task_set_name(task, name)) {
		dm_task_destroy(task);
		return NULL;
	}
	return task;
}

static void end_task(struct dm_task *task)
{
	if (task)
		dm_task_destroy(task);
}

/* Waits for udev or, where there is none, makes or removes the node itself. */
static bool run_with_nodes(struct dm_task *task)
{
	uint32_t cookie = 0;
	bool done = dm_task_set_cookie(task, &cookie, 0) && dm_task_run(task);

	dm_udev_wait(cookie);
	return done;
}

static enum status find_kind(const char *name, enum kind *kind)
{
	struct dm_task *task = new_task(DM_DEVICE_STATUS, name);
	char *type = NULL, *parameters;
	uint64_t start, length;
	struct dm_info info;

	if (!task || !dm_task_no_flush(task) || !dm_task_run(task) ||
	    !dm_task_get_info(task, &info)) {
		end_task(task);
		return fail_mapper();
	}
	dm_get_next_target(task, NULL, &start, &length, &type, &parameters);
	if (!info.exists)
		*kind = KIND_ABSENT;
	else if (type && !strcmp(type, TARGET))
		*kind = KIND_GRAFITE;
	else
		*kind = KIND_OTHER;
	end_task(task);
	return STATUS_OK;
}

enum module { MODULE_MISSING, MODULE_RELEASE_1, MODULE_CURRENT };

static enum module find_module(void)
{
	struct dm_task *task = new_task(DM_DEVICE_LIST_VERSIONS, NULL);
	enum module module = MODULE_CURRENT;
	struct dm_versions *target;

	if (task && dm_task_run(task)) {
		target = dm_task_get_versions(task);
		while (target && strcmp(target->name, TARGET) != 0)
			target = target->next ? (void *)((char *)target + target->next) : NULL;
		if (!target)
			module = MODULE_MISSING;
		else if (target->version[0] == 1 && target->version[1] < RELEASE_2_MINOR)
			module = MODULE_RELEASE_1;
	}
	end_task(task);
	return module;
}

static enum status explain_create(const char *name, const struct mapping *mapping, int error)
{
	const enum module module = find_module();

	/* Another program was quicker. */
	if (error == EBUSY)
		return fail(STATUS_BUSY, "%s: the name or the backing device is in use", name);
	if (module == MODULE_RELEASE_1 && mapping->needs_release_2)
		return fail(
			STATUS_DEVICE,
			"%s: a formatted device and --files need release 2 of the module, and release 1 is loaded: update dm-grafite, and load it again",
			name);
	if (module == MODULE_MISSING)
		return fail(
			STATUS_DEVICE,
			"the dm-grafite module is not loaded: install it for this kernel, then run 'modprobe dm-grafite'");
	note("%s: the kernel refused the table; 'dmesg' says why", name);
	return fail_mapper();
}

void mapper_take_turn(void)
{
	struct dm_task *task = new_task(DM_DEVICE_VERSION, NULL);
	int control;

	/* This makes the control node if there is none. Only root can open that, and so lock it. */
	if (task)
		dm_task_run(task);
	end_task(task);
	control = open("/dev/mapper/control", O_RDONLY | O_CLOEXEC);
	/* Without access, mapper_create() is going to fail, and says why. */
	if (control >= 0)
		flock(control, LOCK_EX);
}

enum status mapper_create(const char *name, const struct mapping *mapping)
{
	struct dm_task *task;
	enum status status;
	enum kind kind = KIND_ABSENT;

	/* libdevmapper would give any other name a node that is spelled differently. */
	if (!*name || strlen(name) > MAX_NAME || !text_has_only(text_of(name), NAME_CHARACTERS) ||
	    text_has_only(text_of(name), ".") || !strcmp(name, "control"))
		return fail(STATUS_INPUT,
			    "'%s' cannot name a device: use up to %d letters, digits and #+-.:=@_",
			    name, MAX_NAME);
	status = find_kind(name, &kind);
	if (status)
		return status;
	if (kind != KIND_ABSENT)
		return fail(STATUS_BUSY,
			    "%s: exists already: use it as it is, or choose another name", name);

	task = new_task(DM_DEVICE_CREATE, name);
	if (!task || !dm_task_add_target(task, 0, mapping->sectors, TARGET, mapping->parameters) ||
	    (mapping->read_only && !dm_task_set_ro(task)))
		status = fail_mapper();
	else if (!run_with_nodes(task))
		status = explain_create(name, mapping, complaint_errno);
	end_task(task);
	return status;
}

enum status mapper_remove(const char *name)
{
	enum kind kind = KIND_ABSENT;
	enum status status = find_kind(name, &kind);
	struct dm_task *task;

	if (status)
		return status;
	if (kind == KIND_ABSENT)
		return fail(STATUS_DEVICE, "%s: no such device: see 'grafitectl status'", name);
	if (kind == KIND_OTHER)
		return fail(STATUS_DEVICE,
			    "%s: not a grafite device, so it stays: see 'dmsetup table'", name);

	task = new_task(DM_DEVICE_REMOVE, name);
	/* udev opens a device for a moment after each write to it. */
	if (task && dm_udev_get_sync_support())
		dm_task_retry_remove(task);
	if (task && run_with_nodes(task))
		status = STATUS_OK;
	else if (task && dm_task_get_errno(task) == EBUSY)
		status = fail(STATUS_BUSY, "%s: is in use: stop the programs that have it open",
			      name);
	else
		status = fail_mapper();
	end_task(task);
	return status;
}

static int by_name(const void *a, const void *b)
{
	return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static enum status sort_names(struct dm_names *entry, struct array *names)
{
	while (entry && entry->dev) {
		const char *name = entry->name;

		if (!array_append(names, &name, sizeof(name)))
			return fail_memory();
		entry = entry->next ? (void *)((char *)entry + entry->next) : NULL;
	}
	if (names->count)
		qsort(names->items, names->count, sizeof(const char *), by_name);
	return STATUS_OK;
}

enum status mapper_each(enum status (*visit)(const char *name, void *context), void *context)
{
	struct dm_task *task = new_task(DM_DEVICE_LIST, NULL);
	struct array names = {};
	enum status status;

	if (task && dm_task_run(task))
		status = sort_names(dm_task_get_names(task), &names);
	else
		status = fail_mapper();
	for (size_t i = 0; i < names.count && !status; i++) {
		const char *name = ((const char **)names.items)[i];
		enum kind kind = KIND_ABSENT;

		status = find_kind(name, &kind);
		if (kind == KIND_GRAFITE)
			status = visit(name, context);
	}
	free(names.items);
	end_task(task);
	return status;
}

// SPDX-License-Identifier: MIT
/* Making, removing and finding grafite devices, through libdevmapper. */
#include "mapper.h"

#include <fcntl.h>
#include <grafite/disk.h>
#include <libdevmapper.h>
#include <stdarg.h>
#include <sys/file.h>
#include <unistd.h>

#include "lib/array.h"
#include "lib/store/failure.h"

#define TARGET "grafite"
#define MAX_NAME 127
#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789#+-.:=@_"

enum kind { KIND_ABSENT, KIND_GRAFITE, KIND_OTHER };

/* libdevmapper's first complaint about a task, which names the cause. Later ones follow from it. */
static _Thread_local char complaint[256];
static _Thread_local int complaint_errno;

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

static int fail_mapper(void)
{
	if (geteuid() || complaint_errno == EACCES || complaint_errno == EPERM)
		return gf_fail(-EACCES, "no permission to use device-mapper: run as root");
	return gf_fail(complaint_errno == ENOMEM ? -ENOMEM : -ENODEV, "libdevmapper: %s",
		       complaint);
}

static struct dm_task *new_task(int type, const char *name)
{
	struct dm_task *task;

	complaint[0] = '\0';
	complaint_errno = 0;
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

/* Gives enum kind, or a negative errno. */
static int find_kind(const char *name)
{
	struct dm_task *task = new_task(DM_DEVICE_STATUS, name);
	char *type = NULL, *arguments;
	uint64_t start, length;
	struct dm_info info;
	int kind;

	if (task && dm_task_no_flush(task) && dm_task_run(task) && dm_task_get_info(task, &info)) {
		dm_get_next_target(task, NULL, &start, &length, &type, &arguments);
		kind = type && !strcmp(type, TARGET) ? KIND_GRAFITE : KIND_OTHER;
		if (!info.exists)
			kind = KIND_ABSENT;
	} else {
		kind = fail_mapper();
	}
	end_task(task);
	return kind;
}

int gf_mapper_take_turn(void)
{
	int control;

	/* This makes the control node if there is none. Only root can open that, and so lock it. */
	find_kind("control");
	control = open("/dev/mapper/control", O_RDONLY | O_CLOEXEC);
	if (control >= 0)
		flock(control, LOCK_EX);
	return control;
}

static int fail_create(const char *name)
{
	/* Another program was quicker. */
	if (complaint_errno == EBUSY)
		return gf_fail(-EBUSY, "%s: the name or the backing device is in use", name);
	if (access("/sys/module/dm_grafite", F_OK))
		return gf_fail(
			-ENOPKG,
			"the dm-grafite module is not loaded: install it for this kernel, then run 'modprobe dm-grafite'");
	return gf_fail(fail_mapper(), "%s: the kernel refused the table, and 'dmesg' says why: %s",
		       name, complaint);
}

int gf_mapper_create(const char *name, uint64_t sectors, const char *arguments, bool is_read_only)
{
	const size_t length = strlen(name);
	struct dm_task *task;
	int err;

	/* libdevmapper would give any other name a node that is spelled differently. */
	if (length > MAX_NAME || strspn(name, NAME_CHARACTERS) < length ||
	    strspn(name, ".") == length || !strcmp(name, "control"))
		return gf_fail(
			-EINVAL,
			"'%s' cannot name a device: use up to %d letters, digits and #+-.:=@_",
			name, MAX_NAME);
	err = find_kind(name);
	if (err > 0)
		return gf_fail(-EBUSY,
			       "%s: exists already: use it as it is, or choose another name", name);
	if (err)
		return err;

	task = new_task(DM_DEVICE_CREATE, name);
	if (!task || !dm_task_add_target(task, 0, sectors, TARGET, arguments) ||
	    (is_read_only && !dm_task_set_ro(task)))
		err = fail_mapper();
	else if (!run_with_nodes(task))
		err = fail_create(name);
	end_task(task);
	return err;
}

int grafite_unmap(const char *name)
{
	struct dm_task *task;
	int err = 0, kind;

	if (!strncmp(name, "/dev/mapper/", strlen("/dev/mapper/")))
		name += strlen("/dev/mapper/");
	if (!*name || strchr(name, '/'))
		return gf_fail(-ENODEV,
			       "%s: not a grafite device: give the NAME from 'grafitectl open'",
			       name);
	kind = find_kind(name);
	if (kind == KIND_ABSENT)
		return gf_fail(-ENXIO, "%s: no such device: see 'grafitectl status'", name);
	if (kind == KIND_OTHER)
		return gf_fail(-ENODEV,
			       "%s: not a grafite device, so it stays: see 'dmsetup table'", name);
	if (kind < 0)
		return kind;

	task = new_task(DM_DEVICE_REMOVE, name);
	/* udev opens a device for a moment after each write to it. */
	if (task && dm_udev_get_sync_support())
		dm_task_retry_remove(task);
	if (!task || !run_with_nodes(task))
		err = fail_mapper();
	if (err && task && dm_task_get_errno(task) == EBUSY)
		err = gf_fail(-EBUSY, "%s: is in use: stop the programs that have it open", name);
	end_task(task);
	return err;
}

static int sort_names(struct dm_names *entry, struct array *names)
{
	while (entry && entry->dev) {
		const char *name = entry->name;

		if (!array_append(names, &name, sizeof(name)))
			return gf_fail_memory();
		entry = entry->next ? (void *)((char *)entry + entry->next) : NULL;
	}
	array_sort(names, sizeof(const char *), compare_strings);
	return 0;
}

int grafite_each_device(int (*visit)(void *context, const char *name), void *context)
{
	struct dm_task *task = new_task(DM_DEVICE_LIST, NULL);
	struct array names = {};
	int ret = task && dm_task_run(task) ? sort_names(dm_task_get_names(task), &names) :
					      fail_mapper();

	for (size_t i = 0; i < names.count && !ret; i++) {
		const char *name = ((const char **)names.items)[i];
		const int kind = find_kind(name);

		if (kind < 0)
			ret = kind;
		else if (kind == KIND_GRAFITE)
			ret = visit(context, name);
	}
	free(names.items);
	end_task(task);
	return ret;
}

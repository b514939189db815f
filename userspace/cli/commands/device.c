// SPDX-License-Identifier: MIT
#include "device.h"

#include <errno.h>
#include <inttypes.h>

const char *const plain_reads_names[] = { "off", "observe", "on", NULL };

static const struct {
	int error;
	enum status status;
	const char *advice;
} advice[] = {
	{ ENOPKG, STATUS_DEVICE, "the dm-grafite module is not loaded: run 'modprobe dm-grafite'" },
	{ ENOENT, STATUS_DEVICE, "no such device: make it with 'grafitectl open DEVICE NAME'" },
	{ ENXIO, STATUS_DEVICE, "no such device: make it with 'grafitectl open DEVICE NAME'" },
	{ ENODEV, STATUS_DEVICE, "not a grafite device: 'grafitectl status' shows those that are" },
	{ ENOTBLK, STATUS_DEVICE,
	  "not a block device: give the NAME from 'grafitectl open'; for a filter's file, use probe or dump" },
	{ EISDIR, STATUS_DEVICE, "not a block device: give the NAME from 'grafitectl open'" },
	{ ESTALE, STATUS_DEVICE,
	  "its table was replaced, which ended its catalog: load the filters again" },
	{ ENOTTY, STATUS_DEVICE, "the module is older than grafitectl: update dm-grafite" },
	{ EACCES, STATUS_PERMISSION,
	  "no permission: run as root, or get read access to the device to query it and write access to change it" },
	{ EPERM, STATUS_PERMISSION,
	  "no permission: run as root, on a device that is not read-only" },
	{ EROFS, STATUS_PERMISSION, "the device is read-only" },
	{ ENOMEM, STATUS_MEMORY, "out of memory" },
	{ EDQUOT, STATUS_MEMORY,
	  "its filters would pass max_memory: drop some, or open it with a larger --max-memory" },
	{ EBUSY, STATUS_BUSY, "the device is busy" },
	{ EAGAIN, STATUS_BUSY, "the keyspace kept changing: try again" },
	{ EPROTONOSUPPORT, STATUS_INPUT, "the filter needs a later module: update dm-grafite" },
};

enum status device_fail(const struct device *device, int error)
{
	if (error == -ENODATA)
		return fail(
			STATUS_INCOMPLETE,
			"%s: no filters are loaded in keyspace %" PRIu32
			", which does not mean \"empty\": they last until a boot or a close, so run 'grafitectl load'",
			device->name, device->keyspace);
	for (size_t i = 0; i < ARRAY_SIZE(advice); i++)
		if (advice[i].error == -error)
			return fail(advice[i].status, "%s: %s", device->name, advice[i].advice);
	return fail(error == -EINVAL || error == -E2BIG || error == -ERANGE || error == -EBADMSG ?
			    STATUS_INPUT :
			    STATUS_INCOMPLETE,
		    "%s: %s", device->name, grafite_strerror(error));
}

enum status device_open(struct device *device, const char *name, int flags)
{
	char path[PATH_MAX];
	int error;

	device->name = name;
	snprintf(path, sizeof(path), "%s%s", strchr(name, '/') ? "" : "/dev/mapper/", name);
	error = grafite_open(path, flags, &device->handle);
	return error ? device_fail(device, error) : STATUS_OK;
}

void device_close(struct device *device)
{
	grafite_close(device->handle);
	device->handle = NULL;
}

enum status device_info(const struct device *device, struct grafite_info *info)
{
	int error;

	*info = (struct grafite_info){ .size = sizeof(*info) };
	error = grafite_device_info(device->handle, info);
	return error ? device_fail(device, error) : STATUS_OK;
}

enum status device_types(const struct device *device, struct key_types *types)
{
	int error = grafite_keyspace_types(device->handle, device->keyspace, &types->key,
					   &types->group);

	return error ? device_fail(device, error) : STATUS_OK;
}

enum status device_commit(const struct device *device, struct grafite_transaction *transaction,
			  uint32_t flags)
{
	int error = grafite_commit(transaction, flags, NULL);
	uint64_t id = grafite_culprit(transaction);

	switch (error) {
	case 0:
		return STATUS_OK;
	case -EEXIST:
		return fail(
			STATUS_INPUT,
			"%s: id %" PRIu64
			" is taken: choose another, or replace that extent with --drop %" PRIu64,
			device->name, id, id);
	case -ENOENT:
		return fail(STATUS_INPUT,
			    "%s: keyspace %" PRIu32 " has no extent %" PRIu64
			    " to drop, so nothing was changed: see 'grafitectl list'",
			    device->name, device->keyspace, id);
	case -EDOM:
		return fail(
			STATUS_INPUT,
			"%s: extent %" PRIu64
			" differs from the others in --type or --group-type: build it as they were, or use another --keyspace",
			device->name, id);
	case -EBUSY:
		return fail(STATUS_BUSY,
			    "%s: extent %" PRIu64
			    " was written to during the load: finish writing, then load it again",
			    device->name, id);
	default:
		return device_fail(device, error);
	}
}

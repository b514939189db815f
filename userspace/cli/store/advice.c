// SPDX-License-Identifier: MIT
/*
 * The library's errors in words. Advice must be safe to follow blindly: dropping an extent,
 * loading only some of them and moving one to another keyspace all hide rows.
 */
#include <errno.h>
#include <inttypes.h>

#include "store.h"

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
	{ ESTALE, STATUS_DEVICE, "its table was replaced, which ended its catalog: try again" },
	{ ENOPROTOOPT, STATUS_DEVICE,
	  "this needs release 2 of the module, and release 1 is loaded: update dm-grafite, and load it again" },
	{ EACCES, STATUS_PERMISSION,
	  "no permission: run as root, or get read access to the device to query it and write access to change it" },
	{ EPERM, STATUS_PERMISSION,
	  "no permission: run as root, on a device that is not read-only" },
	{ EROFS, STATUS_PERMISSION, "the device is read-only" },
	{ ENOMEM, STATUS_MEMORY, "out of memory" },
	{ EDQUOT, STATUS_MEMORY,
	  "its filters would pass max_memory: build them with fewer --bits, or open the device again with a larger --max-memory" },
	{ EDOM, STATUS_BUSY, "the keyspace changed its key type meanwhile: try again" },
	{ EBUSY, STATUS_BUSY, "the device is busy" },
	{ EAGAIN, STATUS_BUSY, "the keyspace kept changing: try again" },
	{ EPROTONOSUPPORT, STATUS_INPUT, "the filter needs a later module: update dm-grafite" },
};

static enum status status_of(int error)
{
	if (error == -EINVAL || error == -E2BIG || error == -EBADMSG)
		return STATUS_INPUT;
	return STATUS_INCOMPLETE;
}

enum status store_fail(const struct store *store, int error)
{
	if (error == -ERANGE)
		return fail(STATUS_INPUT, "%s: the extent does not lie within the device",
			    store->name);
	if (error == -ENODATA)
		return fail(STATUS_INCOMPLETE,
			    "%s: no filters are loaded in keyspace %" PRIu32
			    ", which does not mean \"empty\": %s",
			    store->name, store->keyspace, store->ops->how_to_load);
	for (size_t i = 0; i < ARRAY_SIZE(advice); i++)
		if (advice[i].error == -error)
			return fail(advice[i].status, "%s: %s", store->name, advice[i].advice);
	return fail(status_of(error), "%s: %s", store->name, grafite_strerror(error));
}

void store_note_first_extent(const struct store *store)
{
	note("%s: this is the only extent of keyspace %" PRIu32
	     ": the rows of any other run on the device look absent until it is loaded too",
	     store->name, store->keyspace);
}

enum status store_fail_commit(const struct store *store,
			      const struct grafite_transaction *transaction, int error)
{
	const uint64_t id = grafite_culprit(transaction);

	switch (error) {
	case -EEXIST:
		return fail(STATUS_INPUT,
			    "%s: id %" PRIu64 " is taken: choose another; give --drop %" PRIu64
			    " only if this run holds all the rows that you need from that one",
			    store->name, id, id);
	case -ENOENT:
		return fail(STATUS_INPUT,
			    "%s: keyspace %" PRIu32 " has no extent %" PRIu64
			    " to drop, so nothing was changed: see 'grafitectl list'",
			    store->name, store->keyspace, id);
	case -EDOM:
		return fail(
			STATUS_INPUT,
			"%s: extent %" PRIu64
			" differs from the others in --type or --group-type: build it with theirs, which 'grafitectl keyspaces' shows",
			store->name, id);
	case -EBUSY:
		return fail(
			STATUS_BUSY,
			"%s: extent %" PRIu64
			" was written to meanwhile, so nothing was changed: stop the writer, and start again from the rows as they are then",
			store->name, id);
	default:
		return store_fail(store, error);
	}
}

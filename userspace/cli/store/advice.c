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
	{ ENOSPC, STATUS_INCOMPLETE,
	  "the metadata area is full, so nothing was changed: build the filters with fewer --bits, or put this run on another device" },
	{ EROFS, STATUS_PERMISSION, "the device is read-only" },
	{ ENOMEM, STATUS_MEMORY, "out of memory" },
	{ EDQUOT, STATUS_MEMORY,
	  "its filters would pass max_memory: build them with fewer --bits, or raise the cap with 'dmsetup reload', which keeps the extents" },
	{ EDOM, STATUS_BUSY, "the keyspace changed its key type meanwhile: try again" },
	{ EBUSY, STATUS_BUSY, "the device is busy" },
	{ EAGAIN, STATUS_BUSY, "the keyspace kept changing: try again" },
	{ EPROTONOSUPPORT, STATUS_INPUT, "the filter needs a later module: update dm-grafite" },
};

static const char *const log_advice[] = {
	[GRAFITE_LOG_DAMAGED] =
		"the log could not bring back the keyspaces that 'grafitectl keyspaces' shows as damaged: before any write, close it and open it again, with more memory if that was short; if they stay so, load all of each with 'grafitectl load --manifest'",
	[GRAFITE_LOG_LOST] =
		"the log is lost, so any keyspace may be missing: before any write, close it and open it again, in case a read failed; if it stays lost, load all of each with 'grafitectl load --manifest', and give the last one --complete",
	[GRAFITE_LOG_FAILING] =
		"the metadata area cannot be written, so commits and overwrites fail: mend its device",
	[GRAFITE_LOG_DETACHED] =
		"the metadata area is not this data's, or could not be read, so the device takes no writes: close it and open it again, with the right --metadata if it has one; only if the area is gone for good, see 'grafitectl format --help'",
};

bool store_note_log(const struct store *store)
{
	struct grafite_info info = { .size = sizeof(info) };

	if (!store->handle || store->is_directory || grafite_device_info(store->handle, &info))
		return false;
	if (info.log_state >= ARRAY_SIZE(log_advice) || !log_advice[info.log_state])
		return false;
	note("%s: %s", store->name, log_advice[info.log_state]);
	return true;
}

static const char *directory_advice(int error)
{
	switch (error) {
	case -ENODEV:
		return "its filesystem is not mounted on a device from 'grafitectl open --files'";
	case -EACCES:
		return "no permission: only its owner can change it, and a query needs read access to it and to all of its runs";
	case -EDQUOT:
		return "its filters would pass its owner's share of the memory: build them with fewer --bits, or have the device opened with a larger --user-memory";
	default:
		return NULL;
	}
}

static enum status status_of(int error)
{
	for (size_t i = 0; i < ARRAY_SIZE(advice); i++)
		if (advice[i].error == -error)
			return advice[i].status;
	if (error == -EINVAL || error == -E2BIG || error == -EBADMSG)
		return STATUS_INPUT;
	return STATUS_INCOMPLETE;
}

enum status store_fail(const struct store *store, int error)
{
	if (store->is_directory && directory_advice(error))
		return fail(status_of(error), "%s: %s", store->name, directory_advice(error));
	if (error == -EIO)
		store_note_log(store);
	if (error == -E2BIG)
		return fail(
			STATUS_INPUT,
			"%s: a device takes at most %u extents, %u keyspaces and %u holds, and one user's directories 1/%d of each; a filter has less than 2 GiB, and a file is at most %d extents",
			store->name, GRAFITE_MAX_EXTENTS, GRAFITE_MAX_KEYSPACES, GRAFITE_MAX_HOLDS,
			GRAFITE_USER_SHARE, GRAFITE_MAX_SEALS);
	if (error == -ENODATA && store_note_log(store))
		return fail(STATUS_INCOMPLETE,
			    "%s: no filters are loaded in keyspace %" PRIu32
			    ", which does not mean \"empty\"",
			    store->name, store->keyspace);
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

enum status store_fail_file(const struct store *store, const char *file, int error)
{
	const struct label name = shown(text_of(file));

	switch (error) {
	case -ETXTBSY:
		return fail(
			STATUS_BUSY,
			"%s: '%s' is open for writing, or mapped for that: try again once its writer is done",
			store->name, name.text);
	case -EACCES:
		return fail(
			STATUS_PERMISSION,
			"%s: '%s' is less readable than the directory, whose readers would learn its keys: give both the same readers",
			store->name, name.text);
	case -EPERM:
		return fail(STATUS_PERMISSION,
			    "%s: '%s' is not yours, and only its owner can seal it", store->name,
			    name.text);
	case -EXDEV:
		return fail(STATUS_INPUT, "%s: '%s' is on another filesystem", store->name,
			    name.text);
	case -EIDRM:
		return fail(
			STATUS_INCOMPLETE,
			"%s: '%s' is gone, or is not the file that was added, so no answer can be given: put that file back; or add it under its new name, if its rows are wanted, and then run 'grafitectl repair' to take the file that has this name now",
			store->name, name.text);
	default:
		return store_fail(store, error);
	}
}

void store_note_first_extent(const struct store *store)
{
	struct grafite_info info = { .size = sizeof(info) };

	/* These forget no run, so there is no other to warn of. */
	if (store->is_directory || (!grafite_device_info(store->handle, &info) && info.log_state))
		return;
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

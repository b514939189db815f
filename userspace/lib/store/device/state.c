// SPDX-License-Identifier: MIT
#include "state.h"

#include <fcntl.h>
#include <grafite/disk.h>
#include <sys/param.h>
#include <unistd.h>

#include "lib/store/disk/signature.h"

/* The page cache drops only whole folios, which may be this large. */
#define LARGEST_FOLIO (UINT64_C(2) << 20)

const char *grafite_log_advice(enum grafite_log_state state)
{
	static const char *const advice[] = {
		[GRAFITE_LOG_DAMAGED] =
			"the log could not bring back the keyspaces that 'grafitectl keyspaces' shows as damaged: run 'grafitectl repair --all' or, if memory was short, open the device again with a larger --max-memory",
		[GRAFITE_LOG_LOST] =
			"the log is lost, or is not of the same moment as the data, so any keyspace may be missing: run 'grafitectl repair --all'",
		[GRAFITE_LOG_FAILING] =
			"the metadata area cannot be written, so commits and overwrites fail: mend its device",
		[GRAFITE_LOG_DETACHED] =
			"the metadata area is not this data's, or could not be read, so the device takes no writes: close it and open it again, with the right --metadata if it has one; only if the area is gone for good, see 'grafitectl format --help'",
	};

	return (size_t)state < ARRAY_SIZE(advice) ? advice[state] : NULL;
}

int gf_device_info(const struct grafite_store *store, struct grafite_info *info)
{
	int err;

	info->size = sizeof(*info);
	err = grafite_device_info(store->device, info);
	return err ? gf_fail_call(store->name, err) : 0;
}

int gf_device_fail(const struct grafite_store *store, int err)
{
	struct grafite_info info = { .size = sizeof(info) };
	const char *advice;

	grafite_device_info(store->device, &info);
	advice = grafite_log_advice(info.log_state);
	if (err == -EIO && advice)
		return gf_fail(err, "%s: %s", store->name, advice);
	if (err == -ENOSPC)
		return gf_fail(
			err,
			"%s: the metadata area is full, so nothing was changed: build the filters with fewer --bits, or move it to a larger device with 'grafitectl format --keep-data --metadata'",
			store->name);
	if (err != -ENODATA)
		return gf_fail_call(store->name, err);
	if (!advice && info.log_state == GRAFITE_LOG_NONE)
		advice =
			"check --keyspace, or load all its extents at once with 'grafitectl load NAME --manifest FILE'";
	return gf_fail(err,
		       "%s: no filters are loaded in keyspace %" PRIu32
		       ", which does not mean \"empty\": %s",
		       store->name, store->keyspace, advice ?: "check --keyspace, or add a run");
}

int gf_device_describe(const struct grafite_store *store, uint32_t keyspace, uint64_t hold,
		       uint64_t id, struct grafite_description **description)
{
	const int err = grafite_describe(store->device, keyspace, hold, id, description);

	if (err == -ENOENT)
		return gf_fail_no_run_in(store, keyspace, id);
	return err ? gf_device_fail(store, err) : 0;
}

static int take_recipe(const struct grafite_store *store, uint32_t keyspace, uint64_t hold,
		       uint64_t id, struct array *recipe)
{
	struct grafite_description *run;
	int err = grafite_describe(store->device, keyspace, hold, id, &run);

	if (err)
		return err;
	if (gf_is_recipe(run->note) &&
	    !array_append_bytes(recipe, grafite_bytes_data(run->note), run->note.length))
		err = -ENOMEM;
	grafite_description_free(run);
	return err;
}

/* Finds the greatest id without a listing, whose cost would grow with the keyspace. */
static int find_last_id(const struct grafite_store *store, uint32_t keyspace, uint64_t hold,
			uint64_t *id)
{
	struct grafite_extent next = {};
	struct grafite_ioc_list list = {
		.size = sizeof(list),
		.keyspace = keyspace,
		.extents = gf_pointer(&next),
		.max_extents = 1,
		.extent_stride = sizeof(next),
		.hold = hold,
	};
	int err = 0;

	*id = 0;
	for (uint64_t limit = UINT64_MAX, step = 1; *id < limit && !err;) {
		list.first_id = *id + MIN(step, (limit - *id - 1) / 2 + 1);
		err = gf_call(store->device->handle, GRAFITE_IOC_LIST, &list);
		if (list.nr_extents)
			*id = next.id;
		else
			limit = list.first_id - 1;
		step = MAX(step, 2 * step);
	}
	return err;
}

int gf_device_held_recipe(const struct grafite_store *store, uint32_t keyspace, uint64_t hold,
			  struct array *recipe, uint64_t *id)
{
	struct grafite_listing *listing = NULL;
	int err = find_last_id(store, keyspace, hold, id);

	if (!err)
		err = take_recipe(store, keyspace, hold, *id, recipe);
	if (!err && !recipe->count)
		err = grafite_list_held(store->device, keyspace, hold, &listing);
	for (size_t i = listing ? listing->nr_extents : 0; i && !err && !recipe->count; i--) {
		*id = listing->extents[i - 1].id;
		err = take_recipe(store, keyspace, hold, *id, recipe);
	}
	grafite_listing_free(listing);
	return err && err != -ENOENT ? gf_device_fail(store, err) : 0;
}

int gf_device_find_recipe(const struct grafite_store *store, uint32_t keyspace,
			  struct array *recipe, uint64_t *id)
{
	uint64_t hold;
	int err = grafite_hold(store->device, keyspace, &hold, NULL);

	recipe->count = 0;
	if (err)
		return err == -ENODATA ? 0 : gf_device_fail(store, err);
	err = gf_device_held_recipe(store, keyspace, hold, recipe, id);
	grafite_release(store->device, hold);
	return err;
}

int gf_device_open_bytes(const struct grafite_store *store, uint64_t offset, uint64_t length)
{
	const int fd = fcntl(grafite_device_fd(store->device), F_DUPFD_CLOEXEC, 0);

	if (fd < 0)
		return gf_fail_errno(store->name);
	/* Writes from a device stacked on this one, or from below it, pass its cache by. */
	posix_fadvise(fd, (off_t)(offset / LARGEST_FOLIO * LARGEST_FOLIO),
		      (off_t)(length + 2 * LARGEST_FOLIO), POSIX_FADV_DONTNEED);
	return fd;
}

/*
 * The lock is on the file that commits are bound to. The module keeps that file until a commit's
 * outcome is known, so the room of a killed caller is not taken while its commit may still land.
 */
static int set_lock(const struct gf_device_store *store, short type)
{
	const struct flock lock = { .l_type = type };

	if (TEMP_FAILURE_RETRY(fcntl(grafite_device_fd(store->common.device), F_OFD_SETLKW, &lock)))
		return gf_fail_errno(store->common.name);
	return 0;
}

static int open_io(struct gf_device_store *store)
{
	const int fd = grafite_device_fd(store->common.device);
	char signature[GF_SIGNATURE_SIZE];

	store->has_filesystem = store->info.max_user_memory || gf_find_signature(fd, signature);
	return gf_io_reopen(&store->io, store->common.name, fd, O_RDWR);
}

static int catch_up(struct gf_device_store *store)
{
	const struct grafite_store *common = &store->common;
	const struct grafite_info *info = &store->info;
	const uint64_t history = info->history;
	int err = gf_device_info(common, &store->info);

	if (info->history != history || info->log_state == GRAFITE_LOG_NONE)
		store->is_current = false;
	if (!err && !store->io.buffer)
		err = open_io(store);
	gf_roster_locate(&store->roster, info->formatted_size);
	if (!err && info->log_state != GRAFITE_LOG_DETACHED)
		err = gf_roster_open(&store->roster, &store->io, info->disk_id, info->history);
	if (err || store->is_current)
		return err;
	err = gf_runs_list(&store->runs, common);
	if (!err)
		err = gf_device_find_recipe(common, common->keyspace, &store->recipe,
					    &store->recipe_id);
	store->is_current = !err;
	return err;
}

int gf_device_lock(struct gf_device_store *store)
{
	int err;

	if (store->process != getpid())
		return gf_fail(-EBADF, "%s: was opened before a fork: open it again to change it",
			       store->common.name);
	TEMP_FAILURE_RETRY(sem_wait(&store->turn));
	err = set_lock(store, F_WRLCK) ?: catch_up(store);
	if (err)
		gf_device_unlock(store);
	return err;
}

void gf_device_unlock(struct gf_device_store *store)
{
	set_lock(store, F_UNLCK);
	sem_post(&store->turn);
}

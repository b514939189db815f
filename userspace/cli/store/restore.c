// SPDX-License-Identifier: MIT
#include "restore.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>

#include "records.h"

/**
 * struct restorer - the commit of one keyspace, under way
 * @store: the directory, with that keyspace
 * @flags: enum restore_flags
 * @loaded: the keyspace as it is, or NULL
 * @transaction: what is staged so far
 * @count: how many extents that is
 */
struct restorer {
	struct store store;
	unsigned int flags;
	struct grafite_listing *loaded;
	struct grafite_transaction *transaction;
	size_t count;
};

static bool is_as_recorded(int fd, const struct run_record *record)
{
	struct stat file;

	return !fstat(fd, &file) && file.st_ino == record->inode &&
	       (uint64_t)file.st_size == record->size &&
	       file.st_ctim.tv_sec == record->changed.tv_sec &&
	       file.st_ctim.tv_nsec == record->changed.tv_nsec;
}

/* Sets @why the run has to come in stale, or NULL. Only an error that ends the load is returned. */
static int stage_fresh(const struct restorer *restorer, const struct run_record *record,
		       struct run *run, const char **why)
{
	const bool verify = record->recent || (restorer->flags & RESTORE_VERIFY);
	int error;

	*why = "cannot be opened";
	if (run->fd < 0)
		return 0;
	*why = "has a damaged record";
	if (record->has_filter && !run->built.filter)
		return 0;

	/* Sealed first, so that it cannot change after the comparison. */
	error = run_stage(run, restorer->transaction, verify ? GRAFITE_ADD_VERIFY : 0);
	if (error == -ENOMEM || error == -EDQUOT || error == -E2BIG || error == -ESTALE)
		return error;
	if (error == -ETXTBSY)
		*why = "is open for writing";
	else if (error == -EACCES || error == -EPERM)
		*why = "has another owner, or fewer readers than the directory";
	else if (error || !is_as_recorded(run->fd, record))
		*why = "has changed";
	else
		*why = NULL;
	if (*why)
		return grafite_unstage(restorer->transaction, run->place.id);
	return 0;
}

static int stage_stale(const struct restorer *restorer, const struct run *run)
{
	grafite_attach_file(restorer->transaction, -1, run->file);
	if (run->built.filter)
		return grafite_add(restorer->transaction, &run->place, run->built.filter,
				   GRAFITE_ADD_STALE);
	return grafite_add_stale(restorer->transaction, &run->place, run->types.key,
				 run->types.group);
}

/* Repair needs the filter's note. Its keys must go, since no seal tells who may learn them. */
static int keep_only_note(struct run *run)
{
	struct grafite_options options = {
		.size = sizeof(options),
		.key_type = run->types.key,
		.group_type = run->types.group,
	};
	struct grafite_filter *full = run->built.filter;
	int error;

	if (!full)
		return 0;
	run->built.filter = NULL;
	options.note = grafite_filter_note(full, &options.note_size);
	if (run->types.key == GRAFITE_KEY_BYTES)
		error = grafite_build_bytes(NULL, 0, &options, &run->built.filter);
	else
		error = grafite_build_grouped(NULL, 0, &options, &run->built.filter);
	grafite_filter_free(full);
	return error;
}

static int stage(const struct restorer *restorer, const struct run_record *record, struct run *run)
{
	const char *why;
	int error;

	run->fd = openat(grafite_device_fd(restorer->store.handle), run->file,
			 O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	if (record->has_filter && grafite_filter_open(record->image.bytes, record->image.length,
						      &run->built.filter, NULL) == -ENOMEM)
		return -ENOMEM;
	error = stage_fresh(restorer, record, run, &why);
	if (error || !why)
		return error;

	note("%s: '%s' %s, so extent %" PRIu64 " comes in stale: see 'grafitectl repair'",
	     restorer->store.name, shown(record->file).text, why, run->place.id);
	error = keep_only_note(run);
	if (error)
		return error;
	return stage_stale(restorer, run);
}

static enum status take_record(struct restorer *restorer, struct record_name name)
{
	const bool is_loaded = restorer->loaded && listing_find(restorer->loaded, name.id);
	struct run run = RUN_INIT;
	struct run_record record;
	struct input input;
	enum status status;

	if (is_loaded && (restorer->flags & RESTORE_MISSING))
		return STATUS_OK;
	/* If this fails, so does the commit. */
	if (is_loaded)
		grafite_drop(restorer->transaction, name.id);
	restorer->count++;

	status = records_read(restorer->store.records, name, &input, &record);
	if (!status) {
		int error;

		run.place = (struct grafite_place){ .id = name.id, .length = record.size };
		run.types = record.types;
		run.file = strndup(record.file.bytes, record.file.length);
		error = run.file ? stage(restorer, &record, &run) : -ENOMEM;
		if (error)
			status = store_fail(&restorer->store, error);
	}
	run_free(&run);
	input_close(&input);
	return status;
}

static enum status restore_keyspace(struct restorer *restorer, const struct record_name *names,
				    size_t count)
{
	const struct store *store = &restorer->store;
	enum status status = store_list_if_any(store, &restorer->loaded);

	if (!status)
		status = store_begin(store, &restorer->transaction);
	for (size_t i = 0; i < count && !status; i++)
		status = take_record(restorer, names[i]);
	if (!status && restorer->count)
		status = store_commit(store, restorer->transaction, 0);
	grafite_end(restorer->transaction);
	grafite_listing_free(restorer->loaded);
	return status;
}

enum status restore(const struct store *store, unsigned int flags)
{
	struct array all = {};
	enum status status = records_list(store->records, &all);
	const struct record_name *names = all.items;
	bool found = false;

	for (size_t first = 0, end = 0; first < all.count && !status; first = end) {
		struct restorer restorer = { .store = *store, .flags = flags };

		restorer.store.keyspace = names[first].keyspace;
		while (end < all.count && names[end].keyspace == names[first].keyspace)
			end++;
		if ((flags & RESTORE_ONE_KEYSPACE) && names[first].keyspace != store->keyspace)
			continue;
		found = true;
		status = restore_keyspace(&restorer, names + first, end - first);
	}
	free(all.items);
	if (!status && !found && !(flags & RESTORE_MISSING))
		return fail(
			STATUS_INCOMPLETE,
			"%s: nothing is recorded there to load: give each run to 'grafitectl add'",
			store->name);
	return status;
}

// SPDX-License-Identifier: MIT
#include "directory.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <mntent.h>
#include <time.h>
#include <unistd.h>

#include "records.h"
#include "restore.h"

#define NS_PER_SECOND 1000000000
/* The kernel stamps files by a clock that ticks at least this often. */
#define TICK_NS 10000000

static const char *name_of(const struct grafite_description *extent)
{
	return grafite_bytes_data(extent->label);
}

static enum status open_regular(int directory, const char *path, int *fd, uint64_t *size)
{
	struct stat file;

	*fd = openat(directory, path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	if (*fd < 0 || fstat(*fd, &file))
		return fail_file(path);
	if (!S_ISREG(file.st_mode))
		return fail(STATUS_INPUT, "%s: is not a regular file", path);
	*size = file.st_size;
	return STATUS_OK;
}

/* A stale extent is whatever has its name now. */
static enum status open_stale(const struct store *store, const char *name,
			      struct grafite_span *span, int *fd)
{
	const int directory = grafite_device_fd(store->handle);
	enum status status;
	uint64_t size = 0;

	if (faccessat(directory, name, F_OK, 0) && errno == ENOENT)
		return fail(
			STATUS_INCOMPLETE,
			"%s: '%s' is gone: put it back or, if its rows are to go too, drop extent %" PRIu64,
			store->name, shown(text_of(name)).text, (uint64_t)span->id);
	status = open_regular(directory, name, fd, &size);
	if (!status) {
		span->length = size;
	} else if (*fd >= 0) {
		close(*fd);
		*fd = -1;
	}
	return status;
}

static enum status open_data(const struct store *store, struct grafite_span *span, int *fd)
{
	struct grafite_description *extent;
	enum status status = store_describe(store, span->id, &extent);

	if (status)
		return status;
	if (span->flags) {
		status = open_stale(store, name_of(extent), span, fd);
	} else {
		*fd = grafite_open_file(store->handle, extent);
		if (*fd < 0)
			status = store_fail_file(store, name_of(extent), *fd);
	}
	grafite_description_free(extent);
	return status;
}

/* Whether all who may enter @top may, by its mode, enter @folder too. */
static bool is_as_open(const struct stat *folder, const struct stat *top)
{
	if (folder->st_mode & S_IXOTH)
		return true;
	if (top->st_mode & S_IXOTH)
		return false;
	return !(top->st_mode & S_IXGRP) ||
	       ((folder->st_mode & S_IXGRP) && folder->st_gid == top->st_gid);
}

/* The module looks at the file's own rights alone. */
static enum status check_folders(const struct store *store, const char *name)
{
	const int directory = grafite_device_fd(store->handle);
	struct stat top, folder;
	char path[PATH_MAX];

	for (const char *end = strchr(name, '/'); end; end = strchr(end + 1, '/')) {
		snprintf(path, sizeof(path), "%.*s", (int)(end - name), name);
		if (fstat(directory, &top) || fstatat(directory, path, &folder, 0))
			return fail_file(path);
		if (!is_as_open(&folder, &top))
			return store_fail_file(store, path, -EACCES);
	}
	return STATUS_OK;
}

/* The path of a file from the directory, in memory of its own. */
static enum status find_name(const struct store *store, const char *path, char **name)
{
	char directory[PATH_MAX], file[PATH_MAX];
	size_t length;

	if (!realpath(store->name, directory))
		return fail_file(store->name);
	if (!realpath(path, file))
		return fail_file(path);
	length = strcmp(directory, "/") != 0 ? strlen(directory) : 0;
	if (strncmp(file, directory, length) != 0 || file[length] != '/')
		return fail(STATUS_INPUT, "%s: is not in %s: move it there first", path,
			    store->name);
	*name = strdup(file + length + 1);
	return *name ? STATUS_OK : fail_memory();
}

static enum status import(const struct store *store, const struct import *import, struct run *run)
{
	enum status status;
	struct input rows;

	if (import->at.given || !strcmp(import->path, "-"))
		return fail_usage(
			"in a directory the run is a file that is there: give its path, and no --at");
	status = find_name(store, import->path, &run->file);
	if (!status)
		status = check_folders(store, run->file);
	if (!status)
		status = open_regular(AT_FDCWD, import->path, &run->fd, &run->place.length);
	if (status)
		return status;

	/* Once it is sealed, its size and checksum are compared with these. */
	input_open_part(&rows, import->path, run->fd, 0, run->place.length);
	status = build_from(&import->recipe, &rows, BUILD_ANY_ORDER | BUILD_NOTE, &run->built);
	input_close(&rows);
	return status;
}

typedef enum status extent_visitor(const struct store *store,
				   const struct grafite_description *extent, const void *context);

static enum status visit_extents(const struct store *store, extent_visitor *visit,
				 const void *context)
{
	struct grafite_listing *listing = NULL;
	enum status status = store_list_if_any(store, &listing);

	for (size_t i = 0; !status && listing && i < listing->nr_extents; i++) {
		struct grafite_description *extent;
		const int error = grafite_describe(store->handle, store->keyspace, store->hold,
						   listing->extents[i].id, &extent);

		/* It has just been dropped. */
		if (error == -ENOENT || error == -ENODATA)
			continue;
		if (error) {
			status = store_fail(store, error);
			break;
		}
		status = visit(store, extent, context);
		grafite_description_free(extent);
	}
	grafite_listing_free(listing);
	return status;
}

static enum status check_name(const struct store *store, const struct grafite_description *extent,
			      const void *context __attribute__((unused)))
{
	int fd;

	/* A stale one is in every answer, and one with no label has no name to lose. */
	if (extent->details->extent.flags || !extent->label.length)
		return STATUS_OK;
	fd = grafite_open_file(store->handle, extent);
	if (fd < 0)
		return store_fail_file(store, name_of(extent), fd);
	close(fd);
	return STATUS_OK;
}

/* The module knows inodes. A name that has passed to another file would hide that one's rows. */
static enum status confirm(const struct store *store)
{
	return visit_extents(store, check_name, NULL);
}

static enum status lock_records(struct store *store)
{
	struct grafite_transaction *transaction;
	enum status status = store_begin(store, &transaction);
	int error;

	if (status)
		return status;
	/* Only the owner may, so this keeps anyone else from making the folder. */
	error = grafite_rollback(transaction);
	grafite_end(transaction);
	if (error)
		return store_fail(store, error);
	return records_open(&store->records, grafite_device_fd(store->handle), store->name);
}

static enum status begin_change(struct store *store)
{
	enum status status = lock_records(store);

	if (!status)
		status = restore(store, RESTORE_MISSING | RESTORE_ONE_KEYSPACE);
	return status;
}

static bool is_recent(struct timespec changed)
{
	/* Some filesystems keep whole seconds. */
	const int64_t grain = changed.tv_nsec ? TICK_NS : NS_PER_SECOND + TICK_NS;
	struct timespec now;

	clock_gettime(CLOCK_REALTIME_COARSE, &now);
	if (now.tv_sec > changed.tv_sec + 2)
		return false;
	if (now.tv_sec < changed.tv_sec)
		return true;
	return (now.tv_sec - changed.tv_sec) * NS_PER_SECOND + now.tv_nsec - changed.tv_nsec <=
	       grain;
}

static enum status check_other(const struct store *store, const struct grafite_description *extent,
			       const void *context)
{
	const struct run *run = context;
	const uint64_t id = extent->details->extent.id;

	if (id == run->place.id || strcmp(name_of(extent), run->file) != 0)
		return STATUS_OK;
	return fail(STATUS_INPUT,
		    "%s: '%s' is extent %" PRIu64
		    " already: to build its filter again, run 'grafitectl repair'",
		    store->name, shown(text_of(run->file)).text, id);
}

static enum status record(const struct store *store, const struct run *run)
{
	struct run_record record = { .file = text_of(run->file), .types = run->types };
	const enum status status = visit_extents(store, check_other, run);
	struct stat file;

	if (status)
		return status;
	/* A crash must not leave the record with a file that lacks its last writes. */
	if (fsync(run->fd) || fstat(run->fd, &file))
		return fail_file(run->file);
	record.inode = file.st_ino;
	record.size = file.st_size;
	record.changed = file.st_ctim;
	record.recent = is_recent(file.st_ctim);
	record.has_filter = run->built.filter;
	if (record.has_filter)
		record.image.bytes = grafite_filter_image(run->built.filter, &record.image.length);
	return records_write(store->records, (struct record_name){ store->keyspace, run->place.id },
			     &record);
}

static enum status forget(const struct store *store, const uint64_t *id)
{
	const struct record_name *name;
	struct array names = {};
	enum status status;

	if (id)
		return records_remove(store->records, (struct record_name){ store->keyspace, *id });
	status = records_list(store->records, &names);
	name = names.items;
	for (size_t i = 0; i < names.count && !status; i++)
		if (name[i].keyspace == store->keyspace)
			status = records_remove(store->records, name[i]);
	free(names.items);
	return status;
}

static const struct store_ops directory_ops = {
	.open_data = open_data,
	.import = import,
	.begin_change = begin_change,
	.record = record,
	.forget = forget,
	.confirm = confirm,
	.how_to_load = "check --keyspace or, after a mount, run 'grafitectl load' on the directory",
};

static struct label filesystem_of(const char *path)
{
	struct label type = format_label("another filesystem");
	FILE *mounts = setmntent("/proc/self/mounts", "re");
	struct stat directory, mounted;
	char real[PATH_MAX];

	if (!mounts)
		return type;
	if (realpath(path, real) && !stat(real, &directory))
		for (struct mntent *mount = getmntent(mounts); mount; mount = getmntent(mounts))
			if (text_starts(text_of(real), mount->mnt_dir) &&
			    !stat(mount->mnt_dir, &mounted) && mounted.st_dev == directory.st_dev)
				type = format_label("%s", mount->mnt_type);
	endmntent(mounts);
	return type;
}

enum status directory_open(struct store *store, const char *path)
{
	const int error = grafite_open(path, O_RDONLY, &store->handle);

	store->name = path;
	store->ops = &directory_ops;
	store->is_directory = true;
	if (error == -EMEDIUMTYPE)
		return fail(STATUS_DEVICE, "%s: is on %s, and only ext4 and XFS can hold a store",
			    path, filesystem_of(path).text);
	if (error)
		return store_fail(store, error);
	return STATUS_OK;
}

enum status directory_load(struct store *store, bool one_keyspace, bool verify)
{
	const enum status status = lock_records(store);
	unsigned int flags = 0;

	if (status)
		return status;
	if (one_keyspace)
		flags |= RESTORE_ONE_KEYSPACE;
	if (verify)
		flags |= RESTORE_VERIFY;
	return restore(store, flags);
}

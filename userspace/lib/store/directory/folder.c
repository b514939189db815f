// SPDX-License-Identifier: MIT
#include "folder.h"

#include <dirent.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/file.h>
#include <unistd.h>

#define LOCK "lock"
#define OTHERS_READ (S_IRGRP | S_IXGRP | S_IROTH | S_IXOTH)

static const char *const suffixes[] = {
	[GF_FILE_MEMBERS] = "members", [GF_FILE_BOUNDS] = "bounds", [GF_FILE_FILTERS] = "filters",
	[GF_FILE_DRAFT] = "draft",     [GF_FILE_INTENT] = "intent", [GF_FILE_HEAD] = "head",
	[GF_FILE_OLD] = "run",
};

struct gf_file_name gf_folder_name(struct gf_folder_file file)
{
	struct gf_file_name name;

	if (file.kind == GF_FILE_HEAD || file.kind == GF_FILE_DRAFT)
		snprintf(name.text, sizeof(name.text), "%" PRIu32 ".%s", file.keyspace,
			 suffixes[file.kind]);
	else
		snprintf(name.text, sizeof(name.text), "%" PRIu32 "-%" PRIu64 ".%s", file.keyspace,
			 file.number, suffixes[file.kind]);
	return name;
}

struct gf_file_name gf_placed_name(uint32_t keyspace, uint64_t number)
{
	struct gf_file_name name;

	snprintf(name.text, sizeof(name.text), GF_PLACED_PREFIX "%" PRIu32 "-%" PRIu64, keyspace,
		 number);
	return name;
}

bool gf_is_reserved(const char *name)
{
	return !strcmp(name, ".") || !strcmp(name, "..") || !strcmp(name, GF_FOLDER);
}

static bool parse_name(const char *name, struct gf_folder_file *file)
{
	char *end;

	file->keyspace = strtoul(name, &end, 10);
	file->number = *end == '-' ? strtoull(end + 1, NULL, 10) : 0;
	for (file->kind = 0; file->kind < ARRAY_SIZE(suffixes); file->kind++)
		if (!strcmp(name, gf_folder_name(*file).text))
			return true;
	return false;
}

bool gf_folder_is_ours(const struct gf_folder *folder)
{
	const uid_t user = geteuid();

	return !user || user == folder->owner;
}

int gf_folder_open(struct gf_folder *folder, struct gf_directory *directory)
{
	struct stat top, own;

	*folder = (struct gf_folder){ .directory = directory, .lock = -1 };
	folder->fd = openat(directory->fd, GF_FOLDER,
			    O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
	if (folder->fd < 0 && errno == ENOENT)
		return 0;
	if (folder->fd < 0 || fstat(folder->fd, &own) || fstat(directory->fd, &top))
		return gf_fail_path(directory, GF_FOLDER);
	folder->owner = own.st_uid;
	folder->group = own.st_gid;
	/* Elsewhere, whoever could make the folder could as well take the files away. */
	if ((top.st_mode & S_ISVTX) && own.st_uid && own.st_uid != top.st_uid &&
	    own.st_uid != geteuid())
		return gf_fail(-EACCES,
			       "%s: anyone could have made its " GF_FOLDER
			       ", which is not yours: keep your files in a directory of your own",
			       directory->store.name);
	return 0;
}

/* What root makes has to be the owner's. */
static int hand_over(const struct gf_folder *folder, int fd, mode_t mode)
{
	/* Some filesystems have neither modes nor owners to set. */
	fchmod(fd, mode);
	if (!geteuid() && folder->owner && fchown(fd, folder->owner, folder->group))
		return -errno;
	return 0;
}

static int open_part(const struct gf_folder *folder, const char *name, int flags, mode_t mode)
{
	const int fd = openat(folder->fd, name, flags | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC, mode);
	struct stat file;
	int err = 0;

	if (fd < 0)
		return -errno;
	if (flags & O_CREAT)
		err = hand_over(folder, fd, mode);
	else if (fstat(fd, &file) || !S_ISREG(file.st_mode))
		err = -EIO;
	/* Root must not write to a file that the owner has linked here and could not write to. */
	else if ((flags & O_ACCMODE) && file.st_uid != folder->owner)
		err = -EACCES;
	if (!err)
		return fd;
	close(fd);
	return err;
}

int gf_folder_open_file(const struct gf_folder *folder, struct gf_folder_file file, int flags)
{
	const bool is_secret = file.kind == GF_FILE_BOUNDS || file.kind == GF_FILE_FILTERS;

	if (folder->fd < 0)
		return -ENOENT;
	if (flags & O_CREAT) {
		gf_folder_remove(folder, file);
		flags |= O_EXCL;
	}
	return open_part(folder, gf_folder_name(file).text, flags, is_secret ? 0600 : 0644);
}

int gf_folder_remove(const struct gf_folder *folder, struct gf_folder_file file)
{
	return unlinkat(folder->fd, gf_folder_name(file).text, 0) && errno != ENOENT ? -errno : 0;
}

int gf_folder_fail(const struct gf_folder *folder, struct gf_folder_file file, int err)
{
	return gf_fail(err, "%s/" GF_FOLDER "/%s: %s", folder->directory->store.name,
		       gf_folder_name(file).text, strerror(-err));
}

/* The rights of others in @open that @part, if it is in the way, leaves them. */
static mode_t narrowed(const struct gf_folder *folder, mode_t open, const struct stat *part)
{
	const mode_t anyone = part->st_mode & (part->st_mode >> 3) & S_IRWXO;

	return open & (part->st_gid == folder->group ? part->st_mode : anyone | (anyone << 3));
}

/* Takes from others what they may not do in the folder @path. */
static int follow_rights(const struct gf_folder *folder, const char *path)
{
	struct stat own, part;
	mode_t open;

	if (fstat(folder->fd, &own))
		return gf_fail_path(folder->directory, GF_FOLDER);
	if (fstatat(folder->directory->fd, path, &part, 0))
		return 0;
	open = narrowed(folder, own.st_mode & OTHERS_READ, &part);
	/* Its files have names that can be guessed, so entering it is as good as listing it. */
	open &= ~((~open & (S_IRGRP | S_IROTH)) >> 2);
	if (open != (own.st_mode & OTHERS_READ))
		fchmod(folder->fd, open | S_IRWXU);
	return 0;
}

int gf_folder_guard(const struct gf_folder *folder, const char *name)
{
	char path[GRAFITE_MAX_LABEL_SIZE];
	int err = 0;

	snprintf(path, sizeof(path), "%s", name);
	for (char *slash; !err && (slash = strrchr(path, '/'));) {
		*slash = '\0';
		err = follow_rights(folder, path);
	}
	return err;
}

/*
 * Before it has a file, a new folder gets to be only as open as the directory. Only its owner's
 * chmod ever opens it further.
 */
static int make_and_open(struct gf_folder *folder, struct gf_directory *directory)
{
	const bool made = !mkdirat(directory->fd, GF_FOLDER, OTHERS_READ | S_IRWXU);
	int err = made || errno == EEXIST ? 0 : gf_fail_path(directory, GF_FOLDER);
	struct stat top;

	if (!err)
		err = gf_folder_open(folder, directory);
	if (err || folder->fd < 0)
		return err ?: -EAGAIN;
	if (!gf_folder_is_ours(folder))
		return gf_fail(-EACCES,
			       "%s: no permission: only the owner of its " GF_FOLDER
			       " can change it",
			       directory->store.name);
	if (fstat(directory->fd, &top))
		return gf_fail_errno(directory->store.name);
	/* Whoever made it may have been killed before this, and so before there was a lock. */
	if (faccessat(folder->fd, LOCK, F_OK, 0)) {
		if (!geteuid() && !folder->owner)
			folder->owner = top.st_uid;
		if (!fchown(folder->fd, -1, top.st_gid))
			folder->group = top.st_gid;
		hand_over(folder, folder->fd, narrowed(folder, OTHERS_READ, &top) | S_IRWXU);
	}
	if (made && fsync(directory->fd))
		return gf_fail_errno(directory->store.name);
	return follow_rights(folder, ".");
}

/* The lock is a file that only the owner can open, so that no reader can hold it. */
static int take_lock(struct gf_folder *folder, bool wait)
{
	struct stat lock;

	folder->lock = open_part(folder, LOCK, O_RDWR, 0);
	if (folder->lock == -ENOENT)
		folder->lock = open_part(folder, LOCK, O_RDWR | O_CREAT | O_EXCL, 0600);
	if (folder->lock == -ENOENT || folder->lock == -EEXIST)
		return -EAGAIN;
	if (folder->lock < 0) {
		errno = -folder->lock;
		return gf_fail_path(folder->directory, GF_FOLDER);
	}
	if (TEMP_FAILURE_RETRY(flock(folder->lock, wait ? LOCK_EX : LOCK_EX | LOCK_NB)) ||
	    fstat(folder->lock, &lock))
		return errno == EWOULDBLOCK ? -EBUSY : gf_fail_path(folder->directory, GF_FOLDER);
	/* Whoever had the lock may have removed the folder. */
	return lock.st_nlink ? 0 : -EAGAIN;
}

int gf_folder_lock(struct gf_folder *folder, struct gf_directory *directory, bool wait)
{
	for (;;) {
		int err;

		*folder = (struct gf_folder){ .directory = directory, .fd = -1, .lock = -1 };
		err = make_and_open(folder, directory);
		if (!err)
			err = take_lock(folder, wait);
		if (err && folder->lock >= 0) {
			close(folder->lock);
			folder->lock = -1;
		}
		if (err != -EAGAIN)
			return err;
		gf_folder_close(folder);
	}
}

int gf_folder_list(const struct gf_folder *folder, struct array *files)
{
	struct dirent **entries = NULL;
	const int count = folder->fd < 0 ? 0 : scandirat(folder->fd, ".", &entries, NULL, NULL);
	int err = count < 0 ? gf_fail_path(folder->directory, GF_FOLDER) : 0;

	for (int i = 0; i < count; i++) {
		struct gf_folder_file file;

		if (parse_name(entries[i]->d_name, &file) &&
		    !array_append(files, &file, sizeof(file)))
			err = gf_fail_memory();
		free(entries[i]);
	}
	free(entries);
	return err;
}

void gf_folder_unlock(struct gf_folder *folder)
{
	struct array files = {};

	if (folder->lock < 0)
		return;
	if (!gf_folder_list(folder, &files) && !files.count && !unlinkat(folder->fd, LOCK, 0))
		unlinkat(folder->directory->fd, GF_FOLDER, AT_REMOVEDIR);
	free(files.items);
	/* A child that was forked meanwhile shares the descriptor. */
	flock(folder->lock, LOCK_UN);
	close(folder->lock);
	folder->lock = -1;
}

void gf_folder_close(struct gf_folder *folder)
{
	if (!folder->directory)
		return;
	gf_folder_unlock(folder);
	if (folder->fd >= 0)
		close(folder->fd);
	folder->fd = -1;
}

// SPDX-License-Identifier: MIT
#include "admit.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/xattr.h>
#include <unistd.h>

/* Root must not put the keys of a file where a user who cannot read it would find them. */
static bool may_tell_owner(const struct gf_records *records, const char *name, int fd)
{
	const struct gf_folder *folder = &records->folder;
	struct stat file, link;

	if (geteuid() == folder->owner)
		return true;
	if (fstat(fd, &file))
		return false;
	if (file.st_uid == folder->owner)
		return true;
	return (file.st_mode & S_IROTH) && (file.st_mode & S_IRGRP) &&
	       fgetxattr(fd, "system.posix_acl_access", NULL, 0) < 0 && !strchr(name, '/') &&
	       !fstatat(folder->directory->fd, name, &link, AT_SYMLINK_NOFOLLOW) &&
	       S_ISREG(link.st_mode) && link.st_ino == file.st_ino;
}

static int fail_busy(const struct gf_directory *directory, const struct gf_member *member)
{
	return gf_fail(
		-ETXTBSY,
		"%s: '%s' is open for writing, or mapped for that: try again once its writer is done",
		directory->store.name, member->name);
}

static int get_ready(const struct gf_records *records, struct gf_member *member, int fd)
{
	const struct gf_directory *directory = records->folder.directory;
	struct gf_identity now;
	int err;

	if (!gf_identify(directory, fd, "", &now) || !gf_is_same_file(&member->seen, &now))
		return -ETXTBSY;
	if (!gf_is_unchanged(&member->seen, &now, records->head.is_immutable) &&
	    memcmp(&member->seen, &now, sizeof(now)) != 0) {
		member->is_changed |= !!(member->flags & (GF_MATCHES | GF_DIFFERS));
		member->flags &= ~(GF_MATCHES | GF_DIFFERS);
	}
	member->seen = now;
	err = gf_quiesce(directory, fd, &now);
	if (err == -ENOLCK && records->head.is_immutable)
		err = 0;
	if (!err && !may_tell_owner(records, member->name, fd))
		err = -ENOLCK;
	/* This also makes any mapping that a lease cannot see fault at its next write. */
	if (!err && !records->head.is_immutable && fdatasync(fd) && errno != EINVAL &&
	    errno != EROFS)
		err = gf_fail_path(directory, member->name);
	return err;
}

int gf_admit_open(const struct gf_records *records, struct gf_member *member)
{
	const struct gf_directory *directory = records->folder.directory;
	const int fd = gf_open_member(directory, member->name);
	int err;

	if (fd < 0)
		return fd == -ENOENT ? fail_busy(directory, member) :
				       gf_fail_path(directory, member->name);
	err = get_ready(records, member, fd);
	if (!err)
		return fd;
	close(fd);
	return err == -ETXTBSY ? fail_busy(directory, member) : err;
}

bool gf_is_blank(const struct gf_records *records)
{
	return !records->members.count && !*records->head.match;
}

int gf_admit_filter(struct gf_edit *edit, struct gf_member *member, int fd,
		    const struct grafite_filter *filter)
{
	const struct gf_directory *directory = edit->records.folder.directory;
	struct grafite_filter_info info = { .size = sizeof(info) };
	const struct gf_head *head = &edit->records.head;
	const char *store = directory->store.name;
	int err;

	if (!gf_is_still(directory, fd, "", &member->seen))
		return fail_busy(directory, member);
	grafite_filter_describe(filter, &info);
	if (info.key_type != head->key_type || info.group_type != head->group_type)
		return gf_fail(-EDOM,
			       "%s: '%s' differs from the keyspace in --type or --group-type",
			       store, member->name);
	if (!info.has_data_crc && !head->is_immutable)
		return gf_fail(-ENOMSG, "%s: the filter of '%s' has no checksum", store,
			       member->name);
	if (info.has_data && info.data_length != member->seen.size)
		return gf_fail(-EILSEQ, "%s: '%s' is not what its filter was built from", store,
			       member->name);
	err = gf_check_recipe(&directory->store, head->recipe, filter, member->name);
	return err ?: gf_edit_set_filter(edit, member, filter);
}

static bool path_of(int fd, char path[PATH_MAX])
{
	char link[32];

	snprintf(link, sizeof(link), "/proc/self/fd/%d", fd);
	return realpath(link, path);
}

int gf_name_of(const struct gf_directory *directory, int fd, char name[PATH_MAX])
{
	char top[PATH_MAX];
	size_t length;

	if (!path_of(directory->fd, top) || !path_of(fd, name))
		return -errno;
	length = strcmp(top, "/") != 0 ? strlen(top) : 0;
	if (strncmp(name, top, length) != 0 || name[length] != '/')
		return -EXDEV;
	memmove(name, name + length + 1, strlen(name + length));
	return 0;
}

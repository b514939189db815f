// SPDX-License-Identifier: MIT
#include "renames.h"

#include <fcntl.h>
#include <stdio.h>

#include "format.h"

struct seeker {
	const struct gf_directory *directory;
	struct array inodes; /* uint64_t, in order */
	int (*found)(void *context, const char *path);
	void *context;
	char path[PATH_MAX];
};

bool gf_find_new_name(const struct gf_directory *directory, const struct gf_member *member,
		      char name[PATH_MAX])
{
	const int prefix = (int)(basename(member->name) - member->name);
	const struct dirent *entry;
	struct gf_identity now;
	bool found = false;
	DIR *folder;

	snprintf(name, PATH_MAX, "%.*s", prefix, member->name);
	folder = gf_open_folder(directory, name);
	if (!folder)
		return false;
	while (!found && (entry = readdir(folder))) {
		if (entry->d_ino != member->seen.inode)
			continue;
		snprintf(name + prefix, PATH_MAX - prefix, "%s", entry->d_name);
		found = gf_identify(directory, directory->fd, name, &now) && now.born &&
			now.born == member->seen.born && now.inode == member->seen.inode;
	}
	closedir(folder);
	return found;
}

static bool is_apart(const struct statx *file)
{
	return S_ISLNK(file->stx_mode) || (file->stx_attributes & STATX_ATTR_MOUNT_ROOT);
}

/* The seeker's path is "" or ends with a slash. It passes over links, mounts and closed folders. */
/* NOLINTNEXTLINE(misc-no-recursion): each call lengthens the path. */
static int search_below(struct seeker *seeker)
{
	DIR *folder = gf_open_folder(seeker->directory, seeker->path);
	const size_t length = strlen(seeker->path);
	const struct dirent *entry;
	int err = 0;

	while (folder && !err && (entry = readdir(folder))) {
		const char *name = entry->d_name;
		struct statx file;

		if (gf_is_reserved(name) || length + strlen(name) + sizeof("/") > PATH_MAX ||
		    gf_stat(dirfd(folder), name, AT_SYMLINK_NOFOLLOW | AT_NO_AUTOMOUNT, &file) ||
		    is_apart(&file))
			continue;
		sprintf(seeker->path + length, "%s%s", name, S_ISDIR(file.stx_mode) ? "/" : "");
		if (S_ISDIR(file.stx_mode))
			err = search_below(seeker);
		else if (gf_is_member_name(seeker->path) &&
			 array_find(&seeker->inodes, &file.stx_ino, sizeof(uint64_t), compare_u64))
			err = seeker->found(seeker->context, seeker->path);
	}
	if (folder)
		closedir(folder);
	return err;
}

/* Searches the links and mounts on the way to @name, but for those on the way to the one before. */
static int search_apart(struct seeker *seeker, const char *name, const char *before)
{
	int err = 0;

	for (const char *slash = strchr(name, '/'); slash && !err; slash = strchr(slash + 1, '/')) {
		const int length = (int)(slash - name);
		struct statx folder;

		snprintf(seeker->path, PATH_MAX, "%.*s", length, name);
		if (!strncmp(name, before, length + 1) ||
		    gf_stat(seeker->directory->fd, seeker->path, AT_SYMLINK_NOFOLLOW, &folder) ||
		    !is_apart(&folder))
			continue;
		snprintf(seeker->path, PATH_MAX, "%.*s/", length, name);
		err = search_below(seeker);
	}
	return err;
}

int gf_find_added(const struct gf_records *records, int (*found)(void *context, const char *path),
		  void *context)
{
	struct seeker seeker = { records->folder.directory, .found = found, .context = context };
	const char *before = "";
	int err = 0;

	gf_for_each_member(member, records)
		if ((member->flags & GF_ADDED) &&
		    !array_append(&seeker.inodes, &member->seen.inode, sizeof(uint64_t)))
			err = gf_fail_memory();
	array_sort(&seeker.inodes, sizeof(uint64_t), compare_u64);
	if (!err && seeker.inodes.count)
		err = search_below(&seeker);
	gf_for_each_member(member, records) {
		if (!err && (member->flags & GF_ADDED)) {
			err = search_apart(&seeker, member->name, before);
			before = member->name;
		}
	}
	free(seeker.inodes.items);
	return err;
}

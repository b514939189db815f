// SPDX-License-Identifier: MIT
#include "scan.h"

#include <dirent.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <stdio.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "renames.h"

#define MAX_ATTEMPTS 20

/* A file counts under each of its names. */
#define MAX_FILES (4UL * GRAFITE_MAX_EXTENTS)

struct scanner {
	struct gf_scan *scan;
	const struct gf_directory *directory;
	const struct gf_records *records;
};

bool gf_matches(const char *pattern, const char *name)
{
	return !fnmatch(pattern, name, FNM_PATHNAME | FNM_PERIOD);
}

static bool is_absent(int error)
{
	return error == ENOENT || error == ENOTDIR || error == ELOOP;
}

/* Follows a symbolic link. */
static int look_at(struct scanner *scanner, int folder, const char *name, struct statx *file)
{
	if (gf_stat(folder, name, AT_SYMLINK_NOFOLLOW, file))
		return -1;
	if (!S_ISLNK(file->stx_mode))
		return 0;
	scanner->scan->is_unstamped = true;
	return gf_stat(folder, name, 0, file);
}

/* For a name that leads to nothing. A link's rows may be on a volume that is not mounted. */
static int check_link(const struct scanner *scanner, int folder, const char *name, const char *path)
{
	struct statx link;

	if (gf_stat(folder, name, AT_SYMLINK_NOFOLLOW, &link) || !S_ISLNK(link.stx_mode))
		return 0;
	return gf_fail(
		-EIDRM,
		"%s/%s: is a link to nothing: bring back what it led to or, if its rows are to go too, remove the link",
		scanner->directory->store.name, path);
}

/* @name is from @folder, and @path from the directory. */
static int take_file(struct scanner *scanner, int folder, const char *name, const char *path,
		     bool matches)
{
	const char *store = scanner->directory->store.name;
	struct gf_found found = { .matches = matches };
	struct statx file;

	if (look_at(scanner, folder, name, &file)) {
		if (!matches)
			return 0;
		if (!is_absent(errno))
			return gf_fail_path(scanner->directory, path);
		return check_link(scanner, folder, name, path);
	}
	if (matches && !S_ISREG(file.stx_mode) && !S_ISDIR(file.stx_mode))
		return gf_fail(-EINVAL, "%s/%s: matches the pattern, and is no regular file", store,
			       path);
	if (!S_ISREG(file.stx_mode))
		return 0;
	if (scanner->scan->files.count == MAX_FILES)
		return gf_fail(-E2BIG, "%s: takes at most %u files", store, GRAFITE_MAX_EXTENTS);
	found.now = gf_identity_of(scanner->directory, &file);
	found.device = makedev(file.stx_dev_major, file.stx_dev_minor);
	found.name = strdup(path);
	if (found.name && array_append(&scanner->scan->files, &found, sizeof(found)))
		return 0;
	free(found.name);
	return gf_fail_memory();
}

/* @prefix is "" or ends with a slash. */
static int stamp(struct scanner *scanner, const char *prefix)
{
	const struct gf_directory *directory = scanner->directory;
	struct gf_stamp stamp;

	if (!gf_identify(directory, directory->fd, prefix, &stamp.seen))
		return is_absent(errno) ? 0 : gf_fail_path(directory, prefix);
	gf_settle(&stamp.seen);
	stamp.name = strdup(prefix);
	if (stamp.name && array_append(&scanner->scan->stamps, &stamp, sizeof(stamp)))
		return 0;
	free((char *)stamp.name);
	return gf_fail_memory();
}

/* Whether the pattern names this very folder, or a member lies in it. */
static bool is_expected(const struct gf_records *records, const char *folder)
{
	const size_t length = strlen(folder);

	gf_for_each_member(member, records)
		if (!strncmp(member->name, folder, length) && member->name[length] == '/')
			return true;
	return !strncmp(records->head.match, folder, length) && records->head.match[length] == '/';
}

static int walk(struct scanner *scanner, const char *prefix, const char *pattern);

/* @pattern is what is left of it for this folder. */
/* NOLINTNEXTLINE(misc-no-recursion): each call takes one part of the pattern. */
static int take_entry(struct scanner *scanner, DIR *folder, const char *prefix, const char *pattern,
		      const char *name)
{
	const char *slash = strchrnul(pattern, '/');
	char path[PATH_MAX];
	struct statx target;

	snprintf(path, sizeof(path), "%.*s", (int)(slash - pattern), pattern);
	if (gf_is_reserved(name) || !gf_matches(path, name) ||
	    !strncmp(name, GF_PLACED_PREFIX, strlen(GF_PLACED_PREFIX)))
		return 0;
	if (snprintf(path, sizeof(path) - 1, "%s%s", prefix, name) >= (int)sizeof(path) - 1) {
		errno = ENAMETOOLONG;
		return gf_fail_path(scanner->directory, prefix);
	}
	if (!*slash)
		return take_file(scanner, dirfd(folder), name, path, true);
	if (look_at(scanner, dirfd(folder), name, &target) && is_absent(errno))
		return is_expected(scanner->records, path) ?
			       check_link(scanner, dirfd(folder), name, path) :
			       0;
	memcpy(strchr(path, '\0'), "/", sizeof("/"));
	return walk(scanner, path, slash + 1);
}

/* NOLINTNEXTLINE(misc-no-recursion) */
static int walk(struct scanner *scanner, const char *prefix, const char *pattern)
{
	int err = stamp(scanner, prefix);
	const struct dirent *entry;
	DIR *folder;

	if (err || !*pattern)
		return err;
	folder = gf_open_folder(scanner->directory, prefix);
	if (!folder)
		return is_absent(errno) ? 0 : gf_fail_path(scanner->directory, prefix);
	for (errno = 0; !err && (entry = readdir(folder)); errno = 0)
		err = take_entry(scanner, folder, prefix, pattern, entry->d_name);
	if (!err && errno)
		err = gf_fail_path(scanner->directory, prefix);
	closedir(folder);
	return err;
}

/* Stamps the folders on the way to an added file, but for those on the way to the one before. */
static int walk_to(struct scanner *scanner, const char *name, const char *before)
{
	char prefix[PATH_MAX];
	int err = 0;

	for (const char *slash = strchr(name, '/'); slash && !err; slash = strchr(slash + 1, '/')) {
		const int length = (int)(slash + 1 - name);

		snprintf(prefix, sizeof(prefix), "%.*s", length, name);
		if (strncmp(prefix, before, length) != 0)
			err = stamp(scanner, prefix);
	}
	if (err)
		return err;
	/* To be shut out is not to know that the file is gone. */
	if (strchr(name, '/') && faccessat(scanner->directory->fd, name, F_OK, AT_EACCESS) &&
	    !is_absent(errno))
		return gf_fail_path(scanner->directory, name);
	return take_file(scanner, scanner->directory->fd, name, name, false);
}

static int walk_to_added(struct scanner *scanner, const struct gf_records *records)
{
	const char **names = calloc(records->members.count + 1, sizeof(*names));
	size_t count = 0;
	int err = 0;

	if (!names)
		return gf_fail_memory();
	gf_for_each_member(member, records)
		if (member->flags & GF_ADDED)
			names[count++] = member->name;
	qsort(names, count, sizeof(*names), compare_strings);
	for (size_t i = 0; i < count && !err; i++)
		err = walk_to(scanner, names[i], i ? names[i - 1] : "");
	free(names);
	return err;
}

static int take_moved(void *context, const char *path)
{
	struct scanner *scanner = context;

	return take_file(scanner, scanner->directory->fd, path, path, false);
}

static int by_inode(const void *left, const void *right)
{
	const struct gf_found *a = *(struct gf_found *const *)left;
	const struct gf_found *b = *(struct gf_found *const *)right;

	if (a->now.inode != b->now.inode)
		return a->now.inode < b->now.inode ? -1 : 1;
	return (a > b) - (a < b);
}

/* A file may have been found both by the pattern and by its name. */
static int put_in_order(struct gf_scan *scan)
{
	struct gf_found *files = scan->files.items;
	size_t count = 0;

	array_sort(&scan->files, sizeof(*files), compare_strings);
	for (size_t i = 0; files && i < scan->files.count; i++) {
		if (!count || strcmp(files[i].name, files[count - 1].name) != 0) {
			files[count++] = files[i];
			continue;
		}
		files[count - 1].matches |= files[i].matches;
		free(files[i].name);
	}
	scan->files.count = count;
	scan->by_inode = calloc(count + 1, sizeof(struct gf_found *));
	if (!scan->by_inode)
		return gf_fail_memory();
	for (size_t i = 0; i < count; i++)
		scan->by_inode[i] = &files[i];
	qsort(scan->by_inode, count, sizeof(struct gf_found *), by_inode);
	return 0;
}

static bool has_all_of(const struct gf_scan *scan, const struct gf_scan *earlier)
{
	for (struct gf_found **file = earlier->by_inode; file && *file; file++) {
		const struct gf_found *again = *gf_scan_find_inode(scan, (*file)->now.inode);

		if (!again || again->now.inode != (*file)->now.inode)
			return false;
	}
	return earlier->by_inode;
}

/*
 * A file that is renamed during a scan can be missed under both names. So a scan counts if no name
 * has changed meanwhile or, in a busy folder, if it has lost no file since the scan before.
 */
int gf_scan(struct gf_scan *scan, const struct gf_records *records, bool far)
{
	struct scanner scanner = { scan, records->folder.directory, records };

	for (int attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
		struct gf_scan earlier = *scan;
		bool counts;
		int err;

		*scan = (struct gf_scan){ .is_unstamped = far };
		err = walk(&scanner, "", records->head.match);
		if (!err)
			err = walk_to_added(&scanner, records);
		if (!err && far)
			err = gf_find_added(records, take_moved, &scanner);
		if (!err)
			err = put_in_order(scan);
		counts = !err && (gf_stamps_hold(scanner.directory, &scan->stamps) ||
				  (attempt && has_all_of(scan, &earlier)));
		gf_scan_free(&earlier);
		if (err || counts)
			return err;
	}
	return gf_fail(-EAGAIN, "%s: its files keep being renamed or deleted: try again",
		       scanner.directory->store.name);
}

void gf_scan_free(struct gf_scan *scan)
{
	struct gf_stamp *stamps = scan->stamps.items;
	struct gf_found *files = scan->files.items;

	for (size_t i = 0; i < scan->files.count; i++)
		free(files[i].name);
	for (size_t i = 0; i < scan->stamps.count; i++)
		free((char *)stamps[i].name);
	free(files);
	free(stamps);
	free(scan->by_inode);
	*scan = (struct gf_scan){};
}

struct gf_found *gf_scan_find(const struct gf_scan *scan, const char *name)
{
	return array_find(&scan->files, &name, sizeof(struct gf_found), compare_strings);
}

struct gf_found **gf_scan_find_inode(const struct gf_scan *scan, uint64_t inode)
{
	size_t low = 0, high = scan->files.count;

	while (low < high) {
		const size_t middle = low + (high - low) / 2;

		if (scan->by_inode[middle]->now.inode < inode)
			low = middle + 1;
		else
			high = middle;
	}
	return &scan->by_inode[low];
}

bool gf_stamps_hold(const struct gf_directory *directory, const struct array *stamps)
{
	const struct gf_stamp *stamp = stamps->items;

	for (size_t i = 0; i < stamps->count; i++)
		if (!gf_is_still(directory, directory->fd, stamp[i].name, &stamp[i].seen))
			return false;
	return stamps->count;
}

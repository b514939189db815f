// SPDX-License-Identifier: MIT
#include "packing.h"

#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>
#include <zlib.h>

#define SUFFIX ".gz"
#define PIECE_SIZE 16384

struct twin_name {
	char text[PATH_MAX + sizeof(SUFFIX)];
};

static bool is_packed(const char *name)
{
	const char *suffix = strrchr(name, '.');

	return suffix && !strcmp(suffix, SUFFIX);
}

static void name_twin(const char *name, struct twin_name *twin)
{
	snprintf(twin->text, sizeof(twin->text), "%s" SUFFIX, name);
	if (is_packed(name))
		twin->text[strlen(name) - strlen(SUFFIX)] = '\0';
}

/* zlib reads a plain file as it is, and takes a stream that is cut short as one that ends there. */
static bool is_start_of(int part_fd, int whole_fd)
{
	gzFile part = gzdopen(fcntl(part_fd, F_DUPFD_CLOEXEC, 0), "r");
	gzFile whole = gzdopen(fcntl(whole_fd, F_DUPFD_CLOEXEC, 0), "r");
	char ours[PIECE_SIZE], theirs[PIECE_SIZE];
	int size;

	do
		size = gzread(part, ours, sizeof(ours));
	while (size > 0 && gzread(whole, theirs, size) == size && !memcmp(ours, theirs, size));
	gzclose(part);
	gzclose(whole);
	return !size;
}

static bool is_copy(const struct gf_records *records, const struct gf_scan *scan,
		    const struct gf_member *member)
{
	const struct gf_directory *directory = records->folder.directory;
	const struct gf_found *twin;
	struct twin_name name;
	int fd, twin_fd;
	bool found;

	name_twin(member->name, &name);
	twin = gf_scan_find(scan, name.text);
	if (!twin || !twin->is_taken)
		return false;
	fd = gf_open_member(directory, member->name);
	if (fd < 0)
		return false;
	twin_fd = gf_open_member(directory, twin->name);
	found = twin_fd >= 0 && gf_quiesce(directory, fd, &member->seen) &&
		is_start_of(fd, twin_fd) && gf_is_still(directory, twin_fd, "", &twin->now);
	if (twin_fd >= 0)
		close(twin_fd);
	close(fd);
	return found && !gf_has_copy(records, member);
}

static bool mark(struct gf_records *records, const struct gf_scan *scan, bool packed)
{
	bool found = false;

	gf_for_each_member(member, records) {
		if (member->flags & (GF_ADDED | GF_MATCHES) || is_packed(member->name) != packed)
			continue;
		member->is_copy = is_copy(records, scan, member);
		found |= member->is_copy;
	}
	return found;
}

bool gf_mark_copies(struct gf_records *records, const struct gf_scan *scan)
{
	bool found;

	gf_for_each_member(member, records)
		member->is_copy = false;
	/* Of two that hold the same, the packed one is the copy: it may still lack its checksum. */
	found = mark(records, scan, true);
	return mark(records, scan, false) || found;
}

bool gf_has_copy(const struct gf_records *records, const struct gf_member *member)
{
	struct twin_name name;

	name_twin(member->name, &name);
	gf_for_each_member(other, records)
		if (other->is_copy && !strcmp(other->name, name.text))
			return true;
	return false;
}

// SPDX-License-Identifier: MIT
#include "packing.h"

#include <stdio.h>
#include <unistd.h>
#include <zlib.h>

#define SUFFIX ".gz"
#define PIECE_SIZE 16384

static const struct gf_found *find_original(const struct gf_scan *scan, const char *name)
{
	const char *suffix = strrchr(name, '.');
	const struct gf_found *original;
	char stem[PATH_MAX];

	if (!suffix || strcmp(suffix, SUFFIX) != 0)
		return NULL;
	snprintf(stem, sizeof(stem), "%.*s", (int)(suffix - name), name);
	original = gf_scan_find(scan, stem);
	return original && original->is_taken ? original : NULL;
}

/* zlib takes a stream that is cut short as one that ends there. */
static bool unpacks_to_start(gzFile packed, int original)
{
	char ours[PIECE_SIZE], theirs[PIECE_SIZE];

	for (;;) {
		const int size = gzread(packed, ours, sizeof(ours));

		if (size <= 0)
			return !size;
		if (read(original, theirs, size) != size || memcmp(ours, theirs, size) != 0)
			return false;
	}
}

bool gf_is_being_packed(const struct gf_directory *directory, const struct gf_scan *scan,
			const struct gf_member *member)
{
	const struct gf_found *original = find_original(scan, member->name);
	int fd, original_fd;
	bool is_copy = false;
	gzFile packed = NULL;

	if (!original)
		return false;
	fd = gf_open_member(directory, member->name);
	if (fd < 0)
		return false;
	original_fd = gf_open_member(directory, original->name);
	if (original_fd >= 0 && gf_quiesce(directory, fd, &member->seen))
		packed = gzdopen(fd, "r");
	if (packed) {
		is_copy = unpacks_to_start(packed, original_fd) &&
			  gf_is_still(directory, original_fd, "", &original->now);
		gzclose(packed);
	} else {
		close(fd);
	}
	if (original_fd >= 0)
		close(original_fd);
	return is_copy;
}

bool gf_has_copy(const struct gf_records *records, const struct gf_member *member)
{
	const size_t length = strlen(member->name);

	gf_for_each_member(other, records)
		if (other->is_copy && !strncmp(other->name, member->name, length) &&
		    !strcmp(other->name + length, SUFFIX))
			return true;
	return false;
}

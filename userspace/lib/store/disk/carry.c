// SPDX-License-Identifier: MIT
/* Records do not say where they are, so a log moves as it is. */
#include "carry.h"

#include <fcntl.h>
#include <glob.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>

#include "lib/store/failure.h"

#define BLOCK_DEVICES "/sys/class/block/"

/* By half of the UUID, since a format that was cut short may have renewed the other half. */
static bool has_log_of(const struct gf_disk *disk, const struct gf_disk *data)
{
	const struct grafite_log_header *header = &disk->header;

	for (size_t i = 0; i < GRAFITE_LOG_COPIES && header->version; i++)
		if (!memcmp(header->uuid, data->labels[i].uuid, sizeof(header->uuid) / 2) &&
		    header->generation == data->labels[i].generation &&
		    header->history == data->labels[i].history)
			return true;
	return false;
}

static bool find_area(const struct gf_disk *data, struct gf_disk *area, char path[PATH_MAX])
{
	bool found = false;
	glob_t devices;

	if (glob(BLOCK_DEVICES "*", 0, NULL, &devices))
		return false;
	for (size_t i = 0; i < devices.gl_pathc && !found; i++) {
		snprintf(path, PATH_MAX, "/dev/%s", devices.gl_pathv[i] + strlen(BLOCK_DEVICES));
		gf_disk_close(area);
		found = !gf_disk_open(area, path, O_RDONLY | O_NONBLOCK) &&
			gf_is_separate(&area->header) && has_log_of(area, data);
	}
	globfree(&devices);
	return found;
}

/* Within one area this goes from the second half to the first, or nowhere. */
static int copy_log(struct gf_disk *from, struct gf_disk *to, struct grafite_log_header *header)
{
	const struct grafite_log_header *old = &from->header;
	const uint64_t source = le64toh(old->area_offset) + le64toh(old->log_start);
	const uint64_t target = le64toh(header->area_offset) + GF_LABELS_SIZE;
	const uint64_t size = le64toh(old->log_end) - le64toh(old->log_start);
	const uint64_t room = le64toh(header->area_size) - GF_LABELS_SIZE;
	int err = 0;

	if (size > room / 2)
		return gf_fail(-ENOSPC,
			       "%s: the log has %" PRIu64
			       " bytes, and half of the new area only %" PRIu64
			       ": give it a larger one",
			       from->io.name, size, room / 2);
	/*
	 * If this is cut short, a header of no moment tells the next attempt whose bytes these are.
	 */
	header->history = ~old->history;
	if (from != to)
		err = gf_disk_write(to, le64toh(header->area_offset), header);
	for (uint64_t done = 0; done < size && !err && (from != to || source != target);
	     done += GF_IO_SIZE) {
		const size_t piece = MIN(size - done, GF_IO_SIZE);

		err = gf_io_read(&from->io, source + done, piece);
		memmove(to->io.buffer, from->io.buffer, piece);
		if (!err)
			err = gf_io_write(&to->io, target + done, piece);
	}
	header->flags |= old->flags & htole32(GRAFITE_LOG_INCOMPLETE);
	header->data_size = old->data_size;
	header->greatest_version = old->greatest_version;
	header->log_end = htole64(GF_LABELS_SIZE + size);
	header->first_chain = old->first_chain;
	header->last_chain = old->last_chain;
	header->generation = old->generation;
	header->history = old->history;
	return err ?: gf_io_flush(&to->io);
}

int gf_carry_log(struct gf_disk *data, struct gf_disk *home, struct grafite_log_header *header)
{
	struct gf_disk elsewhere = {}, *from = NULL;
	char path[PATH_MAX];
	int err;

	if (has_log_of(home, data))
		from = home;
	else if (has_log_of(data, data))
		from = data;
	else if (gf_is_separate(&data->labels[0]) && find_area(data, &elsewhere, path))
		from = &elsewhere;
	if (from)
		err = gf_disk_check_size(data, &from->header) ?: copy_log(from, home, header);
	else
		err = gf_fail(
			-ENOENT,
			"%s: no device has its log: attach the old area; only if that is gone for good, give --force, and then run 'grafitectl repair --all'",
			data->io.name);
	gf_disk_close(&elsewhere);
	return err;
}

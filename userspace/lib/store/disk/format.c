// SPDX-License-Identifier: MIT
#include <fcntl.h>
#include <grafite/disk.h>
#include <inttypes.h>
#include <sys/param.h>
#include <sys/random.h>
#include <unistd.h>

#include "carry.h"
#include "lib/abi.h"
#include "lib/store/failure.h"
#include "roster.h"
#include "signature.h"

#define DATA_ALIGNMENT (UINT64_C(1) << 20)
/* By default the area takes this part of the device, and no more than max_memory could use. */
#define DEFAULT_PART 16
#define DEFAULT_MOST (GRAFITE_DEFAULT_MAX_MEMORY / 2 * 5)

/**
 * struct formatter - a format under way
 * @options: what is asked
 * @data: the disk
 * @home: the device of the area, which may be @data
 * @label: what the labels will say
 * @header: and the headers
 */
struct formatter {
	struct grafite_format_options options;
	struct gf_disk *data;
	struct gf_disk *home;
	struct grafite_log_header label;
	struct grafite_log_header header;
};

static bool has(const struct formatter *formatter, enum grafite_format_flags flag)
{
	return formatter->options.flags & flag;
}

static uint64_t choose_data_offset(const struct formatter *formatter)
{
	const struct gf_disk *data = formatter->data;
	uint64_t wanted = MIN(data->size / DEFAULT_PART, DEFAULT_MOST);

	if (has(formatter, GRAFITE_FORMAT_KEEP_DATA))
		return le64toh(data->labels[0].data_offset);
	if (formatter->home != data)
		return DATA_ALIGNMENT;
	if (formatter->options.area_size)
		wanted = GF_LABELS_SIZE + MIN(formatter->options.area_size, data->size);
	return roundup(MAX(wanted, 1), DATA_ALIGNMENT);
}

static int plan(struct formatter *formatter)
{
	const struct gf_disk *data = formatter->data, *home = formatter->home;
	const uint64_t data_offset = choose_data_offset(formatter);
	const uint64_t room = home == data ? data_offset - GF_LABELS_SIZE : home->size;
	const uint64_t area_size = (formatter->options.area_size ?: room) / GF_BLOCK * GF_BLOCK;
	struct grafite_log_header *label = &formatter->label;

	if (data_offset >= data->size)
		return gf_fail(-EINVAL,
			       "%s: its %" PRIu64
			       " bytes leave no room for data behind the first %" PRIu64,
			       data->io.name, data->size, data_offset);
	if (area_size > room || area_size < GRAFITE_LOG_MIN_AREA)
		return gf_fail(
			-EINVAL,
			"%s: an area needs at least %u bytes, and there is room for %" PRIu64,
			home->io.name, GRAFITE_LOG_MIN_AREA, room);
	*label = (struct grafite_log_header){
		.magic = GRAFITE_LOG_MAGIC,
		.version = htole32(GRAFITE_LOG_VERSION),
		.role = htole32(GRAFITE_LOG_ROLE_LABEL),
		.flags = htole32(home == data ? 0 : GRAFITE_LOG_SEPARATE),
		.data_offset = htole64(data_offset),
		.data_size = htole64(data->size - data_offset),
		.area_offset = htole64(home == data ? GF_LABELS_SIZE : 0),
		.area_size = htole64(area_size),
	};
	if (getrandom(label->uuid, sizeof(label->uuid), 0) != sizeof(label->uuid))
		return gf_fail_errno("getrandom");
	/* The roster is found by these two. */
	if (has(formatter, GRAFITE_FORMAT_KEEP_DATA)) {
		memcpy(label->uuid, data->labels[0].uuid, sizeof(label->uuid) / 2);
		label->data_size = data->labels[0].data_size;
	}
	formatter->header = *label;
	formatter->header.role = htole32(GRAFITE_LOG_ROLE_HEADER);
	formatter->header.log_start = htole64(GF_LABELS_SIZE);
	formatter->header.log_end = htole64(GF_LABELS_SIZE);
	return 0;
}

static int check_blank(struct gf_disk *disk, uint64_t offset, uint64_t length)
{
	uint64_t blank;
	const int err = gf_io_count_blank(&disk->io, offset, length, &blank);

	if (err || blank == length)
		return err;
	return gf_fail(-EEXIST,
		       "%s: has data at byte %" PRIu64
		       ", which would be lost: give --force only if you need none of the disk",
		       disk->io.name, offset + blank);
}

/* Makes sure that nothing of value is in the first @length bytes, or erases the signatures. */
static int take_over(const struct formatter *formatter, struct gf_disk *disk, uint64_t length)
{
	const bool force = has(formatter, GRAFITE_FORMAT_FORCE);
	const char *name = disk->io.name;
	char signature[GF_SIGNATURE_SIZE];
	int fd, err = 0;

	if (!force && (disk->labels[0].version || disk->header.version))
		return gf_fail(
			-EEXIST,
			"%s: is formatted already: give --force only if you need nothing on it, be it runs, files or another disk's log",
			name);
	fd = open(name, O_RDWR | O_CLOEXEC);
	if (fd < 0)
		return gf_fail_errno(name);
	/* A filesystem in the data of an earlier format would keep the store from using it. */
	if (force && (!gf_wipe_signatures(fd, 0) ||
		      (disk == formatter->data && !gf_wipe_signatures(fd, length))))
		err = gf_fail(-EIO, "%s: cannot erase its signatures: %m", name);
	if (!force && gf_find_signature(fd, signature))
		err = gf_fail(
			-EEXIST,
			"%s: has a signature of %s, which would be lost: give --force only if you need none of it",
			name, signature);
	close(fd);
	return err || force ? err : check_blank(disk, 0, length);
}

/*
 * The store writes only over blank blocks and its own. A disk that cannot be made blank at once,
 * such as a spinning or an encrypted one, gets a roster that claims all of it instead.
 */
static int clear_data(const struct formatter *formatter)
{
	const uint64_t offset = le64toh(formatter->label.data_offset);
	const uint64_t size = le64toh(formatter->label.data_size);
	struct gf_io *io = &formatter->data->io;
	const struct array no_runs = {};
	struct gf_roster roster;
	uint64_t disk_id;
	int err;

	gf_roster_locate(&roster, size);
	roster.start += offset;
	roster.end += offset;
	if (!has(formatter, GRAFITE_FORMAT_FORCE))
		return check_blank(formatter->data, roster.start, roster.end - roster.start);
	if (!fallocate(io->fd, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, (off_t)offset,
		       (off_t)size) ||
	    roster.start == roster.end)
		return 0;
	memcpy(&disk_id, formatter->label.uuid, sizeof(disk_id));
	err = gf_roster_open(&roster, io, le64toh(disk_id), 0);
	gf_roster_claim(&roster, 0, size);
	return err ?: gf_roster_replace(&roster, &no_runs, 0, 0);
}

/* Without its log, the disk gets an empty one that is known to be incomplete. */
static int keep_log(struct formatter *formatter)
{
	const struct grafite_log_header *labels = formatter->data->labels;
	const struct grafite_log_header *latest =
		&labels[le64toh(labels[1].generation) > le64toh(labels[0].generation)];
	struct grafite_log_header *header = &formatter->header;
	int err = gf_carry_log(formatter->data, formatter->home, header);

	if (err == -ENOENT && has(formatter, GRAFITE_FORMAT_FORCE)) {
		header->flags |= htole32(GRAFITE_LOG_INCOMPLETE);
		header->generation = htole64(le64toh(latest->generation) + 1);
		header->history = latest->history;
		err = 0;
	}
	formatter->label.generation = header->generation;
	formatter->label.history = header->history;
	return err;
}

static int prepare(struct formatter *formatter)
{
	const bool keeps_data = has(formatter, GRAFITE_FORMAT_KEEP_DATA);
	struct gf_disk *data = formatter->data, *home = formatter->home;
	bool is_own_area;
	int err;

	if (keeps_data && !data->labels[0].version)
		return gf_fail(-EINVAL,
			       "%s: has no label, so --keep-data cannot tell where its data starts",
			       data->io.name);
	if (data->is_read_only || home->is_read_only)
		return gf_fail_call((data->is_read_only ? data : home)->io.name, -EROFS);
	err = plan(formatter);
	is_own_area = keeps_data && !home->labels[0].version &&
		      !memcmp(home->header.uuid, formatter->label.uuid,
			      sizeof(home->header.uuid) / 2);
	if (!err && home != data && !is_own_area)
		err = take_over(formatter, home, le64toh(formatter->label.area_size));
	if (err == -EEXIST && !keeps_data)
		return gf_fail(err, "%s; without --keep-data, --force erases %s too",
			       grafite_last_error(), data->io.name);
	if (!err && keeps_data)
		return gf_disk_check_size(data, &data->header) ?: keep_log(formatter);
	if (!err)
		err = take_over(formatter, data, le64toh(formatter->label.data_offset));
	return err ?: clear_data(formatter);
}

/* The labels come last, since they put the new area in force. */
static int format(struct formatter *formatter)
{
	struct gf_disk *data = formatter->data;
	int err = prepare(formatter);

	if (!err)
		err = gf_disk_write(formatter->home, le64toh(formatter->label.area_offset),
				    &formatter->header);
	if (!err)
		err = gf_disk_write(data, 0, &formatter->label);
	if (err || formatter->home == data)
		return err;
	/* The headers of an earlier area must not stand in for the labels. */
	memset(data->io.buffer, 0, GF_LABELS_SIZE);
	return gf_io_write(&data->io, GF_LABELS_SIZE, GF_LABELS_SIZE) ?: gf_io_flush(&data->io);
}

int grafite_format(const char *path, struct grafite_format_options *given)
{
	struct gf_disk data = {}, metadata = {};
	struct formatter formatter = { .data = &data, .home = &data };
	struct grafite_format_options *options = &formatter.options;
	int err = gf_struct_in(options, sizeof(*options), given);

	if (err || (options->flags & ~(GRAFITE_FORMAT_FORCE | GRAFITE_FORMAT_KEEP_DATA)))
		return gf_fail(-EOPNOTSUPP, "%s: an option to format it is unknown", path);
	err = gf_disk_open(&data, path, O_RDWR | O_EXCL);
	if (!err && options->metadata) {
		formatter.home = &metadata;
		err = gf_disk_open_second(&metadata, options->metadata, O_RDWR | O_EXCL, &data);
	}
	if (!err)
		err = format(&formatter);
	options->area_size = le64toh(formatter.label.area_size);
	options->data_size = data.size - le64toh(formatter.label.data_offset);
	gf_disk_close(&metadata);
	gf_disk_close(&data);
	return err || !given ? err : gf_struct_out(given, options, sizeof(*options));
}

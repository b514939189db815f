// SPDX-License-Identifier: MIT
/*
 * A reservation is a lock on those bytes of the device's node, so it ends with its process,
 * however that ends. The writes are direct for the same reason: dirty pages would outlive
 * the lock, and could land on the run of whoever took the room next.
 */
#include "room.h"

#include <assert.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <unistd.h>
#include <zlib.h>

#include "cli/common/progress.h"
#include "footprints.h"
#include "signature.h"

#define BUFFER_SIZE (1 << 20)
/* Runs start on a page, so that a buffered write to one leaves its neighbours alone. */
#define RUN_ALIGNMENT 4096

/* A lock belongs to one node, and a device may have several. All agree on the kernel's own. */
static int open_node(const struct store *store)
{
	const int flags = O_RDWR | O_DIRECT | O_CLOEXEC;
	const int bound = grafite_device_fd(store->handle);
	struct stat device, node;
	struct label path;

	if (fstat(bound, &device))
		return -1;
	path = format_label("/dev/dm-%u", minor(device.st_rdev));
	if (stat(path.text, &node) || !S_ISBLK(node.st_mode) || node.st_rdev != device.st_rdev ||
	    access(path.text, R_OK | W_OK))
		path = format_label("/proc/self/fd/%d", bound);
	return open(path.text, flags);
}

static struct flock lock_of(const struct room *room, short type)
{
	return (struct flock){
		.l_type = type,
		.l_start = (off_t)room->offset,
		.l_len = (off_t)room->reserved,
	};
}

static const struct footprint *find_obstacle(const struct room *room,
					     const struct array *footprints)
{
	const struct footprint *footprint = footprints->items;

	for (size_t i = 0; i < footprints->count; i++)
		if (footprint[i].start < room->offset + room->reserved &&
		    footprint[i].end > room->offset)
			return &footprint[i];
	return NULL;
}

static void move_past(struct room *room, uint64_t end)
{
	room->offset = roundup(end, MAX(room->block_size, RUN_ALIGNMENT));
}

static void move_to_gap(struct room *room, const struct array *footprints)
{
	const struct footprint *footprint = footprints->items;

	for (size_t i = 0; i < footprints->count; i++) {
		if (footprint[i].start >= room->offset + room->reserved)
			return;
		if (footprint[i].end > room->offset)
			move_past(room, footprint[i].end);
	}
}

static bool fits(const struct room *room, uint64_t device_size)
{
	return room->reserved <= device_size && room->offset <= device_size - room->reserved;
}

/*
 * Locks the room, or sets @locked_until to the end of another's lock. Only a listing from
 * after the lock counts: before it, another add may have committed the room and let it go.
 */
static enum status try_lock(const struct room *room, const struct store *store,
			    struct array *footprints, uint64_t *locked_until)
{
	for (;;) {
		struct flock lock = lock_of(room, F_WRLCK);

		*locked_until = 0;
		if (!fcntl(room->fd, F_OFD_SETLK, &lock))
			return footprints_find(store, footprints);
		if (errno != EAGAIN || fcntl(room->fd, F_OFD_GETLK, &lock))
			return fail_file(room->name);
		if (lock.l_type == F_UNLCK)
			continue;
		if (!lock.l_len)
			return fail(STATUS_BUSY, "%s: another program has locked it", room->name);
		*locked_until = lock.l_start + lock.l_len;
		return STATUS_OK;
	}
}

static enum status reserve_at(struct room *room, const struct store *store, uint64_t device_size,
			      struct array *footprints)
{
	const struct footprint *obstacle;
	uint64_t locked_until;
	enum status status;

	if (room->offset % room->block_size)
		return fail(STATUS_INPUT,
			    "offset %" PRIu64 " is not a multiple of %s's block size, %u",
			    room->offset, room->name, room->block_size);
	if (!fits(room, device_size))
		return fail(STATUS_INPUT,
			    "%" PRIu64 " bytes at offset %" PRIu64 " do not fit in the %" PRIu64
			    " of %s",
			    room->reserved, room->offset, device_size, room->name);
	status = try_lock(room, store, footprints, &locked_until);
	if (status)
		return status;
	if (locked_until)
		return fail(STATUS_BUSY,
			    "%s: another add is writing there, up to byte %" PRIu64
			    ": choose another --at",
			    room->name, locked_until);
	obstacle = find_obstacle(room, footprints);
	if (obstacle)
		return fail(STATUS_INPUT,
			    "%s: %" PRIu64 " bytes at offset %" PRIu64
			    " would overwrite extent %" PRIu64 " of keyspace %" PRIu32
			    ", which has bytes %" PRIu64 " to %" PRIu64 ": choose another --at",
			    room->name, room->reserved, room->offset, obstacle->id,
			    obstacle->keyspace, obstacle->start, obstacle->end - 1);
	return STATUS_OK;
}

static enum status reserve_anywhere(struct room *room, const struct store *store,
				    uint64_t device_size, struct array *footprints)
{
	enum status status = footprints_find(store, footprints);

	while (!status) {
		uint64_t locked_until;
		struct flock unlock;

		move_to_gap(room, footprints);
		if (!fits(room, device_size))
			return fail(
				STATUS_INCOMPLETE,
				"%s: has no %s free in one piece: split the file, or use a larger device",
				room->name, format_size(room->reserved).text);
		status = try_lock(room, store, footprints, &locked_until);
		if (status)
			break;
		if (locked_until) {
			move_past(room, locked_until);
			continue;
		}
		if (!find_obstacle(room, footprints))
			break;
		unlock = lock_of(room, F_UNLCK);
		fcntl(room->fd, F_OFD_SETLK, &unlock);
	}
	return status;
}

/* Why the catalog cannot tell which bytes are free, or NULL if it can. */
static const char *doubt_about(const struct store *store, const struct grafite_info *info)
{
	if (info->log_state == GRAFITE_LOG_NONE)
		return "is not formatted";
	if (store_note_log(store))
		return "has a metadata area that is in trouble";
	if (info->max_user_memory)
		return "was opened for a filesystem";
	if (find_signature(grafite_device_fd(store->handle)).text[0])
		return "has a filesystem or the like on it";
	return NULL;
}

enum status room_check_choice(const struct store *store, struct optional_u64 at)
{
	struct grafite_info info;
	enum status status = store_info(store, &info);
	const char *doubt;

	if (status)
		return status;
	/* Found out now, so that no data is written in vain. */
	if (info.interface_version < 2)
		return store_fail(store, -ENOPROTOOPT);
	if (at.given)
		return STATUS_OK;
	doubt = doubt_about(store, &info);
	if (!doubt)
		return STATUS_OK;
	return fail(
		STATUS_INPUT,
		"%s: %s, so it may hold data that no extent tells of: give --at, an offset that you know to be free",
		store->name, doubt);
}

enum status room_reserve(struct room *room, const struct store *store, struct optional_u64 at,
			 uint64_t length)
{
	struct array footprints = {};
	struct grafite_info info;
	enum status status;

	*room = (struct room){ .offset = at.value, .name = store->name, .fd = open_node(store) };
	if (room->fd < 0)
		return fail_file(store->name);
	status = store_info(store, &info);
	if (status)
		return status;
	room->block_size = info.block_size;
	room->reserved = roundup(MAX(length, 1), info.block_size);
	room->buffer = aligned_alloc(BUFFER_SIZE, BUFFER_SIZE);
	if (!room->buffer)
		return fail_memory();

	if (at.given)
		status = reserve_at(room, store, info.device_size, &footprints);
	else
		status = reserve_anywhere(room, store, info.device_size, &footprints);
	free(footprints.items);
	return status;
}

int room_keep(struct room *room)
{
	const int fd = room->fd;

	room->fd = -1;
	return fd;
}

void room_free(struct room *room)
{
	if (room->name && room->fd >= 0)
		close(room->fd);
	free(room->buffer);
}

static enum status flush_buffer(struct room *room)
{
	const size_t whole_blocks = roundup(room->buffered, room->block_size);
	ssize_t written;

	assert(room->length + room->buffered <= room->reserved);
	memset(room->buffer + room->buffered, 0, whole_blocks - room->buffered);
	written = pwrite(room->fd, room->buffer, whole_blocks,
			 (off_t)(room->offset + room->length));
	if (written != (ssize_t)whole_blocks)
		return fail(STATUS_INCOMPLETE, "%s: cannot write at byte %" PRIu64 ": %s",
			    room->name, room->offset + room->length,
			    strerror(written < 0 ? errno : EIO));
	room->crc = crc32_z(room->crc, (const Bytef *)room->buffer, room->buffered);
	room->length += room->buffered;
	room->buffered = 0;
	progress_update("writing", room->length, room->reserved);
	return STATUS_OK;
}

enum status room_write(struct room *room, struct text bytes)
{
	enum status status = STATUS_OK;

	while (bytes.length && !status) {
		const size_t taken = MIN(bytes.length, BUFFER_SIZE - room->buffered);

		memcpy(room->buffer + room->buffered, bytes.bytes, taken);
		room->buffered += taken;
		bytes = text_from(bytes, taken);
		if (room->buffered == BUFFER_SIZE)
			status = flush_buffer(room);
	}
	return status;
}

enum status room_finish(struct room *room)
{
	enum status status = flush_buffer(room);

	if (!status && fdatasync(room->fd))
		status = fail_file(room->name);
	progress_clear();
	return status;
}

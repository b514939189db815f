// SPDX-License-Identifier: MIT
#include "identity.h"

#include <fcntl.h>
#include <linux/magic.h>
#include <signal.h>
#include <stdio.h>
#include <sys/statfs.h>
#include <sys/sysmacros.h>
#include <time.h>
#include <unistd.h>

#define NS_PER_SECOND 1000000000ULL
#define PAUSE_NS 1000000
#define CHUNK_SIZE (256UL << 10)

#define ZFS_MAGIC 0x2fc12fc1
#define BCACHEFS_MAGIC 0xca451a4e
/* From Linux 6.8 on. Earlier kernels ignore it, and give an id that the next mount may get too. */
#define MOUNT_ID_UNIQUE 0x4000U

/* On tmpfs, for one, a shared mapping can change a file and leave its ctime alone. */
static bool keeps_ctime(uint32_t type)
{
	return type == EXT4_SUPER_MAGIC || type == XFS_SUPER_MAGIC || type == BTRFS_SUPER_MAGIC ||
	       type == F2FS_SUPER_MAGIC || type == OVERLAYFS_SUPER_MAGIC || type == ZFS_MAGIC ||
	       type == BCACHEFS_MAGIC;
}

/*
 * ext4 and XFS make a new folder in sysfs at each mount. Unlike a mount's id, its inode number is
 * not used again, and is the same in every container and sandboxed service.
 */
static void find_in_sysfs(dev_t device, uint32_t type, uint64_t *mount)
{
	char path[PATH_MAX], disk[NAME_MAX * 4] = "";
	struct stat folder;

	snprintf(path, sizeof(path), "/sys/dev/block/%u:%u", major(device), minor(device));
	if (readlink(path, disk, sizeof(disk) - 1) < 0)
		return;
	snprintf(path, sizeof(path), "/sys/fs/%s/%s", type == XFS_SUPER_MAGIC ? "xfs" : "ext4",
		 basename(disk));
	if (!stat(path, &folder))
		*mount = folder.st_ino;
}

int gf_identify_mount(struct gf_directory *directory)
{
	struct {
		char boot[40];
		uint64_t device;
		uint64_t mount;
	} parts = {};
	struct statfs filesystem;
	struct statx top;
	int fd;

	if (statx(directory->fd, "", AT_EMPTY_PATH, STATX_MNT_ID | MOUNT_ID_UNIQUE, &top) ||
	    fstatfs(directory->fd, &filesystem))
		return gf_fail_errno(directory->store.name);
	directory->device = makedev(top.stx_dev_major, top.stx_dev_minor);
	if (!keeps_ctime(filesystem.f_type))
		return 0;

	parts.device = directory->device;
	parts.mount = top.stx_mnt_id;
	find_in_sysfs(directory->device, filesystem.f_type, &parts.mount);
	fd = open("/proc/sys/kernel/random/boot_id", O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		return 0;
	if (read(fd, parts.boot, sizeof(parts.boot)) > 0)
		directory->mount = grafite_encode_name(&parts, sizeof(parts));
	close(fd);
	return 0;
}

int gf_stat(int fd, const char *path, int flags, struct statx *file)
{
	return statx(fd, path, flags | AT_EMPTY_PATH, STATX_BASIC_STATS | STATX_BTIME, file);
}

static uint64_t nanoseconds(struct statx_timestamp time)
{
	return time.tv_sec * NS_PER_SECOND + time.tv_nsec;
}

struct gf_identity gf_identity_of(const struct gf_directory *directory, const struct statx *file)
{
	const bool is_here = makedev(file->stx_dev_major, file->stx_dev_minor) == directory->device;

	return (struct gf_identity){
		.inode = file->stx_ino,
		.born = file->stx_mask & STATX_BTIME ? nanoseconds(file->stx_btime) : 0,
		.size = file->stx_size,
		.changed = nanoseconds(file->stx_ctime),
		.mount = is_here ? directory->mount : 0,
	};
}

bool gf_identify(const struct gf_directory *directory, int fd, const char *path,
		 struct gf_identity *identity)
{
	struct statx file;

	if (gf_stat(fd, path, 0, &file))
		return false;
	*identity = gf_identity_of(directory, &file);
	return true;
}

bool gf_is_still(const struct gf_directory *directory, int fd, const char *path,
		 const struct gf_identity *identity)
{
	struct gf_identity now;

	return gf_identify(directory, fd, path, &now) && !memcmp(&now, identity, sizeof(now));
}

bool gf_is_same_file(const struct gf_identity *a, const struct gf_identity *b)
{
	return a->inode == b->inode && (a->born == b->born || !a->born || !b->born);
}

bool gf_is_unchanged(const struct gf_identity *then, const struct gf_identity *now, bool immutable)
{
	if (!gf_is_same_file(then, now) || then->size != now->size)
		return false;
	/* A new link changes the ctime. Only a new file with the old number is to be feared. */
	if (immutable)
		return (then->born && now->born) || then->changed == now->changed;
	return now->mount && then->mount == now->mount && then->changed == now->changed;
}

void gf_settle(const struct gf_identity *identity)
{
	/* Some filesystems keep whole seconds. */
	const uint64_t grain = identity->changed % NS_PER_SECOND ? 1 : NS_PER_SECOND;
	const struct timespec pause = { .tv_nsec = PAUSE_NS };

	for (;;) {
		struct timespec now;
		uint64_t left;

		clock_gettime(CLOCK_REALTIME_COARSE, &now);
		left = identity->changed + grain - (now.tv_sec * NS_PER_SECOND + now.tv_nsec);
		/*
		 * A ctime that is far ahead is from another clock, which a change would not repeat.
		 */
		if (!left || left > 2 * NS_PER_SECOND)
			return;
		nanosleep(&pause, NULL);
	}
}

int gf_open_member(const struct gf_directory *directory, const char *name)
{
	/* Without O_NONBLOCK, a pipe that has taken the name would make this wait. */
	const int fd = openat(directory->fd, name, O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);

	return fd < 0 ? -errno : fd;
}

DIR *gf_open_folder(const struct gf_directory *directory, const char *prefix)
{
	const int fd = openat(directory->fd, *prefix ? prefix : ".",
			      O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	DIR *folder = fd < 0 ? NULL : fdopendir(fd);

	if (fd >= 0 && !folder)
		close(fd);
	return folder;
}

int gf_quiesce(const struct gf_directory *directory, int fd, const struct gf_identity *identity)
{
	gf_settle(identity);
	/*
	 * A read lease is refused while the file is open or mapped for writing. A writer that comes
	 * in the moment before it is dropped sends a signal, and this one is ignored by default.
	 */
	if (fcntl(fd, F_SETSIG, SIGURG) || fcntl(fd, F_SETLEASE, F_RDLCK))
		return errno == EAGAIN ? -ETXTBSY : -ENOLCK;
	fcntl(fd, F_SETLEASE, F_UNLCK);
	return gf_is_still(directory, fd, "", identity) ? 0 : -ETXTBSY;
}

int gf_file_checksum(int fd, uint64_t length, uint32_t *crc)
{
	uint8_t *chunk = malloc(CHUNK_SIZE);
	uint64_t done = 0;

	if (!chunk)
		return -ENOMEM;
	for (*crc = 0; done < length;) {
		const ssize_t got = pread(fd, chunk, min(length - done, CHUNK_SIZE), (off_t)done);

		if (got <= 0)
			break;
		*crc = gf_crc32(*crc, chunk, got);
		done += got;
	}
	free(chunk);
	return done == length ? 0 : -EIO;
}

// SPDX-License-Identifier: MIT
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <linux/fs.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "commands.h"
#include "../store/device.h"
#include "../store/mapper.h"

#define SECTOR_SIZE 512

struct backing {
	dev_t number;
	uint64_t size;
	int read_only;
};

static struct choice plain_reads = { .names = plain_reads_names };
static struct optional_u64 max_memory;
static bool read_only;

static const struct option_spec options[] = {
	{ "plain-reads", "MODE", "off (the default), observe or on: see 'scan'", option_choice,
	  &plain_reads },
	{ "max-memory", "SIZE", "the cap on kernel memory for filters (default 1GiB)", option_size,
	  &max_memory },
	{ "read-only", NULL, "refuse writes to the device", option_flag, &read_only },
	{},
};

static enum status inspect(const char *path, struct backing *backing)
{
	enum status status = STATUS_OK;
	struct stat st;
	int fd;

	if (stat(path, &st))
		return fail(errno == EACCES ? STATUS_PERMISSION : STATUS_DEVICE, "%s: %m", path);
	if (!S_ISBLK(st.st_mode))
		return fail(
			STATUS_DEVICE,
			"%s: not a block device: attach a file with 'losetup --find --show' first",
			path);
	backing->number = st.st_rdev;
	/* device-mapper would let two devices share it, and each miss the other's writes. */
	fd = open(path, O_RDONLY | O_EXCL | O_CLOEXEC);
	if (fd < 0 && errno == EBUSY)
		return fail(STATUS_BUSY,
			    "%s: the backing device is in use: unmount it, or close what maps it",
			    path);
	if (fd < 0 && (errno == EACCES || errno == EPERM))
		return fail(STATUS_PERMISSION, "%s: no permission: run as root", path);
	if (fd < 0 || ioctl(fd, BLKGETSIZE64, &backing->size) ||
	    ioctl(fd, BLKROGET, &backing->read_only))
		status = fail(STATUS_DEVICE, "%s: %m", path);
	else if (!backing->size)
		status = fail(STATUS_DEVICE, "%s: has a size of zero: attach its storage first",
			      path);
	if (fd >= 0)
		close(fd);
	return status;
}

static struct label format_parameters(dev_t backing)
{
	struct label line = format_label("%u:%u 0", major(backing), minor(backing));
	int words = 2 * (max_memory.given + plain_reads.given);

	if (words)
		line = format_label("%s %d", line.text, words);
	if (max_memory.given)
		line = format_label("%s max_memory %" PRIu64, line.text, max_memory.value);
	if (plain_reads.given)
		line = format_label("%s plain_reads %s", line.text,
				    plain_reads_names[plain_reads.value]);
	return line;
}

static enum status run(char **operands)
{
	struct backing backing = {};
	enum status status;

	if (max_memory.given && !max_memory.value)
		return fail_usage("--max-memory takes a size above zero, such as 256M");
	/* Two commands that race could each find the backing device free, and both map it. */
	mapper_take_turn();
	status = inspect(operands[0], &backing);
	if (status)
		return status;
	return mapper_create(operands[1], backing.size / SECTOR_SIZE,
			     format_parameters(backing.number).text,
			     read_only || backing.read_only);
}

const struct command cmd_open = {
	.name = "open",
	.summary = "make /dev/mapper/NAME on top of a block device",
	.usage = "DEVICE NAME [--plain-reads MODE] [--max-memory SIZE] [--read-only]",
	.details =
		"Maps all of DEVICE as /dev/mapper/NAME, and writes nothing to it. From then on\n"
		"write only through the new device, so that it can tell when a filter is stale.",
	.example = "open /dev/vdb store --max-memory 256M",
	.options = options,
	.min_operands = 2,
	.max_operands = 2,
	.run = run,
};

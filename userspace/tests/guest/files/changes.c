// SPDX-License-Identifier: MIT
/*
 * Every way to change a file, tried on one that is sealed and on one that is watched. The second
 * shows that the way works. A way that is denied a writable descriptor goes on with a read-only
 * one.
 */
#include <liburing.h>
#include <linux/fs.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/mount.h>
#include <sys/stat.h>

#include "mounts.h"

#define RUN "run"
#define DONOR "donor"

/* Debian's headers have neither of these two. */
struct move_extent {
	uint32_t reserved, donor_fd;
	uint64_t start, donor_start, length, moved;
};

struct exchange_range {
	int32_t donor_fd;
	uint32_t pad;
	uint64_t donor_offset, offset, length, flags;
};

#define EXT4_IOC_MOVE_EXT _IOWR('f', 15, struct move_extent)
#define XFS_IOC_EXCHANGE_RANGE _IOW('X', 129, struct exchange_range)

static char page[PAGE] __attribute__((aligned(PAGE))) = "other rows";

static int best_descriptor(int flags)
{
	int fd = open(RUN, O_RDWR | flags);

	if (fd >= 0)
		return fd;
	CHECK_EQ(errno, ETXTBSY);
	return open(RUN, O_RDONLY | flags);
}

/* Each way gets such a descriptor of RUN and a writable one of DONOR, and says if it worked. */
#pragma GCC diagnostic ignored "-Wunused-parameter"

static bool by_write(int fd, int donor, int flags)
{
	const int special = best_descriptor(flags);
	const bool done = write(special, page, PAGE) == PAGE;

	close(special);
	return done;
}

static bool by_io_uring(int fd, int donor, int unused)
{
	struct io_uring_cqe *cqe;
	struct io_uring ring;
	bool done;

	CHECK_EQ(io_uring_queue_init(1, &ring, 0), 0);
	io_uring_prep_write(io_uring_get_sqe(&ring), fd, page, PAGE, 0);
	CHECK(io_uring_submit(&ring) == 1 && !io_uring_wait_cqe(&ring, &cqe));
	done = cqe->res == PAGE;
	io_uring_queue_exit(&ring);
	return done;
}

static bool by_mapping(int fd, int donor, int kind)
{
	char *bytes = mmap(NULL, PAGE, PROT_READ, kind, fd, 0);
	const bool done = bytes != MAP_FAILED && !mprotect(bytes, PAGE, PROT_READ | PROT_WRITE);

	if (done)
		bytes[0] = 'x';
	munmap(bytes, PAGE);
	return done;
}

static bool by_truncate(int fd, int donor, int unused)
{
	return !truncate(RUN, 1) || !ftruncate(fd, 1);
}

static bool by_o_trunc(int fd, int donor, int mode)
{
	return !close(open(RUN, mode | O_TRUNC));
}

static bool by_fallocate(int fd, int donor, int mode)
{
	const bool grows = !mode || mode == FALLOC_FL_KEEP_SIZE;

	return !fallocate(fd, mode, grows ? FILE_SIZE : PAGE, PAGE);
}

static bool by_reflink(int fd, int donor, int unused)
{
	return !ioctl(fd, FICLONE, donor);
}

static bool by_dedupe(int fd, int donor, int value)
{
	struct file_dedupe_range *range = calloc(1, sizeof(*range) + sizeof(*range->info));
	bool done;

	CHECK_EQ(pwrite(donor, memset(map_pages(PAGE), value, PAGE), PAGE, 0), PAGE);
	*range = (struct file_dedupe_range){ .src_length = PAGE, .dest_count = 1 };
	range->info[0].dest_fd = fd;
	done = !ioctl(donor, FIDEDUPERANGE, range) && !range->info[0].status;
	free(range);
	return done;
}

static bool by_copy(int fd, int donor, int unused)
{
	return copy_file_range(donor, NULL, fd, NULL, PAGE, 0) == PAGE;
}

static bool by_move_extent(int fd, int donor, int as_donor)
{
	struct move_extent move = { .donor_fd = as_donor ? fd : donor, .length = 16 };

	return !ioctl(as_donor ? donor : fd, EXT4_IOC_MOVE_EXT, &move);
}

static bool by_exchange(int fd, int donor, int as_donor)
{
	struct exchange_range range = { .donor_fd = as_donor ? fd : donor, .length = PAGE };

	return !ioctl(as_donor ? donor : fd, XFS_IOC_EXCHANGE_RANGE, &range);
}

static bool by_swapext(int fd, int donor, int unused)
{
	const bool writable = fcntl(fd, F_GETFL) & O_RDWR;

	return !system(writable ? "! xfs_io -c 'swapext " DONOR "' " RUN " 2>&1 | grep -q ." :
				  "! xfs_io -r -c 'swapext " DONOR "' " RUN " 2>&1 | grep -q .");
}

static bool by_hard_link(int fd, int donor, int unused)
{
	CHECK(!link(RUN, "link"));
	return !truncate("link", 1);
}

static bool by_losing_a_link(int fd, int donor, int unused)
{
	return !link(RUN, "link") && !unlink("link");
}

static bool by_rename_over(int fd, int donor, int unused)
{
	return !rename(DONOR, RUN);
}

static bool by_unlink(int fd, int donor, int unused)
{
	/* With the last descriptor gone, the inode is free for the new file. */
	CHECK(dup2(STDIN_FILENO, fd) == fd && !unlink(RUN));
	make_file(RUN, 'n');
	return true;
}

static bool by_attributes(int fd, int donor, int unused)
{
	return !fchmod(fd, 0444) && !rename(RUN, "moved") && !rename("moved", RUN);
}

enum outcome { REFUSED, STALE, HARMLESS };

static const struct way {
	const char *name;
	bool (*try)(int fd, int donor, int parameter);
	int parameter;
	enum outcome outcome;
	const char *only_on;
} ways[] = {
	{ "write", by_write, 0, REFUSED, NULL },
	{ "append", by_write, O_APPEND, REFUSED, NULL },
	{ "direct write", by_write, O_DIRECT, REFUSED, NULL },
	{ "io_uring", by_io_uring, 0, REFUSED, NULL },
	{ "shared mapping", by_mapping, MAP_SHARED, REFUSED, NULL },
	{ "private mapping", by_mapping, MAP_PRIVATE, HARMLESS, NULL },
	{ "truncate", by_truncate, 0, REFUSED, NULL },
	{ "O_TRUNC", by_o_trunc, O_WRONLY, REFUSED, NULL },
	{ "read-only O_TRUNC", by_o_trunc, O_RDONLY, REFUSED, NULL },
	{ "allocate", by_fallocate, 0, REFUSED, NULL },
	{ "allocate past the end", by_fallocate, FALLOC_FL_KEEP_SIZE, REFUSED, NULL },
	{ "punch", by_fallocate, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, REFUSED, NULL },
	{ "zero", by_fallocate, FALLOC_FL_ZERO_RANGE, REFUSED, NULL },
	{ "collapse", by_fallocate, FALLOC_FL_COLLAPSE_RANGE, REFUSED, NULL },
	{ "insert", by_fallocate, FALLOC_FL_INSERT_RANGE, REFUSED, NULL },
	{ "unshare", by_fallocate, FALLOC_FL_UNSHARE_RANGE, REFUSED, XFS },
	{ "reflink", by_reflink, 0, REFUSED, XFS },
	{ "dedupe", by_dedupe, 'r', HARMLESS, XFS },
	{ "copy_file_range", by_copy, 0, REFUSED, NULL },
	{ "move extent", by_move_extent, false, REFUSED, EXT4 },
	{ "move extent, as donor", by_move_extent, true, REFUSED, EXT4 },
	{ "swapext", by_swapext, 0, REFUSED, XFS },
	{ "exchange", by_exchange, false, REFUSED, XFS },
	{ "exchange, as donor", by_exchange, true, REFUSED, XFS },
	{ "hard link", by_hard_link, 0, REFUSED, NULL },
	{ "lost spare link", by_losing_a_link, 0, HARMLESS, NULL },
	{ "rename over", by_rename_over, 0, STALE, NULL },
	{ "unlink and reuse", by_unlink, 0, STALE, NULL },
	{ "chmod and rename", by_attributes, 0, HARMLESS, NULL },
};

static bool is_intact(void)
{
	static char bytes[FILE_SIZE + 1], original[FILE_SIZE];
	const int fd = open(RUN, O_RDONLY);
	const ssize_t size = read(fd, bytes, sizeof(bytes));

	close(fd);
	return size == FILE_SIZE && !memcmp(bytes, memset(original, 'r', FILE_SIZE), FILE_SIZE);
}

/* The harmless ways need no writable descriptor, which would make a watched file stale. */
static bool attempt(const struct way *way, int handle, uint64_t id, uint8_t extent_flags)
{
	int fd, donor;
	bool done;

	unlink(RUN);
	unlink(DONOR);
	unlink("link");
	make_file(RUN, 'r');
	make_file(DONOR, 'd');
	CHECK_EQ(add_file(handle, 0, id, RUN, extent_flags), 0);
	fd = way->outcome == REFUSED ? best_descriptor(0) : open(RUN, O_RDONLY);
	donor = open(DONOR, O_RDWR);
	done = way->try(fd, donor, way->parameter);
	close(fd);
	close(donor);
	return done;
}

static void try_every_way(const char *root)
{
	const int handle = bind_here();

	for (size_t i = 0; i < COUNT(ways); i++) {
		const struct way *way = &ways[i];
		const bool exists = !way->only_on || !strcmp(way->only_on, root);

		if (!exists || (way->try == by_exchange && on_kernel("6.1")))
			continue;
		tap_check(attempt(way, handle, 1, GRAFITE_EXTENT_WATCH), root, way->name, 0);
		tap_check(is_stale(handle, 1) == (way->outcome != HARMLESS), root, way->name, 1);
		tap_check(attempt(way, handle, 2, 0) == (way->outcome != REFUSED), root, way->name,
			  2);
		tap_check(is_stale(handle, 2) == (way->outcome == STALE), root, way->name, 3);
		tap_check(is_intact() == (way->outcome != STALE), root, way->name, 4);
		CHECK_EQ(commit_to(handle, 0, GRAFITE_COMMIT_REMOVE), 0);
	}
	close(handle);
}

static void each_change_is_refused_or_noticed_or_harmless(void)
{
	on_both(try_every_way);
}

static void try_writers(const char *root)
{
	const int handle = bind_here();
	void *mapping;
	int fd;

	make_file(RUN, 'r');
	fd = open(RUN, O_RDWR);
	CHECK(seal(handle, 1, RUN) == -ETXTBSY && watch(handle, 1, RUN) == -ETXTBSY);
	mapping = mmap(NULL, PAGE, PROT_READ, MAP_SHARED, fd, 0);
	close(fd);
	CHECK(seal(handle, 1, RUN) == -ETXTBSY && watch(handle, 1, RUN) == -ETXTBSY);
	munmap(mapping, PAGE);

	/* Each extent has a seal of its own. */
	CHECK_EQ(seal(handle, 1, RUN), 0);
	CHECK_EQ(add_file(handle, 1, 1, RUN, 0), 0);
	CHECK_EQ(add_file(handle, 1, 1, RUN, 0), -EEXIST);
	CHECK_EQ(commit_to(handle, 1, GRAFITE_COMMIT_REMOVE), 0);
	CHECK(open(RUN, O_WRONLY) < 0);
	CHECK_EQ(commit_drop(handle, 1), 0);
	CHECK(!close(open(RUN, O_WRONLY)));
	close(handle);
}

static void a_seal_needs_no_writer_and_ends_with_its_extent(void)
{
	on_both(try_writers);
}

static void try_opens(const char *root)
{
	const int handle = bind_here();
	int fd;

	make_file(RUN, 'r');
	CHECK_EQ(watch(handle, 1, RUN), 0);
	CHECK(is_intact() && !is_stale(handle, 1));
	fd = open(RUN, O_WRONLY | O_NONBLOCK);
	CHECK(fd >= 0 && is_stale(handle, 1) && !close(fd));

	CHECK_EQ(watch(handle, 2, RUN), 0);
	CHECK(!truncate(RUN, 1) && is_stale(handle, 2));
	CHECK_EQ(watch(handle, 3, RUN), 0);
	CHECK(!close(open(RUN, O_RDONLY | O_TRUNC)) && is_stale(handle, 3));
	close(handle);
}

static void a_watched_file_is_stale_as_soon_as_it_could_change(void)
{
	on_both(try_opens);
}

static void a_write_through_an_overlay_is_noticed(void)
{
	int handle, fd;

	CHECK(!chdir(EXT4));
	shell("mkdir lower upper work merged && echo 10 >upper/a && echo 10 >upper/b");
	shell("touch -d @1 upper/a upper/b");
	CHECK(!chdir("upper"));
	handle = bind_here();
	CHECK(!watch(handle, 1, "a") && !watch(handle, 2, "b") && !chdir(".."));
	CHECK(!mount("none", "merged", "overlay", 0, "lowerdir=lower,upperdir=upper,workdir=work"));
	fd = open("merged/a", O_WRONLY);
	CHECK(is_stale(handle, 1) && !is_stale(handle, 2) && !close(fd));
	fd = open("merged/b", O_WRONLY);
	CHECK(write(fd, "15", 2) == 2 && !futimens(fd, (struct timespec[]){ { 1, 0 }, { 1, 0 } }));
	CHECK(!close(fd) && !umount("merged") && !link("upper/b", "backup"));
	CHECK(is_stale(handle, 2));
}

static void try_a_late_read(const char *root)
{
	const int handle = bind_here();
	struct io_uring_cqe *cqe;
	struct io_uring ring;
	int fd, slow, sealed, watched;
	void *mapping;

	mapper_set(BELOW, "0 8 delay " DISK " 1048576 3600000");
	slow = open(BELOW_PATH, O_RDONLY | O_DIRECT);
	make_file(RUN, 'r');
	fd = open(RUN, O_RDWR);
	mapping = mmap(NULL, PAGE, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	CHECK_EQ(io_uring_queue_init(1, &ring, 0), 0);
	io_uring_prep_read(io_uring_get_sqe(&ring), slow, mapping, PAGE, 0);
	CHECK_EQ(io_uring_submit(&ring), 1);
	/* The status of dm-delay begins with the reads that it holds. */
	WAIT_UNTIL(*mapper_line(DM_DEVICE_STATUS, BELOW) == '1');
	CHECK(!munmap(mapping, PAGE) && !close(fd));
	sealed = seal(handle, 1, RUN);
	watched = watch(handle, 2, RUN);

	mapper_set(BELOW, "0 8 linear " DISK " 1048576");
	CHECK(!io_uring_wait_cqe(&ring, &cqe) && cqe->res == PAGE && !is_intact());
	io_uring_queue_exit(&ring);
	CHECK(sealed == -ETXTBSY && watched == -ETXTBSY);
	WAIT_UNTIL(!seal(handle, 1, RUN));
	close(slow);
	close(handle);
}

static void a_file_that_a_direct_read_will_change_is_refused(void)
{
	on_both(try_a_late_read);
}

static const struct tap_case cases[] = {
	TAP_CASE(each_change_is_refused_or_noticed_or_harmless),
	TAP_CASE(a_seal_needs_no_writer_and_ends_with_its_extent),
	TAP_CASE(a_watched_file_is_stale_as_soon_as_it_could_change),
	TAP_CASE(a_write_through_an_overlay_is_noticed),
	TAP_CASE(a_file_that_a_direct_read_will_change_is_refused),
};

int main(int argc, char **argv)
{
	return mounts_main(argc, argv, cases, COUNT(cases));
}

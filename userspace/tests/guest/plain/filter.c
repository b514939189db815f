// SPDX-License-Identifier: MIT
/* The life of an occupancy filter: who may set it, and what overrides and ends it. */
#include <errno.h>
#include <fcntl.h>
#include <linux/capability.h>
#include <linux/fs.h>
#include <pthread.h>
#include <stdatomic.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "plain.h"
#include "system.h"

#define BLOCK GRAFITE_OCCUPANCY_BLOCK
#define REGION GRAFITE_OCCUPANCY_REGION
#define SIZE (1 << 20)
#define BLOCKS (SIZE / BLOCK)
#define RACE_BLOCKS 16384

static struct grafite_device *device;

static void begin(void)
{
	plain_fill(2 * SIZE);
	plain_table(SIZE, 0, "on");
	device = plain_open();
}

static bool skipped(uint64_t block)
{
	return plain_is_skipped(grafite_device_fd(device), block);
}

static void skip_everything(void)
{
	CHECK_EQ(plain_set(device, NULL, 0, 1), 0);
}

static struct grafite_filter *filter_of(uint64_t block, struct grafite_options options)
{
	struct grafite_filter *filter;

	options.size = sizeof(options);
	CHECK_EQ(grafite_build(&block, 1, &options, &filter), 0);
	return filter;
}

static int set(uint64_t block, struct grafite_options options, uint64_t epoch, uint32_t flags)
{
	return grafite_occupancy_set(device, filter_of(block, options), epoch, flags);
}

static void drop_sys_admin(void)
{
	struct __user_cap_header_struct header = { .version = _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct data[_LINUX_CAPABILITY_U32S_3];

	CHECK(!syscall(SYS_capget, &header, data));
	data[CAP_TO_INDEX(CAP_SYS_ADMIN)].effective &= ~CAP_TO_MASK(CAP_SYS_ADMIN);
	CHECK(!syscall(SYS_capset, &header, data));
}

static void a_refused_filter_changes_nothing(void)
{
	const struct grafite_options exact = { .bits = GRAFITE_MAX_BITS };
	const uint32_t trust = GRAFITE_OCCUPANCY_TRUST;
	struct grafite_device *reader;
	struct grafite_info info;

	begin();
	CHECK_EQ(set(BLOCKS - 1, exact, 0, trust), 0);
	info = plain_info(device);

	CHECK_EQ(set(0, exact, 0, 0), -ECANCELED);
	CHECK_EQ(set(0, exact, info.epoch + 2, 0), -ECANCELED);
	CHECK_EQ(set(0, exact, info.epoch, trust), -EINVAL);
	CHECK_EQ(set(0, exact, 0, 1U << 31), -EOPNOTSUPP);
	CHECK_EQ(set(0, exact, 0, GRAFITE_OCCUPANCY_DROP), -EINVAL);
	CHECK_EQ(set(BLOCKS, exact, 0, trust), -ERANGE);
	CHECK_EQ(set(0, (struct grafite_options){ .flags = GRAFITE_BUILD_HASH }, 0, trust),
		 -EINVAL);
	CHECK_EQ(set(0, (struct grafite_options){ .key_type = GRAFITE_KEY_I64 }, 0, trust),
		 -EINVAL);
	CHECK_EQ(grafite_open(PLAIN_PATH, O_RDONLY, &reader), 0);
	drop_sys_admin();
	CHECK_EQ(grafite_occupancy_drop(reader), -EPERM);
	CHECK_EQ(set(0, exact, info.epoch, 0), -EPERM);
	CHECK_EQ(grafite_occupancy_drop(device), -EPERM);

	CHECK(skipped(0) && !skipped(BLOCKS - 1));
	CHECK_EQ(plain_info(device).memory, info.memory);
}

static void a_change_of_filter_empties_the_page_cache(void)
{
	const volatile unsigned char *mapped;
	const uint64_t block = 1;
	uint64_t memory;
	int cached;

	begin();
	memory = plain_info(device).memory;
	cached = open(PLAIN_PATH, O_RDONLY);
	mapped = mmap(NULL, SIZE, PROT_READ, MAP_SHARED, cached, 0);
	CHECK(mapped != MAP_FAILED);
	skip_everything();
	CHECK(plain_is_skipped(cached, block) && !mapped[SIZE - 1]);

	CHECK_EQ(plain_set(device, &block, 1, 1), 0);
	CHECK_EQ(plain_info(device).memory, memory + plain_info(device).occupancy_size);
	CHECK(!plain_is_skipped(cached, block) && !mapped[SIZE - 1]);

	CHECK_EQ(grafite_occupancy_drop(device), 0);
	CHECK_EQ(mapped[SIZE - 1], PLAIN_BYTE);
	CHECK_EQ(plain_info(device).memory, memory);

	/* A reload cannot wait for pages, and so leaves those that are mapped. */
	CHECK(!munmap((void *)mapped, SIZE));
	skip_everything();
	CHECK(plain_is_skipped(cached, block));
	plain_table(SIZE, 0, "observe");
	CHECK(!plain_is_skipped(cached, block));
}

static void only_writes_of_data_override_the_filter(void)
{
	const uint64_t discarded[] = { 0, REGION }, zeroed[] = { REGION, REGION };

	begin();
	skip_everything();
	CHECK(!ioctl(grafite_device_fd(device), BLKDISCARD, discarded));
	CHECK(!ioctl(grafite_device_fd(device), BLKZEROOUT, zeroed));
	CHECK(!fsync(grafite_device_fd(device)));
	plain_write(device, 4 * REGION - 512, 1024);
	plain_fill(SIZE);
	for (uint64_t block = 0; block < BLOCKS; block++)
		CHECK_EQ(skipped(block), block * BLOCK < 3 * REGION || block * BLOCK >= 5 * REGION);
}

static void a_reload_keeps_the_filter_and_the_writes(void)
{
	uint64_t epoch;

	begin();
	epoch = plain_info(device).epoch;
	skip_everything();
	plain_write(device, 0, BLOCK);
	plain_table(SIZE, 0, "observe");
	plain_write(device, REGION, BLOCK);
	plain_table(SIZE, 0, "on");
	CHECK_EQ(plain_info(device).epoch, epoch);
	CHECK(!skipped(0) && !skipped(REGION / BLOCK) && skipped(BLOCKS - 1));
}

static void check_new_epoch(uint64_t old)
{
	const struct grafite_info info = plain_info(device);

	CHECK(info.epoch && info.epoch != old);
	CHECK_EQ(info.occupancy_size, 0);
	CHECK_EQ(info.memory, sizeof(uint64_t));
	CHECK_EQ(set(0, (struct grafite_options){}, old, 0), -ECANCELED);
	CHECK(!skipped(1) && !skipped(info.device_size / BLOCK - 1));
}

static void a_reload_through_off_ends_the_filter(void)
{
	struct grafite_info info;
	uint64_t epoch;

	begin();
	epoch = plain_info(device).epoch;
	skip_everything();
	plain_table(SIZE, 0, "off");
	CHECK(!skipped(1));
	info = plain_info(device);
	CHECK(!info.epoch && !info.memory && !info.plain_bytes);
	CHECK_EQ(plain_set(device, NULL, 0, 1), -EOPNOTSUPP);
	plain_table(SIZE, 0, "on");
	check_new_epoch(epoch);
}

static void a_grown_device_reads_its_new_tail(void)
{
	uint64_t epoch;

	begin();
	epoch = plain_info(device).epoch;
	skip_everything();
	plain_table(2 * SIZE, 0, "on");
	check_new_epoch(epoch);

	skip_everything();
	plain_write(device, 2 * SIZE - BLOCK, BLOCK);
	CHECK(skipped(BLOCKS) && !skipped(2 * BLOCKS - 1));

	plain_table(2 * SIZE - BLOCK, BLOCK, "on");
	CHECK_EQ(grafite_occupancy_drop(device), -ESTALE);
	CHECK(!skipped(BLOCKS));
}

static atomic_bool scanned;
static uint64_t nr_raced;

/* An odd step visits every block, now before the scan's position and now behind it. */
static uint64_t raced_block(uint64_t turn)
{
	return turn * 6263 % RACE_BLOCKS;
}

static void *write_until_scanned(void *unused)
{
	while (!scanned && nr_raced < RACE_BLOCKS) {
		plain_write(device, raced_block(nr_raced++) * BLOCK, BLOCK);
		usleep(1000);
	}
	return unused;
}

static void writes_that_race_a_scan_read_back(void)
{
	pthread_t writer;

	plain_table(RACE_BLOCKS * BLOCK, 0, "on");
	device = plain_open();
	CHECK(!fallocate(grafite_device_fd(device), FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, 0,
			 RACE_BLOCKS * BLOCK));
	CHECK(!pthread_create(&writer, NULL, write_until_scanned, NULL));
	shell("grafitectl scan plain >/dev/null 2>&1");
	scanned = true;
	pthread_join(writer, NULL);

	CHECK(nr_raced && plain_info(device).occupancy_size);
	for (uint64_t turn = 0; turn < nr_raced; turn++)
		CHECK(!skipped(raced_block(turn)));
}

static const struct tap_case cases[] = {
	TAP_CASE(a_refused_filter_changes_nothing),
	TAP_CASE(a_change_of_filter_empties_the_page_cache),
	TAP_CASE(only_writes_of_data_override_the_filter),
	TAP_CASE(a_reload_keeps_the_filter_and_the_writes),
	TAP_CASE(a_reload_through_off_ends_the_filter),
	TAP_CASE(a_grown_device_reads_its_new_tail),
	TAP_CASE(writes_that_race_a_scan_read_back),
};

TAP_MAIN(cases, plain_remove)

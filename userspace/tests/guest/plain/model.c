// SPDX-License-Identifier: MIT
/* Seeded reads and writes, compared sector by sector with a bitmap of the blocks. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "mapper.h"
#include "plain.h"
#include "system.h"

#define BLOCK GRAFITE_OCCUPANCY_BLOCK
#define REGION_BLOCKS (GRAFITE_OCCUPANCY_REGION / BLOCK)
#define BLOCKS 4099
#define SECTOR 512
#define ROUNDS 120

struct model {
	struct grafite_device *device;
	const char *backing;
	struct grafite_info info;
	bool data[BLOCKS + REGION_BLOCKS];
	bool written[BLOCKS / REGION_BLOCKS + 1];
	uint64_t bytes, skipped, holes;
};

static uint64_t below(uint64_t limit)
{
	return (uint64_t)random() % limit;
}

/* Gaps of about a region are the likeliest, since there the rule changes. */
static void load_filter(struct model *model, uint64_t stride, uint64_t resolution)
{
	static uint64_t keys[BLOCKS];
	size_t count = 0;

	for (uint64_t block = below(40), left = 0; block * stride < BLOCKS; block++) {
		keys[count++] = block * stride;
		if (!left--) {
			block += below(2) ? REGION_BLOCKS - 2 + below(4) : below(200);
			left = below(2) ? 0 : below(40);
		}
	}
	CHECK_EQ(plain_set(model->device, keys, count, resolution), 0);

	memset(model->data, 0, sizeof(model->data));
	for (size_t i = 0; i < count; i++)
		for (uint64_t j = 0; j < resolution; j++) {
			const uint64_t block = keys[i] / resolution * resolution + j;

			model->data[block] = block >= keys[0] && block <= keys[count - 1];
		}
}

static bool is_empty(const struct model *model, uint64_t offset)
{
	return !model->data[offset / BLOCK] && !model->written[offset / GRAFITE_OCCUPANCY_REGION];
}

static void check_bytes(const unsigned char *bytes, size_t length, unsigned char value)
{
	CHECK_EQ(bytes[0], value);
	CHECK(!memcmp(bytes, bytes + 1, length - 1));
}

/* Empty blocks are skipped if they are the whole read, or a region's worth of it. */
static void check_read(struct model *model, uint64_t start, uint64_t end)
{
	const bool on = model->info.plain_reads == GRAFITE_PLAIN_READS_ON;

	memset(plain_buffer, 1, end - start);
	CHECK_EQ(pread(grafite_device_fd(model->device), plain_buffer, end - start, start),
		 end - start);
	model->bytes += end - start;

	for (uint64_t from = start, to = start; from < end; from = to) {
		bool skipped = is_empty(model, from);

		while (to < end && is_empty(model, to) == skipped)
			to += SECTOR;
		skipped &= to - from == end - start ||
			   howmany(to, BLOCK) - from / BLOCK >= REGION_BLOCKS;
		model->skipped += skipped ? to - from : 0;
		model->holes += skipped;
		check_bytes(plain_buffer + from - start, to - from, skipped && on ? 0 : PLAIN_BYTE);
	}
}

static void do_write(struct model *model, uint64_t start, uint64_t end)
{
	plain_write(model->device, start, end - start);
	for (uint64_t offset = start; offset < end; offset += SECTOR)
		model->written[offset / GRAFITE_OCCUPANCY_REGION] = true;
}

static uint64_t backing_bytes(const struct model *model)
{
	FILE *file = fopen(model->backing, "r");
	uint64_t sectors = 0;

	CHECK(file && fscanf(file, "%*u %*u %" SCNu64, &sectors) == 1);
	fclose(file);
	return sectors * SECTOR;
}

/* No read is larger than a bio, so the kernel sees each whole. */
static void run_rounds(struct model *model)
{
	const uint64_t sector = model->info.block_size, size = model->info.device_size;

	for (int round = 0; round < ROUNDS; round++) {
		const bool writing = !below(20);
		const uint64_t most = writing ? 128 << 10 : PLAIN_MAX_IO >> below(8);
		const uint64_t length = (1 + below(most / sector)) * sector;
		const uint64_t start = below(30) ? below(size / sector) * sector : size - length;

		(writing ? do_write : check_read)(model, start, MIN(start + length, size));
	}
}

static void compare(const char *backing)
{
	struct model model = { .device = plain_open(), .backing = backing };
	const uint64_t before = backing_bytes(&model);
	struct grafite_info info;

	model.info = plain_info(model.device);
	srandom(model.info.block_size + model.info.plain_reads);
	load_filter(&model, 1, 1);
	run_rounds(&model);
	load_filter(&model, REGION_BLOCKS + 1, 1);
	run_rounds(&model);
	load_filter(&model, 1, 5);
	run_rounds(&model);

	info = plain_info(model.device);
	CHECK(model.holes > ROUNDS && model.skipped < model.bytes);
	CHECK_EQ(info.plain_bytes, model.bytes);
	CHECK_EQ(info.plain_bytes_skipped, model.skipped);
	CHECK_EQ(info.plain_holes, model.holes);
	CHECK_EQ(backing_bytes(&model) - before,
		 model.bytes - (info.plain_reads == GRAFITE_PLAIN_READS_ON ? model.skipped : 0));
}

/* Neither end of the device lies on a block of the backing device. */
static void compare_in_mode(const char *mode)
{
	plain_fill((BLOCKS + 1) * BLOCK);
	plain_table(BLOCKS * BLOCK - 5 * SECTOR, 3 * SECTOR, mode);
	compare("/sys/block/vda/stat");
}

static void reads_split_as_the_model_says(void)
{
	compare_in_mode("on");
}

static void observing_counts_the_same_and_skips_nothing(void)
{
	compare_in_mode("observe");
}

static void reads_split_so_with_4096_byte_sectors(void)
{
	plain_fill(BLOCKS * BLOCK);
	shell("modprobe loop && losetup --sector-size 4096 /dev/loop0 /dev/vda");
	mapper_set("plain", "0 %d grafite /dev/loop0 0 2 plain_reads on", BLOCKS * BLOCK / SECTOR);
	/* The loop device then goes away with its last user. */
	shell("losetup -d /dev/loop0");
	compare("/sys/block/loop0/stat");
}

static const struct tap_case cases[] = {
	TAP_CASE(reads_split_as_the_model_says),
	TAP_CASE(observing_counts_the_same_and_skips_nothing),
	TAP_CASE(reads_split_so_with_4096_byte_sectors),
};

TAP_MAIN(cases, plain_remove)

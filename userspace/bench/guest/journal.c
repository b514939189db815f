// SPDX-License-Identifier: MIT
/* What a metadata area costs: flushes for a commit, time for other I/O, and time to open. */
#include <stdio.h>
#include <stdlib.h>

#include "area.h"
#include "duel.h"
#include "rng.h"

#define AREA_SIZE (256 * MIB)
#define DATA_OFFSET (AREA_SIZE + MIB)
/* A formatted disk cannot be opened without its area, so each side has its own half of DISK. */
#define FORMATTED "formatted"
#define FORMATTED_PATH "/dev/mapper/" FORMATTED
#define PLAIN_TABLE STORE_TABLE BELOW_PATH " 0"
/* The sectors of DATA_OFFSET and AREA_SIZE. */
#define JOURNALED_TABLE STORE_TABLE FORMATTED_PATH " 526336 4 metadata " FORMATTED_PATH " 16 524288"

struct images {
	uint32_t count;
	uint32_t nr_keys;
};

static void path_of(char *path, size_t size, uint32_t id)
{
	snprintf(path, size, "/run/image-%u", id);
}

/* They are all the same image, which makes no difference to whoever loads them. */
static void write_files(const struct images *images)
{
	uint64_t *keys = calloc(images->nr_keys, sizeof(*keys)), rng = 1;
	struct grafite_filter *filter;
	const void *image;
	size_t size;

	CHECK(keys);
	for (uint32_t i = 0; i < images->nr_keys; i++)
		keys[i] = rng_next(&rng);
	CHECK_EQ(grafite_build(keys, images->nr_keys, NULL, &filter), 0);
	image = grafite_filter_image(filter, &size);
	for (uint32_t id = 0; id < images->count; id++) {
		char path[32];
		int fd;

		path_of(path, sizeof(path), id);
		fd = open(path, O_WRONLY | O_CREAT | O_TRUNC, 0600);
		CHECK(write(fd, image, size) == (ssize_t)size && !close(fd));
	}
	grafite_filter_free(filter);
	free(keys);
}

static void stage_files(uint32_t count)
{
	static char image[4 * MIB];

	for (uint32_t id = 0; id < count; id++) {
		struct grafite_ioc_stage args;
		char path[32];
		int fd;

		path_of(path, sizeof(path), id);
		fd = open(path, O_RDONLY);
		args = image_args(id, (uint64_t)id * 512, image, read(fd, image, sizeof(image)));
		args.length = 512;
		close(fd);
		CHECK_EQ(stage(store.handle, args), 0);
	}
}

static double finish(double start, uint32_t count)
{
	const double seconds = seconds_now() - start;

	CHECK_EQ(info_of(store.handle).nr_extents, count);
	store_close();
	mapper_remove(STORE);
	return seconds / count;
}

static double load_from_files(void *context)
{
	const struct images *images = context;
	const double start = seconds_now();

	store_create_from(PLAIN_TABLE);
	stage_files(images->count);
	CHECK_EQ(commit(store.handle), 0);
	return finish(start, images->count);
}

static double replay(void *context)
{
	const struct images *images = context;
	const double start = seconds_now();

	store_create_from(JOURNALED_TABLE);
	return finish(start, images->count);
}

static uint64_t disk_flushes(void)
{
	return file_number("/sys/block/vda/stat", 15);
}

static void measure_opening(struct images images)
{
	uint64_t flushes;
	char label[64];

	write_files(&images);
	area_format(FORMATTED_PATH, FORMATTED_PATH,
		    (struct geometry){ DATA_OFFSET, STORE_SIZE, HEADERS, AREA_SIZE }, 1);
	store_create_from(JOURNALED_TABLE);
	stage_files(images.count);
	flushes = disk_flushes();
	CHECK_EQ(commit(store.handle), 0);
	snprintf(label, sizeof(label), "%u of %u keys (%llu flushes)", images.count, images.nr_keys,
		 (unsigned long long)(disk_flushes() - flushes));
	finish(0, images.count);
	duel_in(3, label, (struct side){ load_from_files, &images },
		(struct side){ replay, &images }, "at most 2");
}

static double write_pages(void *context)
{
	enum { NR_WRITES = 500 };
	static char page[PAGE] __attribute__((aligned(PAGE)));
	const double start = seconds_now();

	for (off_t i = 0; i < NR_WRITES; i++)
		CHECK_EQ(pwrite(*(int *)context, page, PAGE, STORE_SIZE / 2 + i * PAGE), PAGE);
	return (seconds_now() - start) / NR_WRITES;
}

static void measure_other_writes(void)
{
	int plain;

	mapper_set(OTHER, PLAIN_TABLE);
	plain = open(OTHER_PATH, O_RDWR | O_DIRECT);
	store_create_from(JOURNALED_TABLE);
	duel_heading("Time for a write beside the extents", "no area", "an area");
	duel("4 KiB", (struct side){ write_pages, &plain }, (struct side){ write_pages, &store.fd },
	     "about 1");
	close(plain);
	store_close();
	store_cleanup();
}

int main(void)
{
	static const struct images sizes[] = {
		{ 100000, 100 }, { 10000, 100 }, { 1000, 100 }, { 20, 1000000 }
	};

	setvbuf(stdout, NULL, _IOLBF, 0);
	mapper_set(FORMATTED, "0 1048576 linear " DISK " 0");
	mapper_set(BELOW, BELOW_SECTORS "linear " DISK " 1048576");
	duel_heading("Time to open, per extent", "from files", "from the log");
	for (size_t i = 0; i < COUNT(sizes); i++)
		measure_opening(sizes[i]);
	measure_other_writes();
	area_unformat(FORMATTED_PATH);
	mapper_remove(FORMATTED);
	return 0;
}

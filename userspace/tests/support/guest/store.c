// SPDX-License-Identifier: MIT
#include "store.h"

#include <linux/membarrier.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <zlib.h>

struct store store;

void store_open(void)
{
	CHECK_EQ(grafite_open(STORE_PATH, O_RDWR | O_DIRECT, &store.device), 0);
	store.fd = grafite_device_fd(store.device);
	store.handle = open_handle(STORE_PATH, O_RDWR);
}

void store_close(void)
{
	grafite_close(store.device);
	close(store.handle);
}

void store_create_from(const char *table)
{
	mapper_set(STORE, "%s", table);
	store_open();
}

void store_create(void)
{
	store_create_from(STORE_TABLE DISK " 0");
}

void store_create_stacked(void)
{
	release();
	store_create_from(STORE_TABLE BELOW_PATH " 0");
}

void store_cleanup(void)
{
	if (mapper_info(BELOW).exists && mapper_info(STORE).exists &&
	    in_flight(READS) + in_flight(WRITES))
		release();
	if (mapper_info(STORE).suspended)
		mapper_do(DM_DEVICE_RESUME, STORE);
	mapper_remove(STORE);
	mapper_remove(OTHER);
	mapper_remove(BELOW);
	cgroup_remove();
}

void hold(enum direction direction)
{
	const int hour = 3600 * 1000;

	mapper_set(BELOW, BELOW_SECTORS "delay " DISK " 0 %d " DISK " 0 %d",
		   direction == READS ? hour : 0, direction == WRITES ? hour : 0);
}

/* dm-delay lets go of its bios when it is suspended. */
void release(void)
{
	mapper_set(BELOW, BELOW_SECTORS "linear " DISK " 0");
}

uint64_t in_flight(enum direction direction)
{
	return mapper_number(STORE, "inflight", direction);
}

/* An interrupt wakes a reader before it counts the read. The barrier waits for it to end. */
uint64_t disk_reads(void)
{
	CHECK(!syscall(SYS_membarrier, MEMBARRIER_CMD_GLOBAL, 0, 0));
	return file_number("/sys/block/vda/stat", 0);
}

static size_t whole_pages(size_t size)
{
	return (size + PAGE - 1) / PAGE * PAGE;
}

void overwrite(uint64_t offset, size_t size)
{
	void *bytes = aligned_alloc(PAGE, whole_pages(size));

	CHECK(bytes);
	memset(bytes, 0xee, size);
	CHECK_EQ(pwrite(store.fd, bytes, size, offset), size);
	free(bytes);
}

static size_t run_size(const struct run *run)
{
	return run->count * sizeof(struct row);
}

static struct row *run_rows(const struct run *run)
{
	struct row *rows = aligned_alloc(PAGE, whole_pages(run_size(run)));

	CHECK(rows);
	memset(rows, 0, whole_pages(run_size(run)));
	for (size_t i = 0; i < run->count; i++)
		rows[i] = (struct row){ run->first + i * run->step, run->id };
	return rows;
}

void run_write(const struct run *run)
{
	const size_t size = whole_pages(run_size(run));
	struct row *rows = run_rows(run);

	CHECK_EQ(pwrite(store.fd, rows, size, run->offset), size);
	free(rows);
}

struct grafite_filter *run_filter(const struct run *run)
{
	struct grafite_fence *fences = calloc(run->count / BLOCK_ROWS + 1, sizeof(*fences));
	uint64_t *keys = calloc(run->count, sizeof(*keys));
	struct row *rows = run_rows(run);
	struct grafite_options options = {
		.size = sizeof(options),
		.data_length = run_size(run),
		.data_crc = crc32_z(0, (const Bytef *)rows, run_size(run)),
		.has_data_crc = true,
		.fences = fences,
	};
	struct grafite_filter *filter;

	CHECK(fences && keys);
	for (size_t i = 0; i < run->count; i++) {
		keys[i] = rows[i].key;
		if (i % BLOCK_ROWS == 0)
			fences[options.nr_fences++] = (struct grafite_fence){ { 0, keys[i] },
									      i * sizeof(*rows) };
	}
	CHECK_EQ(grafite_build(keys, run->count, &options, &filter), 0);
	free(rows);
	free(keys);
	free(fences);
	return filter;
}

int run_stage(int handle, const struct run *run)
{
	struct grafite_filter *filter = run_filter(run);
	size_t size;
	const void *image = grafite_filter_image(filter, &size);
	struct grafite_ioc_stage args = image_args(run->id, run->offset, image, size);
	int err;

	args.length = 0;
	err = stage(handle, args);
	grafite_filter_free(filter);
	return err;
}

void runs_load(const struct run *runs, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		run_write(&runs[i]);
		CHECK_EQ(run_stage(store.handle, &runs[i]), 0);
	}
	CHECK_EQ(commit(store.handle), 0);
}

void run_check(const struct run *run, const struct grafite_span *span, const void *buffer)
{
	const uint64_t start = span->offset - run->offset;
	struct row *rows = run_rows(run);

	CHECK_EQ(span->id, run->id);
	CHECK_EQ(span->flags, 0);
	CHECK(span->length && start < run_size(run) && span->length <= run_size(run) - start);
	CHECK(!memcmp((const char *)buffer + span->buffer_offset, (char *)rows + start,
		      span->length));
	free(rows);
}

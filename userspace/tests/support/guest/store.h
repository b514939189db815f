/* SPDX-License-Identifier: MIT */
/* The device under test, and sorted runs to put on it. */
#ifndef STORE_H
#define STORE_H

#include "calls.h"
#include "mapper.h"

#define DISK "/dev/vda"
#define STORE "store"
#define STORE_PATH "/dev/mapper/" STORE
#define STORE_SIZE (64 * MIB)
#define STORE_TABLE "0 131072 grafite "
/* A spare name, and that of a device between the store and the disk. */
#define OTHER "other"
#define OTHER_PATH "/dev/mapper/" OTHER
#define BELOW "below"
#define BELOW_PATH "/dev/mapper/" BELOW
#define BELOW_SECTORS "0 262144 "

struct store {
	struct grafite_device *device;
	int fd; /* direct */
	int handle;
};

extern struct store store;

/* These three make the device and open it: on the disk, on BELOW, or from a whole table. */
void store_create(void);
void store_create_stacked(void);
void store_create_from(const char *table);
void store_open(void);
void store_close(void);
/* For TAP_MAIN(). */
void store_cleanup(void);

enum direction { READS, WRITES };

/* BELOW keeps such I/O waiting in dm-delay until it is released. */
void hold(enum direction direction);
void release(void);
uint64_t in_flight(enum direction direction);
uint64_t disk_reads(void);

/* Writes whole blocks of one byte value. */
void overwrite(uint64_t offset, size_t size);

struct row {
	uint64_t key;
	uint64_t id; /* of its run */
};

/* So that fences do not fall on sectors. */
#define BLOCK_ROWS 50
#define BLOCK_BYTES (BLOCK_ROWS * sizeof(struct row))

/* Its keys are evenly spaced, so its filter is exact. */
struct run {
	uint64_t id;
	uint64_t offset;
	uint64_t first;
	uint64_t step;
	size_t count;
};

void run_write(const struct run *run);
/* With fences, and the checksum. */
struct grafite_filter *run_filter(const struct run *run);
int run_stage(int handle, const struct run *run);
/* Writes the runs, and commits them to keyspace 0. */
void runs_load(const struct run *runs, size_t count);
/* Requires that what a read gave for @span is the run's own bytes. */
void run_check(const struct run *run, const struct grafite_span *span, const void *buffer);

#endif

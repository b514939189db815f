/* SPDX-License-Identifier: MIT */
/*
 * eventd: an event store on a dm-grafite device. docs/daemons.md walks through it.
 *
 * The device holds, in the machine's byte order:
 *
 *	| manifest | its copy | log | run, image | free | run, image | ...
 *
 * A function that can fail returns a negative errno and changes nothing.
 */
#ifndef EVENTD_H
#define EVENTD_H

#include <grafite.h>
#include <liburing.h>
#include <stdio.h>

#define BLOCK 4096
#define LOG_START (2 * BLOCK)
#define LOG_BLOCKS 1024
#define RUNS_START (LOG_START + LOG_BLOCKS * BLOCK)

#define MAX_RECENT_ROWS 65536
#define MAX_RUNS 64
#define MAX_VALUE 24
#define MAX_LINE 256

/* The key is {series, time}. The value is padded with zeros; an empty one is a tombstone. */
struct row {
	struct grafite_key key;
	char value[MAX_VALUE];
};

struct rows {
	struct row *at;
	size_t count;
	size_t room;
};

/* Sorted rows, followed in the next block by the image of their filter. */
struct run {
	uint64_t id;
	uint64_t offset;
	uint64_t length;
	uint64_t image_size;
};

struct manifest {
	char magic[8];
	uint64_t next_id;
	uint32_t log_seed;
	uint32_t nr_runs;
	struct run runs[MAX_RUNS]; /* oldest first */
	uint64_t crc;
};

struct log {
	uint32_t nr_blocks;
	uint32_t crc; /* of the last block, or the manifest's seed */
	size_t nr_rows; /* the recent rows that are on the device */
};

/* For reads that the daemon makes itself: one for each run. */
struct ring {
	struct io_uring queues;
	struct grafite_span spans[MAX_RUNS];
	char *buffer;
	size_t buffer_size;
};

struct store {
	int fd;
	struct grafite_device *device;
	struct grafite_result *result;
	struct ring *ring; /* NULL to let the module read */
	struct grafite_result found; /* the spans and bytes of the last read, either way */
	struct manifest manifest;
	struct log log;
	struct rows recent; /* rows that are in no run yet, oldest first */
};

static inline uint64_t whole_blocks(uint64_t bytes)
{
	return (bytes + BLOCK - 1) / BLOCK * BLOCK;
}

static inline uint64_t image_offset(const struct run *run)
{
	return run->offset + whole_blocks(run->length);
}

/* rows.c */
int rows_append(struct rows *rows, const struct row *row);
int rows_select(struct rows *rows, const struct row *from, size_t count,
		const struct grafite_range *range);
int rows_settle(struct rows *rows);
void rows_drop_tombstones(struct rows *rows);

/* disk.c */
void *disk_read(int fd, uint64_t offset, size_t size);
int disk_write(int fd, uint64_t offset, const void *data, size_t size);
void manifest_init(struct manifest *manifest);
int manifest_read(int fd, struct manifest *manifest);
int manifest_write(int fd, struct manifest *manifest);
int manifest_place(int fd, const struct manifest *manifest, struct run *run);
int log_replay(struct store *store);
bool log_is_full(const struct store *store);
int log_sync(struct store *store);

/* ring.c */
int ring_open(struct store *store);
int ring_read(struct store *store, struct grafite_request request,
	      const struct grafite_range *range);

/* runs.c */
int runs_load(struct store *store);
int runs_publish(struct store *store, const struct rows *rows, bool replace, struct run *run);
int runs_read(struct store *store, const struct grafite_range *range, uint32_t flags);

/* store.c. The flags are enum grafite_query_flags, and the rows are the caller's to free. */
void store_open(struct store *store, const char *path, bool create, bool own_reads);
int store_put(struct store *store, const struct row *row);
void store_sync(struct store *store);
int store_range(struct store *store, const struct grafite_range *range, uint32_t flags,
		struct rows *rows);
int store_latest(struct store *store, struct grafite_range range, struct rows *rows);
int store_flush(struct store *store);
int store_compact(struct store *store);

/* protocol.c */
struct client {
	struct store *store;
	FILE *replies;
	uint64_t nr_lines;
	uint32_t query_flags;
};

void protocol_answer(struct client *client, char *line, size_t length);
bool protocol_refuse(struct client *client, const char *format, ...)
	__attribute__((format(printf, 2, 3)));

#endif

// SPDX-License-Identifier: MIT
/* What survives a crash: the manifest and the log. No write touches a block that is relied on. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

#include "eventd.h"

#define MAGIC "eventd1"
#define LOG_BLOCK_ROWS 102
#define REPLAY_BLOCKS 8

/*
 * Each checksum continues the one before it. The log therefore ends at a torn
 * block, and what an earlier log left behind is not taken for part of it.
 */
struct log_block {
	uint32_t crc;
	uint32_t count;
	struct row rows[LOG_BLOCK_ROWS];
	uint64_t padding;
};

_Static_assert(sizeof(struct log_block) == BLOCK, "a log block fills a block");
_Static_assert(sizeof(struct manifest) <= BLOCK, "the manifest fits a block");

/* Returns memory to free, or NULL with errno set. */
void *disk_read(int fd, uint64_t offset, size_t size)
{
	size_t padded = whole_blocks(size);
	void *buffer = aligned_alloc(BLOCK, padded);
	ssize_t done = buffer ? pread(fd, buffer, padded, offset) : -1;

	if (done == (ssize_t)padded)
		return buffer;
	if (done >= 0)
		errno = EIO;
	free(buffer);
	return NULL;
}

/* The descriptor has O_DIRECT and O_DSYNC, so the data is durable on return. */
int disk_write(int fd, uint64_t offset, const void *data, size_t size)
{
	size_t padded = whole_blocks(size);
	char *buffer = aligned_alloc(BLOCK, padded);
	ssize_t done;

	if (!buffer)
		return -ENOMEM;
	memcpy(buffer, data, size);
	memset(buffer + size, 0, padded - size);
	done = pwrite(fd, buffer, padded, offset);
	free(buffer);
	if (done < 0)
		return -errno;
	return done == (ssize_t)padded ? 0 : -EIO;
}

static uint32_t manifest_crc(const struct manifest *manifest)
{
	return crc32(0, (const Bytef *)manifest, offsetof(struct manifest, crc));
}

static bool manifest_is_whole(const struct manifest *manifest)
{
	return !memcmp(manifest->magic, MAGIC, sizeof(MAGIC)) && manifest->nr_runs <= MAX_RUNS &&
	       manifest->crc == manifest_crc(manifest);
}

void manifest_init(struct manifest *manifest)
{
	*manifest = (struct manifest){ .magic = MAGIC, .next_id = 1, .log_seed = arc4random() };
}

/* One copy after the other, so that a crash can tear only one. */
int manifest_write(int fd, struct manifest *manifest)
{
	manifest->crc = manifest_crc(manifest);
	return disk_write(fd, 0, manifest, sizeof(*manifest)) ?:
		       disk_write(fd, BLOCK, manifest, sizeof(*manifest));
}

/* Takes the first whole copy, and mends the other. -ENOENT if neither is whole. */
int manifest_read(int fd, struct manifest *manifest)
{
	char *copies = disk_read(fd, 0, 2 * BLOCK);
	int error = -ENOENT;

	if (!copies)
		return -errno;
	for (size_t offset = 0; offset <= BLOCK; offset += BLOCK) {
		memcpy(manifest, copies + offset, sizeof(*manifest));
		if (!manifest_is_whole(manifest))
			continue;
		error = 0;
		if (memcmp(copies, copies + BLOCK, sizeof(*manifest)) != 0)
			error = disk_write(fd, BLOCK - offset, manifest, sizeof(*manifest));
		break;
	}
	free(copies);
	return error;
}

static uint64_t run_end(const struct run *run)
{
	return image_offset(run) + whole_blocks(run->image_size);
}

/* Gives a new run the first offset at which it meets none of the manifest's. */
int manifest_place(int fd, const struct manifest *manifest, struct run *run)
{
	off_t size = lseek(fd, 0, SEEK_END);
	uint32_t i = 0;

	if (size < 0)
		return -errno;
	run->offset = RUNS_START;
	while (i < manifest->nr_runs) {
		const struct run *other = &manifest->runs[i++];

		if (run->offset < run_end(other) && other->offset < run_end(run)) {
			run->offset = run_end(other);
			i = 0;
		}
	}
	return run_end(run) <= (uint64_t)size ? 0 : -ENOSPC;
}

static uint32_t log_crc(uint32_t previous, const struct log_block *block)
{
	return crc32(previous, (const Bytef *)block + sizeof(block->crc),
		     BLOCK - sizeof(block->crc));
}

/* Takes up the rows of the blocks that continue the log, up to the first that does not. */
static int replay_blocks(struct store *store, const struct log_block *blocks, size_t count)
{
	int error = 0;

	for (const struct log_block *block = blocks; block < blocks + count; block++) {
		if (block->count > LOG_BLOCK_ROWS || block->crc != log_crc(store->log.crc, block))
			break;
		for (uint32_t i = 0; i < block->count && !error; i++)
			error = rows_append(&store->recent, &block->rows[i]);
		store->log = (struct log){ store->log.nr_blocks + 1, block->crc,
					   store->recent.count };
	}
	return error;
}

/* Fills the recent rows from the log that the manifest names. */
int log_replay(struct store *store)
{
	int error = 0;

	store->log = (struct log){ .crc = store->manifest.log_seed };
	for (uint32_t at = 0; at == store->log.nr_blocks && at < LOG_BLOCKS && !error;
	     at += REPLAY_BLOCKS) {
		void *blocks = disk_read(store->fd, LOG_START + at * BLOCK, REPLAY_BLOCKS * BLOCK);

		error = blocks ? replay_blocks(store, blocks, REPLAY_BLOCKS) : -errno;
		free(blocks);
	}
	return error;
}

/* Whether one more recent row would be too many for log_sync(). */
bool log_is_full(const struct store *store)
{
	size_t waiting = store->recent.count - store->log.nr_rows;

	return store->log.nr_blocks + waiting / LOG_BLOCK_ROWS >= LOG_BLOCKS;
}

/* Appends the recent rows that the log lacks, in one write. */
int log_sync(struct store *store)
{
	struct log log = store->log;
	size_t nr_blocks = (store->recent.count - log.nr_rows + LOG_BLOCK_ROWS - 1) /
			   LOG_BLOCK_ROWS;
	struct log_block *blocks;
	int error;

	if (!nr_blocks)
		return 0;
	blocks = calloc(nr_blocks, BLOCK);
	if (!blocks)
		return -ENOMEM;
	for (struct log_block *block = blocks; block < blocks + nr_blocks; block++) {
		while (block->count < LOG_BLOCK_ROWS && log.nr_rows < store->recent.count)
			block->rows[block->count++] = store->recent.at[log.nr_rows++];
		block->crc = log_crc(log.crc, block);
		log.crc = block->crc;
	}
	error = disk_write(store->fd, LOG_START + log.nr_blocks * BLOCK, blocks, nr_blocks * BLOCK);
	free(blocks);
	log.nr_blocks += nr_blocks;
	if (!error)
		store->log = log;
	return error;
}

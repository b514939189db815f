/* SPDX-License-Identifier: MIT */
/* Room on a device for a run that is yet to be written, and the writing of it. */
#ifndef ROOM_H
#define ROOM_H

#include "store.h"

/**
 * struct room - bytes that no extent has, and that no other grafitectl will take
 * @offset: the first of them
 * @length: how many are written
 * @crc: their CRC-32
 * @name: private
 * @fd: private
 * @reserved: private
 * @block_size: private
 * @buffer: private
 * @buffered: private
 */
struct room {
	uint64_t offset;
	uint64_t length;
	uint32_t crc;
	const char *name;
	int fd;
	uint64_t reserved;
	uint32_t block_size;
	char *buffer;
	size_t buffered;
};

/* Fails if no offset is given, and the device's catalog cannot tell which bytes are free. */
enum status room_check_choice(const struct store *store, struct optional_u64 at);

/*
 * Reserves @length bytes at the given offset, or else the first that are free. Free the
 * room even if this fails.
 */
enum status room_reserve(struct room *room, const struct store *store, struct optional_u64 at,
			 uint64_t length);
void room_free(struct room *room);

/* A descriptor that keeps the room reserved until the caller closes it, after the commit. */
int room_keep(struct room *room);

/* Appends to the run, which must not pass the length that was reserved. */
enum status room_write(struct room *room, struct text bytes);

/* Fills the run's last block with zeros, and makes all of it durable. */
enum status room_finish(struct room *room);

#endif

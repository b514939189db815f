/* SPDX-License-Identifier: MIT */
/*
 * A map of a backing device: its own sparse image, or the JSON of 'qemu-img map' or
 * 'nbdinfo --map'. Whatever the map does not know to read as zeros counts as data.
 */
#ifndef MAP_FILE_H
#define MAP_FILE_H

#include "occupancy.h"

#define MAX_MAP_ENTRY_BYTES (16 << 10)

/*
 * Adds the map's data to @occupancy. Drivers round a size to whole logical blocks,
 * so the map may differ from @backing_size by less than @block_size.
 */
enum status map_file_read(const char *path, uint64_t backing_size, uint32_t block_size,
			  struct occupancy *occupancy);

#endif

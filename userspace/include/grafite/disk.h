/* SPDX-License-Identifier: MIT */
/*
 * Formatting disks, and mapping them as dm-grafite devices. These calls need root. One that fails
 * leaves a sentence for grafite_last_error().
 */
#ifndef GRAFITE_DISK_H
#define GRAFITE_DISK_H

#include <grafite/store.h>

#ifdef __cplusplus
extern "C" {
#endif

/**
 * enum grafite_format_flags - how to format
 * @GRAFITE_FORMAT_FORCE: erase whatever is there. With _KEEP_DATA that is only the new area's
 *      device, and it does without a log that no device has.
 * @GRAFITE_FORMAT_KEEP_DATA: give a formatted disk another area. Its log is carried over from the
 *      old one, which is looked for on all block devices.
 */
enum grafite_format_flags {
	GRAFITE_FORMAT_FORCE = 1 << 0,
	GRAFITE_FORMAT_KEEP_DATA = 1 << 1,
};

/**
 * struct grafite_format_options - how to format; NULL or zero means the default
 * @size: sizeof(struct grafite_format_options)
 * @flags: enum grafite_format_flags
 * @metadata: a device for the metadata area. By default that is in front of the data.
 * @area_size: its bytes: by default 1/16 of the disk, or all of @metadata. Out: those that it got.
 * @data_size: out: the bytes of the data
 */
struct grafite_format_options {
	uint32_t size;
	uint32_t flags;
	const char *metadata;
	uint64_t area_size;
	uint64_t data_size;
};

/* -EEXIST if the disk has something that would be lost. */
int grafite_format(const char *disk, struct grafite_format_options *options);

/**
 * enum grafite_map_flags - how to map
 * @GRAFITE_MAP_READ_ONLY: refuse writes. The data can then be reached without a separate area.
 * @GRAFITE_MAP_FILES: directories of a filesystem on the device may use the module
 */
enum grafite_map_flags {
	GRAFITE_MAP_READ_ONLY = 1 << 0,
	GRAFITE_MAP_FILES = 1 << 1,
};

/**
 * struct grafite_map_options - how to map; NULL or zero means the default
 * @size: sizeof(struct grafite_map_options)
 * @flags: enum grafite_map_flags
 * @metadata: the device of a separate area
 * @max_memory: the cap on kernel memory
 * @user_memory: with GRAFITE_MAP_FILES: one user's part of that
 * @plain_reads: enum grafite_plain_reads
 * @reserved: zero
 */
struct grafite_map_options {
	uint32_t size;
	uint32_t flags;
	const char *metadata;
	uint64_t max_memory;
	uint64_t user_memory;
	uint32_t plain_reads;
	uint32_t reserved;
};

/* Makes /dev/mapper/NAME: of a formatted disk's data with its catalog, or else of all of it. */
int grafite_map(const char *disk, const char *name, const struct grafite_map_options *options);

/* Removes it. A device of another target is refused. */
int grafite_unmap(const char *name);

/* Visits the dm-grafite devices in order of their names, until a visit gives other than zero. */
int grafite_each_device(int (*visit)(void *context, const char *name), void *context);

/*
 * Your word that no byte of the device is needed but those of its runs. Without it, the store
 * writes only over blank blocks and over runs that it once wrote itself.
 */
int grafite_store_reclaim(struct grafite_store *store);

/* What is wrong with a log in this state, and the way out. NULL if nothing is. */
const char *grafite_log_advice(enum grafite_log_state state);

#ifdef __cplusplus
}
#endif

#endif

/* SPDX-License-Identifier: MIT */
/* A stable sort of any number of rows, in a fixed amount of memory. */
#ifndef SORTER_H
#define SORTER_H

#include "cli/common/options.h"
#include "spill.h"

#define DEFAULT_SORT_MEMORY (UINT64_C(256) << 20)

/* Parses a size that is large enough into a uint64_t. */
const char *option_sort_memory(const char *text, void *target);

/* clang-format off */
#define MEMORY_OPTION(bytes) \
	{ "memory", "SIZE", "for sorting rows (default 256MiB); the rest go to $TMPDIR", \
	  option_sort_memory, &(bytes) }
/* clang-format on */

/**
 * struct sorter - the records so far; set @memory and zero the rest
 * @memory: how many bytes it may take
 * @row_bytes: those of all the rows that were added
 * @packed: private
 * @index: private
 * @spill: private
 */
struct sorter {
	uint64_t memory;
	uint64_t row_bytes;
	struct array packed;
	struct array index;
	struct spill spill;
};

/* Copies the record. */
enum status sorter_add(struct sorter *sorter, const struct record *record);

/* Hands over all records in order, equal ones as they were added. Call it once. */
enum status sorter_drain(struct sorter *sorter, record_consumer *consume, void *context);

void sorter_free(struct sorter *sorter);

#endif

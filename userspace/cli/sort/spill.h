/* SPDX-License-Identifier: MIT */
/* Sorted batches of records in a temporary file, and their merge. */
#ifndef SPILL_H
#define SPILL_H

#include "lib/array.h"
#include "record.h"

/**
 * struct spill - a file that has no name, so that no exit leaves it behind; start with zeros
 * @file: NULL until the first record
 * @size: its bytes
 * @ends: the uint64_t offset at which each batch ends
 */
struct spill {
	FILE *file;
	uint64_t size;
	struct array ends;
};

/* Appends a record to the open batch of the struct spill that is the context. */
enum status spill_add(const struct record *record, void *context);
enum status spill_end_batch(struct spill *spill);

/* Hands over all records in order, equal ones as they were added, in about this much memory. */
enum status spill_merge(struct spill *spill, uint64_t memory, record_consumer *consume,
			void *context);

void spill_free(struct spill *spill);

/* A file in $TMPDIR that has no name, or NULL; and the error for that or for a write to it. */
FILE *create_temporary_file(void);
enum status fail_spill(void);

#endif

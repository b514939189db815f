/* SPDX-License-Identifier: MIT */
#ifndef TRANSACTION_H
#define TRANSACTION_H

#include "device.h"

struct grafite_transaction {
	const struct grafite_device *device;
	int handle;
	int error; /* of the first add or drop that failed */
	bool forgivable; /* the only failure is the add of this id */
	uint64_t failed_id;
	uint32_t keyspace;
	uint32_t nr_drops;
	uint32_t max_drops;
	uint64_t *drops;
	uint64_t culprit;
	int file; /* in a directory: what the next add is about, or -1 */
	const char *label;
};

/* Keeps the outcome of an add or a drop for the commit, and returns it. */
static inline int gf_record(struct grafite_transaction *transaction, int err)
{
	if (err)
		transaction->forgivable = false;
	if (!transaction->error)
		transaction->error = err;
	return err;
}

#endif

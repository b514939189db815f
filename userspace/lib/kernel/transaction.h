/* SPDX-License-Identifier: MIT */
#ifndef TRANSACTION_H
#define TRANSACTION_H

#include "device.h"

/* An add in a directory, kept so that the commit can record it. */
struct gf_noted_add {
	uint64_t id;
	uint64_t inode;
	uint32_t key_type;
	uint32_t group_type;
	char *path; /* where the file was; NULL if the extent is stale */
	char *label; /* may be NULL */
	void *image; /* likewise */
	size_t image_size;
};

struct grafite_transaction {
	const struct grafite_device *device;
	int handle;
	int error; /* of the first add or drop that failed */
	bool forgivable; /* the only failure is the add of this id */
	uint64_t failed_id;
	uint32_t keyspace;
	struct array drops; /* uint64_t */
	uint64_t culprit;
	uint64_t tag; /* see struct grafite_ioc_commit */
	int file; /* in a directory: what the next add is about, or -1 */
	const char *label;
	bool is_recorded; /* a store makes it, from the records */
	struct array adds; /* otherwise, in a directory: struct gf_noted_add */
};

/* grafite_commit(), in the module alone. */
int gf_commit(struct grafite_transaction *transaction, uint32_t flags, uint64_t *version);

/* 0 if the module would let this user commit. */
int gf_check_owner(const struct grafite_transaction *transaction);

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

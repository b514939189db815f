// SPDX-License-Identifier: MIT
/* A transaction has a handle of its own, since the kernel stages by handle. */
#include <unistd.h>

#include "transaction.h"

int grafite_begin(struct grafite_device *device, uint32_t keyspace,
		  struct grafite_transaction **out)
{
	struct grafite_transaction *transaction;
	struct grafite_info info = { .size = sizeof(info) };
	int handle = gf_handle_open(device);

	/* The new handle may have found a new catalog, which the device's would not see. */
	if (gf_call(device->handle, GRAFITE_IOC_INFO, &info) == -ESTALE) {
		if (handle >= 0)
			close(handle);
		return -ESTALE;
	}
	if (handle < 0)
		return handle;

	transaction = malloc(sizeof(*transaction));
	if (!transaction) {
		close(handle);
		return -ENOMEM;
	}
	*transaction = (struct grafite_transaction){
		.device = device,
		.handle = handle,
		.keyspace = keyspace,
		.file = -1,
	};
	*out = transaction;
	return 0;
}

/* With a NULL @id, all of them. */
static void forget_adds(struct grafite_transaction *transaction, const uint64_t *id)
{
	struct gf_noted_add *adds = transaction->adds.items;

	for (size_t i = transaction->adds.count; i--;) {
		if (id && adds[i].id != *id)
			continue;
		free(adds[i].path);
		free(adds[i].label);
		free(adds[i].image);
		adds[i] = adds[--transaction->adds.count];
		if (id)
			return;
	}
}

void grafite_end(struct grafite_transaction *transaction)
{
	if (!transaction)
		return;
	close(transaction->handle);
	forget_adds(transaction, NULL);
	free(transaction->adds.items);
	free(transaction->drops.items);
	free(transaction);
}

int grafite_drop(struct grafite_transaction *transaction, uint64_t id)
{
	if (transaction->drops.count == GRAFITE_MAX_EXTENTS)
		return gf_record(transaction, -E2BIG);
	if (!array_append(&transaction->drops, &id, sizeof(id)))
		return gf_record(transaction, -ENOMEM);
	return 0;
}

int grafite_unstage(struct grafite_transaction *transaction, uint64_t id)
{
	struct grafite_ioc_unstage unstage = { .size = sizeof(unstage), .id = id };
	const int err = gf_call(transaction->handle, GRAFITE_IOC_UNSTAGE, &unstage);

	if (!err)
		forget_adds(transaction, &id);
	if (!transaction->forgivable || transaction->failed_id != id)
		return err;
	/* The add may have failed before the kernel had the extent. */
	if (err && err != -ENOENT)
		return err;
	transaction->error = 0;
	transaction->forgivable = false;
	return 0;
}

int grafite_rollback(struct grafite_transaction *transaction)
{
	struct grafite_ioc_unstage unstage = { .size = sizeof(unstage),
					       .flags = GRAFITE_UNSTAGE_ALL };
	const int err = gf_call(transaction->handle, GRAFITE_IOC_UNSTAGE, &unstage);

	if (err)
		return err;
	transaction->error = 0;
	transaction->forgivable = false;
	transaction->drops.count = 0;
	forget_adds(transaction, NULL);
	return 0;
}

int gf_check_owner(const struct grafite_transaction *transaction)
{
	struct grafite_ioc_commit never = {
		.size = sizeof(never),
		.flags = GRAFITE_COMMIT_IF_VERSION,
		.keyspace = transaction->keyspace,
		.version = UINT64_MAX,
	};
	const int err = gf_call(transaction->handle, GRAFITE_IOC_COMMIT, &never);

	return err == -EACCES || err == -ESTALE ? err : 0;
}

int gf_commit(struct grafite_transaction *transaction, uint32_t flags, uint64_t *version)
{
	const bool conditional = flags & GRAFITE_COMMIT_IF_VERSION;
	struct grafite_ioc_commit commit = {
		.size = sizeof(commit),
		.flags = flags,
		.keyspace = transaction->keyspace,
		.nr_drops = transaction->drops.count,
		.drops = gf_pointer(transaction->drops.items),
		.tag = transaction->tag,
		.version = conditional && version ? *version : 0,
	};
	int err = conditional && !version ? -EINVAL : transaction->error;

	if (!err)
		err = gf_call(transaction->handle, GRAFITE_IOC_COMMIT, &commit);
	transaction->culprit = commit.culprit;
	if (version && (!err || err == -ECANCELED))
		*version = commit.version;
	if (err)
		return err;
	transaction->drops.count = 0;
	forget_adds(transaction, NULL);
	return 0;
}

uint64_t grafite_culprit(const struct grafite_transaction *transaction)
{
	return transaction->culprit;
}

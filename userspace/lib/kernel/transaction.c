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

void grafite_end(struct grafite_transaction *transaction)
{
	if (!transaction)
		return;
	close(transaction->handle);
	free(transaction->drops);
	free(transaction);
}

int grafite_drop(struct grafite_transaction *transaction, uint64_t id)
{
	if (transaction->nr_drops == GRAFITE_MAX_EXTENTS)
		return gf_record(transaction, -E2BIG);
	if (transaction->nr_drops == transaction->max_drops) {
		uint32_t more = max(2 * transaction->max_drops, 16U);
		uint64_t *drops = reallocarray(transaction->drops, more, sizeof(*drops));

		if (!drops)
			return gf_record(transaction, -ENOMEM);
		transaction->drops = drops;
		transaction->max_drops = more;
	}
	transaction->drops[transaction->nr_drops++] = id;
	return 0;
}

int grafite_unstage(struct grafite_transaction *transaction, uint64_t id)
{
	struct grafite_ioc_unstage unstage = { .size = sizeof(unstage), .id = id };
	const int err = gf_call(transaction->handle, GRAFITE_IOC_UNSTAGE, &unstage);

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
	transaction->nr_drops = 0;
	return 0;
}

int grafite_commit(struct grafite_transaction *transaction, uint32_t flags, uint64_t *version)
{
	const bool conditional = flags & GRAFITE_COMMIT_IF_VERSION;
	struct grafite_ioc_commit commit = {
		.size = sizeof(commit),
		.flags = flags,
		.keyspace = transaction->keyspace,
		.nr_drops = transaction->nr_drops,
		.drops = gf_pointer(transaction->drops),
		.version = conditional && version ? *version : 0,
	};
	int err = conditional && !version ? -EINVAL : transaction->error;

	if (!err)
		err = gf_call(transaction->handle, GRAFITE_IOC_COMMIT, &commit);
	transaction->culprit = commit.culprit;
	if (version && (!err || err == -ECANCELED))
		*version = commit.version;
	if (!err)
		transaction->nr_drops = 0;
	return err;
}

uint64_t grafite_culprit(const struct grafite_transaction *transaction)
{
	return transaction->culprit;
}

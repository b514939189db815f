// SPDX-License-Identifier: MIT
/* The calls on a store as a whole. */
#include "store.h"

void grafite_store_close(struct grafite_store *store)
{
	struct grafite_device *device;
	char *name;

	if (!store)
		return;
	device = store->device;
	name = store->name;
	store->ops->close(store);
	grafite_close(device);
	free(name);
}

struct grafite_device *grafite_store_device(const struct grafite_store *store)
{
	return store->device;
}

bool grafite_store_is_directory(const struct grafite_store *store)
{
	return store->is_directory;
}

int grafite_store_keyspaces(struct grafite_store *store, struct grafite_keyspace_list **list)
{
	return store->ops->keyspaces(store, list);
}

int gf_store_check_writable(const struct grafite_store *store)
{
	if (store->flags & GRAFITE_STORE_WRITE)
		return 0;
	return gf_fail(-EBADF, "%s: was opened without GRAFITE_STORE_WRITE", store->name);
}

int grafite_store_repair(struct grafite_store *store, const struct grafite_repair *given)
{
	struct grafite_repair repair;
	int err = gf_struct_in(&repair, sizeof(repair), given);

	if (err || !repair.index || (repair.length && repair.nr_ids != 1))
		return gf_fail(-EINVAL, "%s: a repair needs an indexer, and one id for a length",
			       store->name);
	err = gf_store_check_writable(store);
	return err ? err : store->ops->repair(store, &repair);
}

int grafite_store_verify(struct grafite_store *store, grafite_verified *report, void *context)
{
	return store->ops->verify(store, report, context);
}

// SPDX-License-Identifier: MIT
#include "device.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "put.h"
#include "restore.h"
#include "upkeep.h"
#include "view.h"

static void close_store(struct grafite_store *common)
{
	struct gf_device_store *store = gf_device_store(common);

	gf_io_close(&store->io);
	sem_destroy(&store->turn);
	free(store->runs.items);
	free(store->recipe.items);
	free(store);
}

static int list_keyspaces(struct grafite_store *store, struct grafite_keyspace_list **list)
{
	const int err = grafite_list_keyspaces(store->device, list);

	return err ? gf_device_fail(store, err) : 0;
}

static int find_recipe(struct grafite_store *store, struct array *stored)
{
	uint64_t id;
	const int err = gf_device_find_recipe(store, store->keyspace, stored, &id);

	if (err || stored->count)
		return err;
	return gf_fail(-ENOMSG, "%s: keyspace %" PRIu32 " has no recipe", store->name,
		       store->keyspace);
}

static const struct gf_store_ops device_ops = {
	.close = close_store,
	.keyspaces = list_keyspaces,
	.recipe = find_recipe,
	.repair = gf_device_repair,
	.verify = gf_device_verify,
	.begin_view = gf_device_begin_view,
	.begin_change = gf_device_begin_change,
	.end_change = gf_device_end_change,
	.put = gf_device_put,
	.drop = gf_device_drop,
	.commit = gf_device_commit,
};

/* A lock belongs to one node, and a device may have several. All agree on the kernel's own. */
static int open_node(const char *name, int mode, struct grafite_device **device)
{
	struct stat given, node;
	char path[PATH_MAX], own[32];

	snprintf(path, sizeof(path), "%s%s", strchr(name, '/') ? "" : "/dev/mapper/", name);
	if (stat(path, &given))
		return errno == ENOENT ? -ENXIO : -errno;
	if (!S_ISBLK(given.st_mode))
		return -ENOTBLK;
	snprintf(own, sizeof(own), "/dev/dm-%u", minor(given.st_rdev));
	if (mode == O_RDWR && !stat(own, &node) && S_ISBLK(node.st_mode) &&
	    node.st_rdev == given.st_rdev && !grafite_open(own, mode, device))
		return 0;
	return grafite_open(path, mode, device);
}

int gf_device_store_open(const char *path, uint32_t keyspace, uint32_t flags,
			 struct grafite_store **out)
{
	struct gf_device_store *store = calloc(1, sizeof(*store));
	int err = -ENOMEM;

	if (!store)
		return gf_fail_memory();
	store->process = getpid();
	sem_init(&store->turn, 0, 1);
	store->common = (struct grafite_store){
		.ops = &device_ops,
		.name = strdup(path),
		.keyspace = keyspace,
		.flags = flags,
	};
	if (store->common.name)
		err = open_node(path, flags & GRAFITE_STORE_WRITE ? O_RDWR : O_RDONLY,
				&store->common.device);
	if (!err) {
		*out = &store->common;
		return 0;
	}
	grafite_store_close(&store->common);
	if (err == -ENXIO)
		return gf_fail(
			err,
			"%s: no such directory, and no such device: 'grafitectl open DEVICE NAME' makes one",
			path);
	return gf_fail_call(path, err);
}

void gf_device_record_runs(const char *path)
{
	struct gf_device_store *store;
	struct grafite_store *common = NULL;
	struct gf_list list = {};
	bool is_needed;
	uint32_t flags;

	gf_device_store_open(path, 0, GRAFITE_STORE_WRITE, &common);
	if (!common)
		return;
	store = gf_device_store(common);
	if (!gf_device_lock(store)) {
		is_needed = store->roster.exists;
		if (!is_needed)
			gf_list_all_runs(store, &list, &flags);
		gf_for_each_entry(entry, &list)
			if (entry->stored->flags & GF_ENTRY_PLACED)
				is_needed = true;
		/* A log in trouble is left as it is, since a second open may do better. */
		if (is_needed && store->info.log_state == GRAFITE_LOG_OK)
			gf_record_all(store, false);
		gf_device_unlock(store);
	}
	gf_list_free(&list);
	grafite_store_close(common);
}

// SPDX-License-Identifier: MIT
/* Opening a directory as a store, and the calls that concern it as a whole. */
#include "open.h"

#include <fcntl.h>
#include <unistd.h>

#include "change.h"
#include "upkeep.h"
#include "view.h"

static const struct gf_store_ops ops;

static void close_directory(struct grafite_store *store)
{
	struct gf_directory *directory = gf_directory_of(store);

	gf_shelf_put(directory->shelf);
	pthread_mutex_destroy(&directory->lock);
	if (directory->fd >= 0)
		close(directory->fd);
	free(directory);
}

static int open_at(int parent, const char *path, const char *name, uint32_t keyspace,
		   uint32_t flags, struct grafite_store **out)
{
	struct gf_directory *directory = calloc(1, sizeof(*directory));
	struct grafite_store *store;
	int err;

	if (!directory)
		return gf_fail_memory();
	store = &directory->store;
	*store = (struct grafite_store){ &ops, strdup(name), keyspace, flags,
					 .is_directory = true };
	pthread_mutex_init(&directory->lock, NULL);
	directory->fd = openat(parent, path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	if (directory->fd < 0)
		err = gf_fail_errno(name);
	else
		err = store->name ? gf_identify_mount(directory) : gf_fail_memory();
	if (err) {
		grafite_store_close(store);
		return err;
	}
	/* Whatever keeps the module from serving the directory, the records can. */
	if (!(flags & GRAFITE_STORE_EMBEDDED))
		grafite_bind(directory->fd, &store->device);
	*out = store;
	return 0;
}

int gf_directory_store_open(int parent, const char *path, uint32_t keyspace, uint32_t flags,
			    struct grafite_store **store)
{
	return open_at(parent, path, path, keyspace, flags, store);
}

static int find_recipe(struct grafite_store *store, struct array *stored)
{
	struct gf_records records = {};
	const struct gf_head *head = &records.head;
	int err = gf_folder_open(&records.folder, gf_directory_of(store));

	if (!err)
		err = gf_records_read_head(&records);
	if (!err && !head->version)
		err = gf_records_read(&records);
	/* An empty keyspace takes any recipe. */
	if (!err && (head->nr_added || *head->match) &&
	    !array_append_bytes(stored, grafite_bytes_data(head->recipe), head->recipe.length))
		err = gf_fail_memory();
	gf_records_free(&records);
	return err;
}

static int sum_up(struct grafite_store *store, struct grafite_keyspace *keyspace)
{
	struct grafite_listing *listing = NULL;
	struct grafite_view *view = NULL;
	const int err = grafite_view_begin(store, &view) ?: grafite_view_list(view, &listing);

	if (!err) {
		keyspace->nr_extents = listing->nr_extents;
		keyspace->version = listing->version;
		keyspace->key_type = listing->key_type;
		keyspace->group_type = listing->group_type;
	}
	for (size_t i = 0; !err && i < listing->nr_extents; i++) {
		keyspace->nr_stale += !!listing->extents[i].flags;
		keyspace->memory += listing->extents[i].memory;
	}
	grafite_listing_free(listing);
	grafite_view_end(view);
	return err;
}

/* Appends it, unless the folder has only what a removal or a first commit has left of it. */
static int take_keyspace(struct grafite_store *any, uint32_t number, struct array *keyspaces)
{
	struct grafite_keyspace keyspace = { .number = number };
	struct gf_records records = {};
	struct grafite_store *store;
	int err = open_at(gf_directory_of(any)->fd, ".", any->name, number, any->flags, &store);

	if (err)
		return err;
	err = gf_folder_open(&records.folder, gf_directory_of(store)) ?: gf_records_read(&records);
	if (!err && records.state == GF_RECORDS_DAMAGED)
		keyspace.flags = GRAFITE_KEYSPACE_DAMAGED;
	else if (!err && records.state != GF_RECORDS_NONE)
		err = sum_up(store, &keyspace);
	if (!err && records.state != GF_RECORDS_NONE &&
	    !array_append(keyspaces, &keyspace, sizeof(keyspace)))
		err = gf_fail_memory();
	gf_records_free(&records);
	grafite_store_close(store);
	return err;
}

/* Only the module counts queries. */
static void take_counters(const struct grafite_store *store, struct array *keyspaces)
{
	struct grafite_keyspace *ours = keyspaces->items;
	struct grafite_keyspace_list *loaded;
	size_t at = 0;

	if (!store->device || grafite_list_keyspaces(store->device, &loaded))
		return;
	for (size_t i = 0; i < keyspaces->count; i++) {
		const struct grafite_keyspace found = ours[i];

		while (at < loaded->nr_keyspaces && loaded->keyspaces[at].number < found.number)
			at++;
		if (found.flags || at == loaded->nr_keyspaces ||
		    loaded->keyspaces[at].number != found.number)
			continue;
		ours[i] = loaded->keyspaces[at];
		ours[i].nr_extents = found.nr_extents;
		ours[i].nr_stale = found.nr_stale;
	}
	grafite_keyspace_list_free(loaded);
}

static int by_keyspace(const void *left, const void *right)
{
	const struct gf_folder_file *a = left, *b = right;

	return (a->keyspace > b->keyspace) - (a->keyspace < b->keyspace);
}

static int list_keyspaces(struct grafite_store *store, struct grafite_keyspace_list **list)
{
	struct array files = {}, keyspaces = {};
	const struct gf_folder_file *file;
	struct gf_folder folder;
	int err = gf_folder_open(&folder, gf_directory_of(store));

	if (!err)
		err = gf_folder_list(&folder, &files);
	file = files.items;
	array_sort(&files, sizeof(*file), by_keyspace);
	for (size_t i = 0; i < files.count && !err; i++)
		if (!i || file[i].keyspace != file[i - 1].keyspace)
			err = take_keyspace(store, file[i].keyspace, &keyspaces);
	if (!err) {
		take_counters(store, &keyspaces);
		if (gf_keyspace_list_new(&keyspaces, list))
			err = gf_fail_memory();
	}
	gf_folder_close(&folder);
	free(keyspaces.items);
	free(files.items);
	return err;
}

static const struct gf_store_ops ops = {
	.close = close_directory,
	.keyspaces = list_keyspaces,
	.recipe = find_recipe,
	.repair = gf_directory_repair,
	.verify = gf_directory_verify,
	.begin_view = gf_directory_begin_view,
	.begin_change = gf_directory_begin_change,
	.end_change = gf_directory_end_change,
	.put = gf_directory_put,
	.drop = gf_directory_drop,
	.commit = gf_directory_commit,
};

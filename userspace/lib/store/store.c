// SPDX-License-Identifier: MIT
/* The calls on a store as a whole. */
#include "store.h"

#include <stdio.h>
#include <unistd.h>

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

bool gf_is_recipe(struct grafite_bytes note)
{
	struct grafite_recipe recipe = { .size = sizeof(recipe) };

	return grafite_recipe_decode(grafite_bytes_data(note), note.length, &recipe) != -ENOMSG;
}

struct grafite_bytes gf_recipe_of(const struct grafite_filter *filter)
{
	size_t size = 0;
	const void *bytes = filter ? grafite_filter_note(filter, &size) : NULL;
	const struct grafite_bytes note = grafite_bytes_of(bytes, size);

	return gf_is_recipe(note) ? note : (struct grafite_bytes){};
}

int gf_build_keyless(const struct grafite_options *options, struct grafite_filter **filter)
{
	if (options->key_type == GRAFITE_KEY_BYTES)
		return grafite_build_bytes(NULL, 0, options, filter);
	return grafite_build_grouped(NULL, 0, options, filter);
}

int gf_decode_recipe(const char *name, struct grafite_bytes note, struct grafite_recipe *recipe)
{
	int err;

	if (!note.length)
		return gf_fail(-ENOMSG, "%s: the keyspace has no recipe", name);
	err = grafite_recipe_decode(grafite_bytes_data(note), note.length, recipe);
	if (err)
		return gf_fail(err, "%s: has a recipe that is damaged, or is of a later release",
			       name);
	return 0;
}

int gf_check_recipe(const struct grafite_store *store, struct grafite_bytes keyspace,
		    const struct grafite_filter *filter, const char *what)
{
	struct grafite_recipe ours = { .size = sizeof(ours) }, theirs = ours;
	const struct grafite_bytes note = gf_recipe_of(filter);
	const char *conflict;
	int err;

	if (!keyspace.length || !note.length)
		return 0;
	err = gf_decode_recipe(store->name, keyspace, &ours);
	if (!err)
		err = gf_decode_recipe(what, note, &theirs);
	conflict = err ? NULL : grafite_recipe_conflict(&ours, &theirs);
	if (!conflict)
		return err;
	return gf_fail(-EDOM,
		       "%s: %s differs from the other runs of keyspace %" PRIu32
		       " in %s: write it as they are written",
		       store->name, what, store->keyspace, conflict);
}

int grafite_store_recipe(struct grafite_store *store, struct grafite_recipe *recipe)
{
	struct array stored = {};
	int err = store->ops->recipe(store, &stored);

	if (!err)
		err = gf_decode_recipe(store->name, grafite_bytes_of(stored.items, stored.count),
				       recipe);
	free(stored.items);
	return err;
}

struct gf_option gf_keyspace_option(const struct grafite_store *store)
{
	struct gf_option option = { "" };

	if (store->keyspace)
		snprintf(option.text, sizeof(option.text), " --keyspace %" PRIu32, store->keyspace);
	return option;
}

int gf_write_all(int fd, const void *bytes, size_t size, uint64_t offset)
{
	for (size_t done = 0; done < size;) {
		const ssize_t written = pwrite(fd, (const char *)bytes + done, size - done,
					       (off_t)(offset + done));

		if (written <= 0)
			return written ? -errno : -EIO;
		done += written;
	}
	return 0;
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

// SPDX-License-Identifier: MIT
#include "store.h"

#include <errno.h>
#include <inttypes.h>

#include "cli/common/progress.h"

#define MAX_ATTEMPTS 10

const char *const plain_reads_names[] = { "off", "observe", "on", NULL };

const char *option_keyspace(const char *text, void *target)
{
	struct store *store = target;

	store->has_keyspace = true;
	return option_u32(text, &store->keyspace);
}

const char *option_ids(const char *text, void *target)
{
	do {
		struct text item = { text, strcspn(text, ",") };
		uint64_t value;

		if (parse_u64(text_trim(item), &value))
			return "is not a list of ids, such as 1,2,3";
		if (!array_append(target, &value, sizeof(value)))
			return "does not fit in memory";
		text += item.length;
	} while (*text++);
	return NULL;
}

enum status ids_parse(char *const *operands, struct array *ids)
{
	const uint64_t *sorted;

	for (; *operands; operands++) {
		uint64_t id;
		const char *why = parse_u64(text_of(*operands), &id);

		if (why)
			return fail(STATUS_INPUT, "id '%s' %s", *operands, why);
		if (!array_append(ids, &id, sizeof(id)))
			return fail_memory();
	}
	array_sort(ids, sizeof(uint64_t), compare_u64);
	sorted = ids->items;
	for (size_t i = 1; i < ids->count; i++)
		if (sorted[i] == sorted[i - 1])
			return fail_usage("give each ID once");
	return STATUS_OK;
}

static enum status status_of(int error)
{
	static const struct {
		enum status status;
		int errors[12];
	} kinds[] = {
		{ STATUS_INPUT,
		  { EINVAL, EEXIST, ENOENT, EDOM, EALREADY, ERANGE, E2BIG, EBADMSG, ENOMSG, EISDIR,
		    ENOTDIR, EPROTONOSUPPORT } },
		{ STATUS_PERMISSION, { EACCES, EPERM, EROFS } },
		{ STATUS_MEMORY, { ENOMEM, EDQUOT } },
		{ STATUS_DEVICE, { ENODEV, ENXIO, ENOPKG, ENOTBLK, ESTALE, ENOPROTOOPT } },
		{ STATUS_BUSY, { EBUSY, EAGAIN, ETXTBSY } },
	};

	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++)
		for (size_t k = 0; k < ARRAY_SIZE(kinds[i].errors); k++)
			if (kinds[i].errors[k] == -error)
				return kinds[i].status;
	return STATUS_INCOMPLETE;
}

enum status checked(int ret)
{
	progress_clear();
	return ret < 0 ? fail(status_of(ret), "%s", grafite_last_error()) : STATUS_OK;
}

enum status checked_call(const char *name, int error)
{
	return error ? fail(status_of(error), "%s: %s", name, grafite_strerror(error)) : STATUS_OK;
}

enum status store_open(struct store *store, const char *name, uint32_t flags)
{
	store->name = name;
	return checked(grafite_store_open(name, store->keyspace, flags, &store->handle));
}

void store_close(struct store *store)
{
	grafite_view_end(store->view);
	grafite_store_close(store->handle);
	store->view = NULL;
	store->handle = NULL;
}

enum status store_find_recipe(struct store *store)
{
	int error;

	store->found.size = sizeof(store->found);
	if (store->view)
		error = grafite_view_recipe(store->view, &store->found);
	else
		error = grafite_store_recipe(store->handle, &store->found);
	store->recipe = error ? NULL : &store->found;
	return error == -ENOMSG ? STATUS_OK : checked(error);
}

static int look(struct store *store)
{
	grafite_view_end(store->view);
	store->view = NULL;
	return grafite_view_begin(store->handle, &store->view);
}

enum status store_look(struct store *store)
{
	return checked(look(store));
}

struct key_types store_types(const struct store *store)
{
	struct key_types types;

	grafite_view_types(store->view, &types.key, &types.group);
	return types;
}

int store_query(const struct store *store, const struct range_batch *batch, size_t first,
		size_t count, struct grafite_result **result)
{
	if (batch->types.key == GRAFITE_KEY_BYTES)
		return grafite_view_query_bytes(store->view, batch->byte_ranges + first, count,
						result);
	return grafite_view_query(store->view, batch->ranges + first, count, result);
}

bool store_looks_again(struct store *store, int error, unsigned int *attempts)
{
	struct grafite_recipe recipe = { .size = sizeof(recipe) };
	struct key_types before, after;

	if (error != -EAGAIN || ++*attempts == MAX_ATTEMPTS)
		return false;
	before = store_types(store);
	if (look(store))
		return false;
	/* The bounds were read for the old types, and the rows are read by the old recipe. */
	if (store->recipe && !grafite_view_recipe(store->view, &recipe) &&
	    grafite_recipe_conflict(store->recipe, &recipe))
		return false;
	after = store_types(store);
	return before.key == after.key && before.group == after.group;
}

void note_differs(const struct store *store, uint64_t id)
{
	note("%s: extent %" PRIu64 " of keyspace %" PRIu32
	     " is not what its filter was built from: put its rows back or, to take those that are there, run 'grafitectl repair --all --keyspace %" PRIu32
	     "'",
	     store->name, id, store->keyspace, store->keyspace);
}

enum status drop_all(struct grafite_change *change, const struct array *ids)
{
	enum status status = STATUS_OK;

	for (size_t i = 0; i < ids->count && !status; i++)
		status = checked(grafite_change_drop(change, ((uint64_t *)ids->items)[i]));
	return status;
}

enum status store_each_keyspace(struct store *store, const char *name, uint32_t flags,
				enum status (*visit)(struct store *store))
{
	struct grafite_keyspace_list *list = NULL;
	enum status status = store_open(store, name, flags);

	if (!status && !store->has_keyspace)
		status = checked(grafite_store_keyspaces(store->handle, &list));
	/* With no keyspace at all, the visit fails and says so. */
	if (!status && (!list || !list->nr_keyspaces))
		status = visit(store);
	for (size_t i = 0; !status && list && i < list->nr_keyspaces; i++) {
		store_close(store);
		store->keyspace = list->keyspaces[i].number;
		status = store_open(store, name, flags) ?: visit(store);
	}
	grafite_keyspace_list_free(list);
	store_close(store);
	return status;
}

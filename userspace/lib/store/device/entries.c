// SPDX-License-Identifier: MIT
#include "entries.h"

#include <sys/param.h>

#include "lib/store/disk/io.h"

#define ALIGNMENT 8

struct gf_stored_entry gf_run_entry(uint32_t keyspace, const struct grafite_place *place,
				    struct gf_types types)
{
	return (struct gf_stored_entry){
		.type = GF_ENTRY_RUN,
		.key_type = types.key,
		.group_type = types.group,
		.keyspace = htole32(keyspace),
		.id = htole64(place->id),
		.offset = htole64(place->offset),
		.length = htole64(place->length),
	};
}

int gf_list_add(struct gf_list *list, struct gf_stored_entry entry, struct grafite_bytes recipe)
{
	static const char zeros[ALIGNMENT];
	struct array *bytes = &list->bytes;

	entry.flags &= ~GF_ENTRY_SAME_RECIPE;
	if (recipe.length && recipe.length == list->recipe_size &&
	    !memcmp(grafite_bytes_data(recipe), (char *)bytes->items + list->recipe_start,
		    recipe.length)) {
		entry.flags |= GF_ENTRY_SAME_RECIPE;
		recipe.length = 0;
	}
	entry.recipe_size = htole32(recipe.length);
	if (recipe.length) {
		list->recipe_start = bytes->count + sizeof(entry);
		list->recipe_size = recipe.length;
	}
	if (array_append_bytes(bytes, &entry, sizeof(entry)) &&
	    array_append_bytes(bytes, grafite_bytes_data(recipe), recipe.length) &&
	    array_append_bytes(bytes, zeros, -recipe.length % ALIGNMENT))
		return 0;
	return gf_fail_memory();
}

int gf_list_drop(struct gf_list *list, uint32_t keyspace, uint64_t id)
{
	const struct gf_stored_entry entry = { GF_ENTRY_DROP, .keyspace = htole32(keyspace),
					       .id = htole64(id) };

	return gf_list_add(list, entry, (struct grafite_bytes){});
}

static int by_name(const void *left, const void *right)
{
	const struct gf_stored_entry *a = ((const struct gf_entry *)left)->stored;
	const struct gf_stored_entry *b = ((const struct gf_entry *)right)->stored;

	if (a->keyspace != b->keyspace)
		return le32toh(a->keyspace) < le32toh(b->keyspace) ? -1 : 1;
	return (le64toh(a->id) > le64toh(b->id)) - (le64toh(a->id) < le64toh(b->id));
}

static int by_name_and_age(const void *left, const void *right)
{
	const struct gf_entry *a = left, *b = right;

	return by_name(a, b) ?: (a->stored > b->stored) - (a->stored < b->stored);
}

static int split(struct gf_list *list)
{
	const size_t size = list->bytes.count;
	char *bytes = list->bytes.items;
	struct grafite_bytes last = {};

	for (size_t at = 0; at + sizeof(struct gf_stored_entry) <= size;) {
		struct gf_entry entry = { .stored = (struct gf_stored_entry *)(bytes + at) };
		const uint64_t recipe_size = le32toh(entry.stored->recipe_size);

		if (!entry.stored->type) {
			at = gf_whole_blocks(at + 1);
			continue;
		}
		at += sizeof(*entry.stored);
		if (recipe_size > size - at)
			return gf_fail(-EBADMSG,
				       "the list of runs at the end of the device is cut");
		if (recipe_size)
			last = grafite_bytes_of(bytes + at, recipe_size);
		if (recipe_size || (entry.stored->flags & GF_ENTRY_SAME_RECIPE))
			entry.recipe = last;
		at += roundup(recipe_size, ALIGNMENT);
		if (!array_append(&list->runs, &entry, sizeof(entry)))
			return gf_fail_memory();
	}
	return 0;
}

int gf_list_resolve(struct gf_list *list)
{
	const int err = split(list);
	struct gf_entry *entry = list->runs.items;
	const size_t count = list->runs.count;

	if (err)
		return err;
	array_sort(&list->runs, sizeof(*entry), by_name_and_age);
	list->runs.count = 0;
	for (size_t i = 0; i < count; i++) {
		const struct gf_stored_entry *stored = entry[i].stored;

		if (i + 1 == count || by_name(&entry[i], &entry[i + 1])) {
			if (stored->type == GF_ENTRY_RUN)
				entry[list->runs.count++] = entry[i];
		} else if (entry[i + 1].stored->type == GF_ENTRY_RUN &&
			   entry[i + 1].stored->offset == stored->offset) {
			entry[i + 1].stored->flags |= stored->flags & GF_ENTRY_PLACED;
		}
	}
	return 0;
}

const struct gf_entry *gf_list_find(const struct gf_list *list, uint32_t keyspace, uint64_t id)
{
	struct gf_stored_entry name = { .keyspace = htole32(keyspace), .id = htole64(id) };
	const struct gf_entry wanted = { .stored = &name };

	return array_find(&list->runs, &wanted, sizeof(wanted), by_name);
}

void gf_list_free(struct gf_list *list)
{
	free(list->bytes.items);
	free(list->runs.items);
}

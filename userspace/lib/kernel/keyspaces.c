// SPDX-License-Identifier: MIT
/* KEYSPACES, without its paging. */
#include "device.h"

#define KEYSPACES_AT_ONCE 256

struct keyspace_list {
	struct grafite_keyspace_list public;
	struct grafite_keyspace keyspaces[];
};

int gf_keyspace_list_new(const struct array *keyspaces, struct grafite_keyspace_list **out)
{
	const size_t size = keyspaces->count * sizeof(struct grafite_keyspace);
	struct keyspace_list *list = malloc(sizeof(*list) + size);

	if (!list)
		return -ENOMEM;
	if (size)
		memcpy(list->keyspaces, keyspaces->items, size);
	list->public = (struct grafite_keyspace_list){ keyspaces->count, list->keyspaces };
	*out = &list->public;
	return 0;
}

int grafite_list_keyspaces(struct grafite_device *device, struct grafite_keyspace_list **list)
{
	struct grafite_ioc_keyspaces call = {
		.size = sizeof(call),
		.max_keyspaces = KEYSPACES_AT_ONCE,
		.keyspace_stride = sizeof(struct grafite_keyspace),
		.nr_keyspaces = KEYSPACES_AT_ONCE,
	};
	struct array found = {};
	int err = 0;

	while (!err && call.nr_keyspaces == KEYSPACES_AT_ONCE) {
		struct grafite_keyspace *end;

		if (!array_reserve(&found, KEYSPACES_AT_ONCE, sizeof(*end))) {
			err = -ENOMEM;
			break;
		}
		end = (struct grafite_keyspace *)found.items + found.count;
		call.first = found.count ? end[-1].number + 1ULL : 0;
		call.keyspaces = gf_pointer(end);
		err = gf_call(device->handle, GRAFITE_IOC_KEYSPACES, &call);
		found.count += call.nr_keyspaces;
	}
	err = err ?: gf_keyspace_list_new(&found, list);
	free(found.items);
	return err;
}

void grafite_keyspace_list_free(struct grafite_keyspace_list *list)
{
	free(list);
}

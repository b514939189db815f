// SPDX-License-Identifier: MIT
/* Listing and removing keyspaces. */
#include "device.h"

#define FIRST_ROOM 64

struct keyspace_list {
	struct grafite_keyspace_list public;
	struct grafite_keyspace keyspaces[];
};

/* Appends keyspaces until there are @room. */
static int fill(int handle, struct keyspace_list *list, size_t room)
{
	const size_t have = list->public.nr_keyspaces;
	struct grafite_ioc_keyspaces call = {
		.size = sizeof(call),
		.keyspaces = gf_pointer(list->keyspaces + have),
		.max_keyspaces = (__u32)(room - have),
		.keyspace_stride = sizeof(*list->keyspaces),
	};
	int err;

	if (have)
		call.first = list->keyspaces[have - 1].number + 1ULL;
	err = gf_call(handle, GRAFITE_IOC_KEYSPACES, &call);
	list->public.nr_keyspaces += call.nr_keyspaces;
	return err;
}

int grafite_list_keyspaces(struct grafite_device *device, struct grafite_keyspace_list **out)
{
	struct keyspace_list *list = NULL;
	int err = 0;

	for (size_t room = FIRST_ROOM; !err; room *= 2) {
		struct keyspace_list *grown =
			realloc(list, sizeof(*list) + room * sizeof(*list->keyspaces));

		if (!grown) {
			err = -ENOMEM;
			break;
		}
		list = grown;
		if (room == FIRST_ROOM)
			list->public.nr_keyspaces = 0;
		err = fill(device->handle, list, room);
		if (!err && list->public.nr_keyspaces < room) {
			list->public.keyspaces = list->keyspaces;
			*out = &list->public;
			return 0;
		}
	}
	free(list);
	return err;
}

void grafite_keyspace_list_free(struct grafite_keyspace_list *list)
{
	free(list);
}

int grafite_remove_keyspace(struct grafite_device *device, uint32_t keyspace)
{
	struct grafite_ioc_commit commit = {
		.size = sizeof(commit),
		.flags = GRAFITE_COMMIT_REMOVE,
		.keyspace = keyspace,
	};

	return gf_call(device->handle, GRAFITE_IOC_COMMIT, &commit);
}

// SPDX-License-Identifier: MIT
/* LIST without its paging. */
#include "library.h"

#define ATTEMPTS 1000

struct listing {
	struct grafite_listing public;
	struct grafite_extent extents[];
};

static int list_head(int handle, uint32_t keyspace, struct grafite_ioc_list *list)
{
	*list = (struct grafite_ioc_list){
		.size = sizeof(*list),
		.keyspace = keyspace,
		.extent_stride = sizeof(struct grafite_extent),
	};
	return gf_call(handle, GRAFITE_IOC_LIST, list);
}

static int list_pages(int handle, struct grafite_ioc_list *list, struct listing *listing)
{
	const struct grafite_listing *whole = &listing->public;

	for (size_t done = 0; done < whole->nr_extents; done += list->nr_extents) {
		int err;

		list->first_id = done ? listing->extents[done - 1].id + 1 : 0;
		list->extents = gf_pointer(listing->extents + done);
		list->max_extents = (__u32)(whole->nr_extents - done);
		err = gf_call(handle, GRAFITE_IOC_LIST, list);
		if (err)
			return err;
		if (list->version != whole->version)
			return -EAGAIN;
	}
	return 0;
}

static int list_once(int handle, uint32_t keyspace, struct grafite_listing **out)
{
	struct grafite_ioc_list list;
	struct listing *listing;
	int err = list_head(handle, keyspace, &list);

	if (err)
		return err;
	listing = calloc(1, sizeof(*listing) + list.total * sizeof(*listing->extents));
	if (!listing)
		return -ENOMEM;
	listing->public = (struct grafite_listing){
		.version = list.version,
		.key_type = list.key_type,
		.group_type = list.group_type,
		.nr_extents = list.total,
		.extents = listing->extents,
	};
	err = list_pages(handle, &list, listing);
	if (err)
		free(listing);
	else
		*out = &listing->public;
	return err;
}

int grafite_list(struct grafite_device *device, uint32_t keyspace, struct grafite_listing **listing)
{
	int err, attempts = ATTEMPTS;

	do
		err = list_once(device->handle, keyspace, listing);
	while (err == -EAGAIN && --attempts);
	return err;
}

void grafite_listing_free(struct grafite_listing *listing)
{
	free(listing);
}

int grafite_keyspace_types(struct grafite_device *device, uint32_t keyspace,
			   enum grafite_key_type *key_type, enum grafite_group_type *group_type)
{
	struct grafite_ioc_list list;
	int err = list_head(device->handle, keyspace, &list);

	if (err)
		return err;
	*key_type = list.key_type;
	*group_type = list.group_type;
	return 0;
}

// SPDX-License-Identifier: MIT
/* LIST and DESCRIBE, without their paging and size negotiation. */
#include "device.h"

struct listing {
	struct grafite_listing public;
	struct grafite_extent extents[];
};

/* What an attempt at a listing needs. */
struct wish {
	int handle;
	uint32_t keyspace;
	struct grafite_listing **out;
};

struct grafite_listing *gf_listing_new(size_t count, struct grafite_extent **extents)
{
	struct listing *listing = calloc(1, sizeof(*listing) + count * sizeof(**extents));

	if (!listing)
		return NULL;
	listing->public.nr_extents = count;
	listing->public.extents = listing->extents;
	*extents = listing->extents;
	return &listing->public;
}

static int list_head(int handle, uint32_t keyspace, uint64_t hold, struct grafite_ioc_list *list)
{
	*list = (struct grafite_ioc_list){
		.size = sizeof(*list),
		.keyspace = keyspace,
		.extent_stride = sizeof(struct grafite_extent),
		.hold = hold,
	};
	return gf_call(handle, GRAFITE_IOC_LIST, list);
}

static int list_pages(int handle, struct grafite_ioc_list *list,
		      const struct grafite_listing *whole, struct grafite_extent *extents)
{
	for (size_t done = 0; done < whole->nr_extents; done += list->nr_extents) {
		int err;

		list->first_id = done ? extents[done - 1].id + 1 : 0;
		list->extents = gf_pointer(extents + done);
		list->max_extents = (__u32)(whole->nr_extents - done);
		err = gf_call(handle, GRAFITE_IOC_LIST, list);
		if (err)
			return err;
		if (list->version != whole->version)
			return -EAGAIN;
	}
	return 0;
}

static int list_once(void *context, uint64_t hold)
{
	const struct wish *wish = context;
	struct grafite_ioc_list list;
	struct grafite_listing *listing;
	struct grafite_extent *extents;
	int err = list_head(wish->handle, wish->keyspace, hold, &list);

	if (err)
		return err;
	listing = gf_listing_new(list.total, &extents);
	if (!listing)
		return -ENOMEM;
	listing->version = list.version;
	listing->key_type = list.key_type;
	listing->group_type = list.group_type;
	err = list_pages(wish->handle, &list, listing, extents);
	if (err)
		free(listing);
	else
		*wish->out = listing;
	return err;
}

int grafite_list(struct grafite_device *device, uint32_t keyspace, struct grafite_listing **listing)
{
	struct wish wish = { device->handle, keyspace, listing };

	return gf_with_retries(device, keyspace, list_once, &wish);
}

int grafite_list_held(struct grafite_device *device, uint32_t keyspace, uint64_t hold,
		      struct grafite_listing **listing)
{
	struct wish wish = { device->handle, keyspace, listing };

	if (!hold)
		return grafite_list(device, keyspace, listing);
	return list_once(&wish, hold);
}

void grafite_listing_free(struct grafite_listing *listing)
{
	free(listing);
}

int grafite_keyspace_types(struct grafite_device *device, uint32_t keyspace,
			   enum grafite_key_type *key_type, enum grafite_group_type *group_type)
{
	struct grafite_ioc_list list;
	int err = list_head(device->handle, keyspace, 0, &list);

	if (err)
		return err;
	*key_type = list.key_type;
	*group_type = list.group_type;
	return 0;
}

struct description {
	struct grafite_description public;
	struct grafite_ioc_describe details;
	char text[];
};

/* Points the public part at the text, which has the sizes that the details give. */
static struct grafite_description *publish(struct description *whole)
{
	const struct grafite_ioc_describe *sizes = &whole->details;
	const char *last_key = whole->text + sizes->first_key_size;
	const char *note = last_key + sizes->last_key_size;

	whole->public = (struct grafite_description){
		.details = sizes,
		.first_key = grafite_bytes_of(whole->text, sizes->first_key_size),
		.last_key = grafite_bytes_of(last_key, sizes->last_key_size),
		.note = grafite_bytes_of(note, sizes->note_size),
		.label = grafite_bytes_of(note + sizes->note_size, sizes->label_size),
	};
	return &whole->public;
}

static uint32_t append(char **end, struct grafite_bytes bytes)
{
	if (bytes.length)
		*end = mempcpy(*end, grafite_bytes_data(bytes), bytes.length);
	return bytes.length;
}

int gf_description_copy(const struct grafite_description *parts, struct grafite_description **copy)
{
	struct description *whole = calloc(1, sizeof(*whole) + parts->first_key.length +
						      parts->last_key.length + parts->note.length +
						      parts->label.length + 1);
	char *end;

	if (!whole)
		return -ENOMEM;
	end = whole->text;
	whole->details = *parts->details;
	whole->details.first_key_size = append(&end, parts->first_key);
	whole->details.last_key_size = append(&end, parts->last_key);
	whole->details.note_size = append(&end, parts->note);
	whole->details.label_size = append(&end, parts->label);
	*copy = publish(whole);
	return 0;
}

/* After -EMSGSIZE, @call has the room that is needed. */
static int describe_once(int handle, struct grafite_ioc_describe *call,
			 struct grafite_description **out)
{
	struct description *whole = calloc(1, sizeof(*whole) + call->buffer_size + 1);
	int err;

	if (!whole)
		return -ENOMEM;
	call->buffer = gf_pointer(whole->text);
	err = gf_call(handle, GRAFITE_IOC_DESCRIBE, call);
	if (err) {
		call->buffer_size = call->first_key_size + call->last_key_size + call->note_size +
				    call->label_size;
		free(whole);
		return err;
	}
	whole->details = *call;
	*out = publish(whole);
	return 0;
}

int grafite_describe(struct grafite_device *device, uint32_t keyspace, uint64_t hold, uint64_t id,
		     struct grafite_description **description)
{
	enum { USUAL_TEXT_SIZE = 512 };
	struct grafite_ioc_describe call = {
		.size = sizeof(call),
		.keyspace = keyspace,
		.buffer_size = USUAL_TEXT_SIZE,
		.id = id,
		.hold = hold,
	};
	int err;

	do
		err = describe_once(device->handle, &call, description);
	while (err == -EMSGSIZE);
	return err;
}

void grafite_description_free(struct grafite_description *description)
{
	free(description);
}

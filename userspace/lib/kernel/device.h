/* SPDX-License-Identifier: MIT */
/* An open device or directory, and the way to the module. */
#ifndef LIB_DEVICE_H
#define LIB_DEVICE_H

#include "lib/array.h"
#include "lib/filter/filter.h"

struct grafite_device {
	int data; /* the dm device, or a directory */
	bool is_directory;
	int handle;
};

/* A new handle that is bound to the device's descriptor, or a negative errno. */
int gf_handle_open(const struct grafite_device *device);

/* ioctl(2), with a negative errno for a failure. */
int gf_call(int handle, unsigned long request, void *argument);

/*
 * Reads one version of a keyspace. The first @attempt has no hold, which costs least. If
 * it gives -EAGAIN, each further one gets a new hold, or 0 if there is none to be had.
 */
int gf_with_retries(struct grafite_device *device, uint32_t keyspace,
		    int (*attempt)(void *context, uint64_t hold), void *context);

/*
 * These three give what the public functions of their kind can free. NULL or -ENOMEM if they fail.
 */
struct grafite_listing *gf_listing_new(size_t count, struct grafite_extent **extents);
int gf_description_copy(const struct grafite_description *parts, struct grafite_description **copy);
int gf_keyspace_list_new(const struct array *keyspaces, struct grafite_keyspace_list **list);

static inline __u64 gf_pointer(const void *pointer)
{
	return (uintptr_t)pointer;
}

#endif

/* SPDX-License-Identifier: MIT */
/* What the library's files share and its users do not see. */
#ifndef LIBRARY_H
#define LIBRARY_H

#include <grafite.h>

#include "core/build.h"

struct grafite_filter {
	struct gf_filter core;
	bool owns_image;
};

struct grafite_device {
	int data; /* the dm device, or a directory */
	bool is_directory;
	int handle;
	bool has_interface_1; /* the module knows only the first release's calls */
};

/*
 * Copies a caller's struct that begins with its size, or NULL, into ours. Fields
 * that one side lacks are zero, or must be.
 */
int gf_struct_in(void *ours, size_t size, const void *theirs);

/* The other way. */
int gf_struct_out(void *theirs, const void *ours, size_t size);

/* Checks a caller's options, or NULL, and puts them in the core's terms. Draws a seed. */
int gf_options_in(struct gf_options *core, const struct grafite_options *given);

/* Gives a filter to the caller. If that fails, an image that it would own is freed. */
int gf_filter_wrap(const struct gf_filter *core, bool owns_image, struct grafite_filter **out);

/* A new handle that is bound to the device's descriptor, or a negative errno. */
int gf_handle_open(const struct grafite_device *device);

/* ioctl(2), with a negative errno for a failure. */
int gf_call(int handle, unsigned long request, void *argument);

/* For a call that came with interface 2: 0, or -ENOPROTOOPT if the module is older. */
static inline int gf_need_interface_2(const struct grafite_device *device)
{
	return device->has_interface_1 ? -ENOPROTOOPT : 0;
}

/*
 * Reads one version of a keyspace. The first @attempt has no hold, which costs least. If
 * it gives -EAGAIN, each further one gets a new hold, or 0 if there is none to be had.
 */
int gf_with_retries(struct grafite_device *device, uint32_t keyspace,
		    int (*attempt)(void *context, uint64_t hold), void *context);

static inline __u64 gf_pointer(const void *pointer)
{
	return (uintptr_t)pointer;
}

#endif

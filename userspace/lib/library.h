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
	int data; /* the dm device */
	int handle;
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

/* A new handle that is bound to @fd, or a negative errno. */
int gf_handle_open(int fd);

/* ioctl(2), with a negative errno for a failure. */
int gf_call(int handle, unsigned long request, void *argument);

static inline __u64 gf_pointer(const void *pointer)
{
	return (uintptr_t)pointer;
}

#endif

/* SPDX-License-Identifier: MIT */
/* A filter as the library's files see it. */
#ifndef LIB_FILTER_H
#define LIB_FILTER_H

#include "core/numbers/build.h"
#include "lib/abi.h"

struct grafite_filter {
	struct gf_filter core;
	bool owns_image;
};

/*
 * Checks a caller's options, or NULL, and puts them in the core's terms. Draws a seed. After
 * a success, the caller frees the scans of @core.
 */
int gf_options_in(struct gf_options *core, const struct grafite_options *given);

/* Gives a filter to the caller. If that fails, an image that it would own is freed. */
int gf_filter_wrap(const struct gf_filter *core, bool owns_image, struct grafite_filter **out);

#endif

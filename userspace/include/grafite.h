/* SPDX-License-Identifier: MIT */
/*
 * libgrafite: range filters, in memory and behind a dm-grafite device.
 *
 * A function that can fail returns a negative errno, with the meaning given here or
 * in <linux/dm-grafite.h>, and leaves its outputs alone unless it says otherwise.
 * Nothing here prints or exits. Threads may share a filter or a device; a
 * transaction or a result belongs to one thread at a time. The functions that
 * free something accept NULL.
 *
 * Only a struct with a size member, a result or a listing may grow. Zero the first
 * kind and set the size, as in
 *
 *	struct grafite_options options = { .size = sizeof(options), .bits = 12 };
 */
#ifndef GRAFITE_H
#define GRAFITE_H

#include <grafite/device.h>
#include <grafite/disk.h>
#include <grafite/filter.h>
#include <grafite/keys.h>
#include <grafite/recipe.h>
#include <grafite/store.h>
#include <grafite/tune.h>

#ifdef __cplusplus
extern "C" {
#endif

#define GRAFITE_VERSION "3.0.0"

/* The version of the library that is running. */
const char *grafite_version(void);

/* What a negative errno from this library means, as a static string. */
const char *grafite_strerror(int error);

#ifdef __cplusplus
}
#endif

#endif

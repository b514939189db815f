/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The calls, which <linux/dm-grafite.h> describes.
 *
 * Each gets a handle that has the right to make it, and the kernel's copy of its argument,
 * which it has yet to check. It may sleep, and returns 0 or a negative errno. What it writes
 * to the argument reaches the caller even after a failure.
 */
#ifndef GF_CALLS_H
#define GF_CALLS_H

#include "handle.h"

int gf_call_bind(struct gf_handle *handle, void *argument);
int gf_call_check(struct gf_handle *handle, void *argument);
int gf_call_commit(struct gf_handle *handle, void *argument);
int gf_call_describe(struct gf_handle *handle, void *argument);
int gf_call_hold(struct gf_handle *handle, void *argument);
int gf_call_info(struct gf_handle *handle, void *argument);
int gf_call_keyspaces(struct gf_handle *handle, void *argument);
int gf_call_list(struct gf_handle *handle, void *argument);
int gf_call_mark(struct gf_handle *handle, void *argument);
int gf_call_occupancy(struct gf_handle *handle, void *argument);
int gf_call_query(struct gf_handle *handle, void *argument);
int gf_call_read(struct gf_handle *handle, void *argument);
int gf_call_release(struct gf_handle *handle, void *argument);
int gf_call_stage(struct gf_handle *handle, void *argument);
int gf_call_unstage(struct gf_handle *handle, void *argument);

#endif

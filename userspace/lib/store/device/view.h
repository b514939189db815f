/* SPDX-License-Identifier: MIT */
/* A view of a device is a hold on its keyspace. */
#ifndef STORE_DEVICE_VIEW_H
#define STORE_DEVICE_VIEW_H

#include "state.h"

int gf_device_begin_view(struct grafite_store *store, struct grafite_view **view);

#endif

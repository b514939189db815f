/* SPDX-License-Identifier: MIT */
/* Where a run may be written. The caller has locked the store. */
#ifndef STORE_DEVICE_ROOM_H
#define STORE_DEVICE_ROOM_H

#include "state.h"

/* Fails unless the place is aligned, and within the device. */
int gf_room_check_place(const struct gf_device_store *store, const struct grafite_place *place);

/* Claims room for the place's length: at its offset if that @is_given, or else wherever it can. */
int gf_room_take(struct gf_device_store *store, struct grafite_place *place, bool is_given);

#endif

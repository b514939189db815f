/* SPDX-License-Identifier: MIT */
#ifndef STORE_DEVICE_PUT_H
#define STORE_DEVICE_PUT_H

#include "change.h"

/* As in struct gf_store_ops. */
int gf_device_put(struct grafite_change *change, struct gf_put *put);

/* Stages a run, and then compares its bytes with its filter's checksum: -EILSEQ if they differ. */
int gf_change_stage_checked(struct gf_device_change *change, const struct grafite_place *place,
			    const struct grafite_filter *filter, uint32_t flags);

#endif

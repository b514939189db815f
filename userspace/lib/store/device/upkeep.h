/* SPDX-License-Identifier: MIT */
/* Repairing and verifying a device's runs. These are as in struct gf_store_ops. */
#ifndef STORE_DEVICE_UPKEEP_H
#define STORE_DEVICE_UPKEEP_H

#include "state.h"

int gf_device_repair(struct grafite_store *store, const struct grafite_repair *repair);
int gf_device_verify(struct grafite_store *store, grafite_verified *report, void *context);

#endif

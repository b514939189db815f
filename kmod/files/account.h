/* SPDX-License-Identifier: GPL-2.0 */
/* One user's share of one catalog. It lasts while a directory of that user's has it. */
#ifndef GF_ACCOUNT_H
#define GF_ACCOUNT_H

#include <linux/uidgid.h>

#include "catalog/quota.h"

/* Finds or makes a user's quota, or returns NULL. @device must outlast it. Both may sleep. */
struct gf_quota *gf_account_get(struct gf_quota *device, kuid_t user);

void gf_account_put(struct gf_quota *quota);

#endif

/* SPDX-License-Identifier: GPL-2.0 */
/* One user's share of one catalog. It lasts while a directory of that user's has it. */
#ifndef GF_ACCOUNT_H
#define GF_ACCOUNT_H

#include <linux/uidgid.h>

#include "catalog/quota.h"

/**
 * gf_account_get() - find or make a user's quota
 * @device: the quota of the device, which must outlast it
 * @user: the user
 *
 * Context: may sleep.
 * Return: a reference, or NULL.
 */
struct gf_quota *gf_account_get(struct gf_quota *device, kuid_t user);

/**
 * gf_account_put() - drop a reference
 * @quota: what gf_account_get() gave
 *
 * Context: may sleep.
 */
void gf_account_put(struct gf_quota *quota);

#endif

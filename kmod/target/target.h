/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GF_TARGET_H
#define GF_TARGET_H

#include <linux/device-mapper.h>

extern struct target_type gf_target_type;

#endif

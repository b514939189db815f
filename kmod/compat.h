/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* Differences between kernels, found by feature: stable trees backport them. */
#ifndef GF_COMPAT_H
#define GF_COMPAT_H

#if __has_include(<linux/unaligned.h>)
#include <linux/unaligned.h>
#else
#include <asm/unaligned.h>
#endif

#endif

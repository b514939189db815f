/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* Differences between kernels, found by feature: stable trees backport them. */
#ifndef GF_COMPAT_H
#define GF_COMPAT_H

/* Kbuild looks for the header, because sparse has no __has_include. */
#ifdef GF_HAVE_LINUX_UNALIGNED_H
#include <linux/unaligned.h>
#else
#include <asm/unaligned.h>
#endif

#endif

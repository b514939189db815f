/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Arrays in user memory, whose items may be larger than the kernel's. Each byte is
 * fetched once, so a caller that changes them meanwhile cannot defeat a check.
 */
#ifndef GF_USER_H
#define GF_USER_H

#include <linux/uaccess.h>

int gf_user_check_stride(u32 stride, size_t size);

/* These take a @stride that has passed that check, and may sleep. */
int gf_user_read(void *items, size_t size, u64 address, u32 stride, size_t count);
int gf_user_write(u64 address, u32 stride, const void *items, size_t size, size_t count);

/* Checks the stride too. Returns a copy for gf_free(), NULL for no items, or an ERR_PTR(). */
void *gf_user_dup(size_t size, u64 address, u32 stride, size_t count);

/* On a 32-bit kernel, an address that does not fit gives one that faults. */
static inline void __user *gf_user_pointer(u64 address)
{
	return u64_to_user_ptr(min_t(u64, address, ULONG_MAX));
}

#endif

/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Arrays in user memory. Their stride, the distance from one item to the next, may be
 * larger than the kernel's item. Each byte is fetched once, so a caller that changes them
 * meanwhile cannot defeat a check. All of this may sleep.
 */
#ifndef GF_USER_H
#define GF_USER_H

#include <linux/uaccess.h>

#include "core/keys/bytes.h"

/* @size is that of the kernel's item, here and below. Returns 0, -EINVAL or -E2BIG. */
int gf_user_check_stride(u32 stride, size_t size);

/* Takes a checked stride. Returns 0, -EFAULT, -EINTR, or -E2BIG if unknown bytes are not zero. */
int gf_user_read(void *items, size_t size, u64 address, u32 stride, size_t count);

/* Takes a checked stride, and writes zeros to each item's unknown bytes. Returns 0 or -EFAULT. */
int gf_user_write(u64 address, u32 stride, const void *items, size_t size, size_t count);

/*
 * Checks the stride, which may be zero if there are no items, and copies an array in. Returns a
 * copy for gf_free(), NULL for no items, or an ERR_PTR().
 */
void *gf_user_dup(size_t size, u64 address, u32 stride, size_t count);

/*
 * @bytes is a caller's struct grafite_bytes, whose length has been checked. This copies the key to
 * @to, and points @bytes there. Returns 0 or -EFAULT.
 */
int gf_user_pull(struct grafite_bytes *bytes, u8 *to);

/*
 * As gf_user_dup(), for items that begin with @nr_keys of struct grafite_bytes. The keys' bytes go
 * into the same allocation.
 */
void *gf_user_dup_with_bytes(size_t size, u64 address, u32 stride, size_t count, u32 nr_keys);

/* On a 32-bit kernel, an address that does not fit gives one that faults. */
static inline void __user *gf_user_pointer(u64 address)
{
	return u64_to_user_ptr(min_t(u64, address, ULONG_MAX));
}

#endif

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

/**
 * gf_user_check_stride() - check a caller's stride
 * @stride: the stride
 * @size: the kernel's item
 *
 * Return: 0, -EINVAL or -E2BIG.
 */
int gf_user_check_stride(u32 stride, size_t size);

/**
 * gf_user_read() - copy an array in
 * @items: where to
 * @size: the kernel's item
 * @address: where from
 * @stride: one that has passed the check
 * @count: how many items
 *
 * Return: 0, -EFAULT, -EINTR, or -E2BIG if an item's unknown bytes are not zero.
 */
int gf_user_read(void *items, size_t size, u64 address, u32 stride, size_t count);

/**
 * gf_user_write() - copy an array out, with zeros for each item's unknown bytes
 * @address: where to
 * @stride: one that has passed the check
 * @items: where from
 * @size: the kernel's item
 * @count: how many items
 *
 * Return: 0 or -EFAULT.
 */
int gf_user_write(u64 address, u32 stride, const void *items, size_t size, size_t count);

/**
 * gf_user_dup() - check a stride, and copy an array into new memory
 * @size: the kernel's item
 * @address: where from
 * @stride: the caller's, which may be zero if there are no items
 * @count: how many items
 *
 * Return: a copy for gf_free(), NULL for no items, or an ERR_PTR().
 */
void *gf_user_dup(size_t size, u64 address, u32 stride, size_t count);

/**
 * gf_user_pull() - copy a byte key in
 * @bytes: a struct grafite_bytes from the caller, with a length that has been checked.
 *	It is made to point to the copy.
 * @to: where the copy goes
 *
 * Return: 0 or -EFAULT.
 */
int gf_user_pull(struct gf_bytes *bytes, u8 *to);

/**
 * gf_user_dup_with_bytes() - as gf_user_dup(), for items that begin with byte keys
 * @size: the kernel's item
 * @address: where from
 * @stride: the caller's
 * @count: how many items
 * @nr_keys: how many struct grafite_bytes each begins with
 *
 * Return: as gf_user_dup(). The keys' bytes are in the same allocation.
 */
void *gf_user_dup_with_bytes(size_t size, u64 address, u32 stride, size_t count, u32 nr_keys);

/* On a 32-bit kernel, an address that does not fit gives one that faults. */
static inline void __user *gf_user_pointer(u64 address)
{
	return u64_to_user_ptr(min_t(u64, address, ULONG_MAX));
}

#endif

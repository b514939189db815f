// SPDX-License-Identifier: GPL-2.0
#include <linux/dm-grafite.h>
#include <linux/sizes.h>

#include "core/env.h"
#include "user.h"

int gf_user_check_stride(u32 stride, size_t size)
{
	if (stride < size)
		return -EINVAL;
	return stride > GRAFITE_MAX_STRIDE ? -E2BIG : 0;
}

static int read_bytes(u8 *to, const u8 __user *from, size_t size)
{
	for (size_t done = 0; done < size; done += SZ_1M) {
		if (done && gf_interrupted())
			return -EINTR;
		if (copy_from_user(to + done, from + done, min_t(size_t, size - done, SZ_1M)))
			return -EFAULT;
	}
	return 0;
}

int gf_user_read(void *items, size_t size, u64 address, u32 stride, size_t count)
{
	if (stride == size)
		return read_bytes(items, gf_user_pointer(address), size * count);

	for (size_t i = 0; i < count; i++) {
		int err = copy_struct_from_user(items + size * i, size,
						gf_user_pointer(address + (u64)stride * i), stride);

		if (err)
			return err;
		if (gf_interrupted())
			return -EINTR;
	}
	return 0;
}

int gf_user_write(u64 address, u32 stride, const void *items, size_t size, size_t count)
{
	if (stride == size)
		return count && copy_to_user(gf_user_pointer(address), items, size * count) ?
			       -EFAULT :
			       0;

	for (size_t i = 0; i < count; i++) {
		u8 __user *item = gf_user_pointer(address + (u64)stride * i);

		if (copy_to_user(item, items + size * i, size) ||
		    clear_user(item + size, stride - size))
			return -EFAULT;
		cond_resched();
	}
	return 0;
}

void *gf_user_dup(size_t size, u64 address, u32 stride, size_t count)
{
	void *items;
	int err;

	err = count || stride ? gf_user_check_stride(stride, size) : 0;
	if (err)
		return ERR_PTR(err);
	if (!count)
		return NULL;
	items = gf_alloc((u64)size * count);
	if (!items)
		return ERR_PTR(-ENOMEM);
	err = gf_user_read(items, size, address, stride, count);
	if (err)
		gf_free(items);
	return err ? ERR_PTR(err) : items;
}

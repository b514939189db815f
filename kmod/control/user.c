// SPDX-License-Identifier: GPL-2.0
#include <linux/dm-grafite.h>
#include <linux/sizes.h>

#include "user.h"

int gf_user_check_stride(u32 stride, size_t size)
{
	if (stride < size)
		return -EINVAL;
	if (stride > GRAFITE_MAX_STRIDE)
		return -E2BIG;
	return 0;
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
	if (count && stride == size) {
		if (copy_to_user(gf_user_pointer(address), items, size * count))
			return -EFAULT;
		return 0;
	}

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

	if (!count && !stride)
		return NULL;
	err = gf_user_check_stride(stride, size);
	if (err)
		return ERR_PTR(err);
	if (!count)
		return NULL;

	items = gf_alloc((u64)size * count);
	if (!items)
		return ERR_PTR(-ENOMEM);
	err = gf_user_read(items, size, address, stride, count);
	if (err) {
		gf_free(items);
		return ERR_PTR(err);
	}
	return items;
}

int gf_user_pull(struct grafite_bytes *bytes, u8 *to)
{
	struct grafite_bytes theirs;

	memcpy(&theirs, bytes, sizeof(theirs));
	*bytes = gf_bytes_of(to, theirs.length);
	return read_bytes(to, gf_user_pointer(theirs.data), theirs.length);
}

/* Adds up the lengths of the items' keys. Returns the sum, -E2BIG or -EINTR. */
static s64 measure_keys(const void *items, size_t size, size_t count, u32 nr_keys)
{
	u64 total = 0;

	for (size_t i = 0; i < count; i++) {
		const struct grafite_bytes *keys = items + size * i;

		for (u32 k = 0; k < nr_keys; k++) {
			if (keys[k].length > GRAFITE_MAX_KEY_LENGTH)
				return -E2BIG;
			total += keys[k].length;
		}
		if (gf_interrupted_at(i))
			return -EINTR;
	}
	if (total > GRAFITE_MAX_STAGE_BYTES)
		return -E2BIG;
	return total;
}

/* Copies @items to @whole, and their keys' bytes behind them. */
static int pull_keys(void *whole, const void *items, size_t size, size_t count, u32 nr_keys)
{
	u8 *next = whole + size * count;

	for (size_t i = 0; i < count; i++) {
		struct grafite_bytes *keys = memcpy(whole + size * i, items + size * i, size);

		for (u32 k = 0; k < nr_keys; k++) {
			if (gf_user_pull(&keys[k], next))
				return -EFAULT;
			next += keys[k].length;
		}
		if (gf_interrupted())
			return -EINTR;
	}
	return 0;
}

static void *add_bytes(const void *items, size_t size, size_t count, u32 nr_keys)
{
	const s64 total = measure_keys(items, size, count, nr_keys);
	void *whole;
	int err;

	if (total < 0)
		return ERR_PTR(total);
	whole = gf_alloc((u64)size * count + total);
	if (!whole)
		return ERR_PTR(-ENOMEM);
	err = pull_keys(whole, items, size, count, nr_keys);
	if (err) {
		gf_free(whole);
		return ERR_PTR(err);
	}
	return whole;
}

void *gf_user_dup_with_bytes(size_t size, u64 address, u32 stride, size_t count, u32 nr_keys)
{
	void *items = gf_user_dup(size, address, stride, count);
	void *whole;

	if (IS_ERR_OR_NULL(items))
		return items;
	whole = add_bytes(items, size, count, nr_keys);
	gf_free(items);
	return whole;
}

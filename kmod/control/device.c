// SPDX-License-Identifier: GPL-2.0
/* /dev/grafite: the one place where arguments are copied and rights are checked. */
#include <linux/compat.h>
#include <linux/module.h>
#include <linux/nospec.h>
#include <linux/uaccess.h>

#include "calls.h"
#include "device.h"
#include "files/watcher.h"
#include "inquiry.h"
#include "writeback.h"

#define MAX_ARGUMENT_SIZE 320

enum output {
	NO_OUTPUT,
	OUTPUT,
	/* The call cannot be undone, so find out first whether it can be reported. */
	OUTPUT_CHECKED_FIRST,
};

/**
 * enum trait - what a call needs before it runs
 * @DEVICE_ONLY: a handle that is not bound to a directory
 * @TELLS_STALE: stale marks for all writes so far, even those that raised no event yet
 */
enum trait { DEVICE_ONLY = 1, TELLS_STALE = 2 };

/**
 * struct call - an ioctl
 * @run: makes it
 * @size: of its argument
 * @first_size: the least size that a caller may give
 * @rights: the handle needs one of these. With none, it need not be bound.
 * @traits: enum trait
 * @output: whether the argument is copied back
 */
struct call {
	int (*run)(struct gf_handle *handle, void *argument);
	u32 size;
	u32 first_size;
	fmode_t rights;
	u32 traits;
	enum output output;
};

#define CALL(name, function, type, last, needs, has, gives)                         \
	[_IOC_NR(GRAFITE_IOC_##name) - _IOC_NR(GRAFITE_IOC_BIND)] = {               \
		.run = function,                                                    \
		.size = sizeof(struct type) +                                       \
			BUILD_BUG_ON_ZERO(sizeof(struct type) > MAX_ARGUMENT_SIZE), \
		.first_size = offsetofend(struct type, last),                       \
		.rights = needs,                                                    \
		.traits = has,                                                      \
		.output = gives,                                                    \
	}

static const struct call calls[] = {
	CALL(BIND, gf_call_bind, grafite_ioc_bind, reserved, 0, 0, NO_OUTPUT),
	CALL(STAGE, gf_call_stage, grafite_ioc_stage, fence_stride, FMODE_WRITE, 0, NO_OUTPUT),
	CALL(COMMIT, gf_call_commit, grafite_ioc_commit, culprit, FMODE_WRITE, 0,
	     OUTPUT_CHECKED_FIRST),
	CALL(QUERY, gf_call_query, grafite_ioc_query, cursor, FMODE_READ, TELLS_STALE, OUTPUT),
	CALL(READ, gf_call_read, grafite_ioc_read, buffer_used, FMODE_READ,
	     DEVICE_ONLY | TELLS_STALE, OUTPUT),
	CALL(LIST, gf_call_list, grafite_ioc_list, reserved, FMODE_READ, TELLS_STALE, OUTPUT),
	CALL(INFO, gf_call_info, grafite_info, plain_holes, FMODE_READ, 0, OUTPUT),
	CALL(OCCUPANCY, gf_call_occupancy, grafite_ioc_occupancy, image_size,
	     FMODE_READ | FMODE_WRITE, DEVICE_ONLY, NO_OUTPUT),
	CALL(UNSTAGE, gf_call_unstage, grafite_ioc_unstage, id, FMODE_WRITE, 0, NO_OUTPUT),
	CALL(KEYSPACES, gf_call_keyspaces, grafite_ioc_keyspaces, reserved, FMODE_READ, 0, OUTPUT),
	CALL(HOLD, gf_call_hold, grafite_ioc_hold, version, FMODE_READ, 0, OUTPUT_CHECKED_FIRST),
	CALL(RELEASE, gf_call_release, grafite_ioc_release, hold, FMODE_READ, 0, NO_OUTPUT),
	CALL(DESCRIBE, gf_call_describe, grafite_ioc_describe, reserved, FMODE_READ, 0, OUTPUT),
	CALL(CHECK, gf_call_check, grafite_ioc_check, span_stride, FMODE_READ, TELLS_STALE,
	     NO_OUTPUT),
	CALL(MARK, gf_call_mark, grafite_ioc_mark, version, FMODE_WRITE, 0, NO_OUTPUT),
};

static int check_rights(struct gf_handle *handle, const struct call *call)
{
	if (!call->rights)
		return 0;
	/* Pairs with gf_call_bind(). */
	if (!smp_load_acquire(&handle->catalog))
		return -ENOTCONN;
	/* Any call can tell, so a handle that cannot read learns of it too. */
	if (gf_pool_has_ended(&handle->catalog->pool))
		return -ESTALE;
	if (!(gf_handle_rights(handle) & call->rights))
		return -EACCES;
	if (!handle->directory)
		return 0;
	if (call->traits & DEVICE_ONLY)
		return -EISDIR;
	/* Modes may change at any time, so each call asks. A view checks those of the files. */
	if (!(gf_handle_rights(handle) & FMODE_WRITE) &&
	    file_permission(handle->file, MAY_READ | MAY_EXEC))
		return -EACCES;
	return 0;
}

static int catch_up(struct gf_handle *handle)
{
	if (!handle->directory)
		return gf_writeback_watched(handle->file, &handle->catalog->pool.watch);
	gf_watcher_poll(handle->directory);
	return 0;
}

/* Every argument begins with the caller's size for it. That is fetched once, and returned. */
static int copy_in(const struct call *call, void *argument, void __user *user)
{
	u32 size;
	int err;

	if (get_user(size, (u32 __user *)user))
		return -EFAULT;
	if (size < call->first_size)
		return -EINVAL;
	if (size > GRAFITE_MAX_STRIDE)
		return -E2BIG;
	err = copy_struct_from_user(argument, call->size, user, size);
	if (err)
		return err;
	*(u32 *)argument = size;
	return size;
}

static long control_ioctl(struct file *file, unsigned int number, unsigned long address)
{
	const unsigned int index = number - GRAFITE_IOC_BIND;
	u64 argument[MAX_ARGUMENT_SIZE / sizeof(u64)];
	struct gf_handle *handle = file->private_data;
	void __user *user = (void __user *)address;
	const struct call *call;
	u32 shared_size;
	int ret;

	if (index >= ARRAY_SIZE(calls))
		return -ENOTTY;
	call = &calls[array_index_nospec(index, ARRAY_SIZE(calls))];
	ret = check_rights(handle, call);
	if (ret)
		return ret;
	ret = copy_in(call, argument, user);
	if (ret < 0)
		return ret;
	shared_size = min3((u32)ret, call->size, (u32)sizeof(argument));
	if (call->output == OUTPUT_CHECKED_FIRST && copy_to_user(user, argument, shared_size))
		return -EFAULT;

	ret = call->traits & TELLS_STALE ? catch_up(handle) : 0;
	if (!ret)
		ret = call->run(handle, argument);
	if (call->output == NO_OUTPUT)
		return ret;
	if (copy_to_user(user, argument, shared_size) && call->output == OUTPUT)
		return -EFAULT;
	return ret;
}

static int control_open(struct inode *inode, struct file *file)
{
	file->private_data = gf_handle_create(file);
	if (!file->private_data)
		return -ENOMEM;
	return nonseekable_open(inode, file);
}

static int control_release(struct inode *inode, struct file *file)
{
	gf_inquiry_free_idle(file->private_data);
	gf_handle_destroy(file->private_data);
	return 0;
}

static const struct file_operations control_fops = {
	.owner = THIS_MODULE,
	.open = control_open,
	.release = control_release,
	.unlocked_ioctl = control_ioctl,
	.compat_ioctl = compat_ptr_ioctl,
};

/* Anyone may open it: rights come from the descriptor that is bound. */
struct miscdevice gf_control_device = {
	.minor = MISC_DYNAMIC_MINOR,
	.name = "grafite",
	.fops = &control_fops,
	.mode = 0666,
};

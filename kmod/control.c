// SPDX-License-Identifier: GPL-2.0
/* Handles, and the one place where arguments are copied and rights are checked. */
#include <linux/compat.h>
#include <linux/file.h>
#include <linux/module.h>
#include <linux/nospec.h>

#include "control.h"
#include "registry.h"
#include "user.h"

/* Extents to one LIST. */
#define LIST_PAGE 256U

union arguments {
	u32 size;
	struct grafite_ioc_bind bind;
	struct grafite_ioc_stage stage;
	struct grafite_ioc_commit commit;
	struct grafite_ioc_query query;
	struct grafite_ioc_read read;
	struct grafite_ioc_list list;
	struct grafite_info info;
	struct grafite_ioc_occupancy occupancy;
};

struct command {
	u32 size;
	u32 first_size; /* in the first release: no caller's is smaller */
	fmode_t right;
	bool has_output;
};

#define COMMAND(name, type, last, needs, output)                      \
	[_IOC_NR(GRAFITE_IOC_##name) - _IOC_NR(GRAFITE_IOC_BIND)] = { \
		.size = sizeof(struct type),                          \
		.first_size = offsetofend(struct type, last),         \
		.right = needs,                                       \
		.has_output = output,                                 \
	}

static const struct command commands[] = {
	COMMAND(BIND, grafite_ioc_bind, reserved, 0, false),
	COMMAND(STAGE, grafite_ioc_stage, fence_stride, FMODE_WRITE, false),
	COMMAND(COMMIT, grafite_ioc_commit, culprit, FMODE_WRITE, true),
	COMMAND(QUERY, grafite_ioc_query, cursor, FMODE_READ, true),
	COMMAND(READ, grafite_ioc_read, buffer_used, FMODE_READ, true),
	COMMAND(LIST, grafite_ioc_list, reserved, FMODE_READ, true),
	COMMAND(INFO, grafite_info, plain_holes, FMODE_READ, true),
	COMMAND(OCCUPANCY, grafite_ioc_occupancy, image_size, FMODE_WRITE, false),
};

static int bind_file(struct gf_handle *handle, struct file *file)
{
	struct gf_catalog *catalog;

	if (handle->catalog)
		return -EISCONN;
	if (!S_ISBLK(file_inode(file)->i_mode))
		return -ENOTBLK;
	catalog = gf_registry_find(gf_file_bdev(file)->bd_disk);
	if (!catalog)
		return -ENODEV;
	handle->file = get_file(file);
	/* Pairs with check_right(). */
	smp_store_release(&handle->catalog, catalog);
	return 0;
}

static int ioctl_bind(struct gf_handle *handle, const struct grafite_ioc_bind *args)
{
	struct file *file;
	int err;

	if (args->flags || args->reserved)
		return -EOPNOTSUPP;
	file = fget(args->fd);
	if (!file)
		return -EBADF;
	mutex_lock(&handle->lock);
	err = bind_file(handle, file);
	mutex_unlock(&handle->lock);
	fput(file);
	return err;
}

static int ioctl_list(struct gf_handle *handle, struct grafite_ioc_list *args)
{
	const u32 room = min(args->max_extents, LIST_PAGE);
	struct grafite_extent *extents;
	int err;

	if (args->flags || args->reserved)
		return -EOPNOTSUPP;
	err = gf_user_check_stride(args->extent_stride, sizeof(*extents));
	if (err)
		return err;
	extents = gf_alloc(room * sizeof(*extents));
	if (!extents)
		return -ENOMEM;

	err = gf_catalog_list(handle->catalog, args, extents, room) ?:
		      gf_user_write(args->extents, args->extent_stride, extents, sizeof(*extents),
				    args->nr_extents);
	gf_free(extents);
	return err;
}

static int ioctl_info(struct gf_handle *handle, struct grafite_info *args)
{
	const u32 size = args->size;
	int err = args->flags ? -EOPNOTSUPP : gf_catalog_info(handle->catalog, args);

	args->size = size;
	args->block_size = bdev_logical_block_size(gf_file_bdev(handle->file));
	return err;
}

static int dispatch(struct gf_handle *handle, unsigned int number, union arguments *args)
{
	switch (number) {
	case GRAFITE_IOC_BIND:
		return ioctl_bind(handle, &args->bind);
	case GRAFITE_IOC_STAGE:
		return gf_ioctl_stage(handle, &args->stage);
	case GRAFITE_IOC_COMMIT:
		return gf_ioctl_commit(handle, &args->commit);
	case GRAFITE_IOC_QUERY:
		return gf_ioctl_query(handle, &args->query);
	case GRAFITE_IOC_READ:
		return gf_ioctl_read(handle, &args->read);
	case GRAFITE_IOC_LIST:
		return ioctl_list(handle, &args->list);
	case GRAFITE_IOC_INFO:
		return ioctl_info(handle, &args->info);
	case GRAFITE_IOC_OCCUPANCY:
		return gf_ioctl_occupancy(handle, &args->occupancy);
	default:
		return -ENOTTY;
	}
}

static int check_right(struct gf_handle *handle, fmode_t right)
{
	if (!right)
		return 0;
	/* Pairs with bind_file(). */
	if (!smp_load_acquire(&handle->catalog))
		return -ENOTCONN;
	/* Any call can tell, so a handle that cannot read learns of it too. */
	if (READ_ONCE(handle->catalog->ended))
		return -ESTALE;
	return handle->file->f_mode & right ? 0 : -EACCES;
}

static int copy_in(const struct command *command, union arguments *args, void __user *user)
{
	u32 size;
	int err;

	if (get_user(size, (u32 __user *)user))
		return -EFAULT;
	if (size < command->first_size)
		return -EINVAL;
	if (size > GRAFITE_MAX_STRIDE)
		return -E2BIG;
	err = copy_struct_from_user(args, command->size, user, size);
	args->size = size;
	return err;
}

static int copy_out(const struct command *command, const union arguments *args, void __user *user)
{
	return copy_to_user(user, args, min(args->size, command->size)) ? -EFAULT : 0;
}

static long control_ioctl(struct file *file, unsigned int number, unsigned long argument)
{
	const unsigned int index = number - GRAFITE_IOC_BIND;
	void __user *user = (void __user *)argument;
	struct gf_handle *handle = file->private_data;
	const struct command *command;
	union arguments args;
	int err;

	if (index >= ARRAY_SIZE(commands))
		return -ENOTTY;
	command = &commands[array_index_nospec(index, ARRAY_SIZE(commands))];
	err = check_right(handle, command->right) ?: copy_in(command, &args, user);
	/* A commit cannot be undone, so find out first whether it can be reported. */
	if (!err && number == GRAFITE_IOC_COMMIT)
		err = copy_out(command, &args, user);
	if (err)
		return err;

	err = dispatch(handle, number, &args);
	if (command->has_output && copy_out(command, &args, user) && number != GRAFITE_IOC_COMMIT)
		return -EFAULT;
	return err;
}

static int control_open(struct inode *inode, struct file *file)
{
	struct gf_handle *handle = kzalloc(sizeof(*handle), GFP_KERNEL_ACCOUNT | __GFP_NOWARN);

	if (!handle)
		return -ENOMEM;
	mutex_init(&handle->lock);
	spin_lock_init(&handle->idle_lock);
	INIT_LIST_HEAD(&handle->idle);
	file->private_data = handle;
	return nonseekable_open(inode, file);
}

static int control_release(struct inode *inode, struct file *file)
{
	struct gf_handle *handle = file->private_data;
	struct gf_search *search, *next;

	list_for_each_entry_safe(search, next, &handle->idle, link)
		gf_free(search);
	if (handle->catalog) {
		gf_catalog_discard_all(handle->catalog, &handle->staged);
		gf_catalog_put(handle->catalog);
		fput(handle->file);
	}
	mutex_destroy(&handle->lock);
	kfree(handle);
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

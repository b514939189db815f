// SPDX-License-Identifier: MIT
/* Opening a device, and the calls that concern it as a whole. */
#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "device.h"

int gf_call(int handle, unsigned long request, void *argument)
{
	return ioctl(handle, request, argument) ? -errno : 0;
}

int gf_handle_open(const struct grafite_device *device)
{
	struct grafite_ioc_bind bind = { .size = sizeof(bind),
					 .fd = device->data,
					 .interface_version = GRAFITE_INTERFACE_VERSION };
	int handle = open(GRAFITE_CONTROL_PATH, O_RDONLY | O_CLOEXEC);
	int err;

	if (handle < 0)
		return errno == ENOENT || errno == ENODEV ? -ENOPKG : -errno;
	if (device->is_directory)
		bind.flags = GRAFITE_BIND_DIRECTORY;
	err = gf_call(handle, GRAFITE_IOC_BIND, &bind);
	if (!err)
		return handle;
	close(handle);
	return err == -E2BIG ? -ENOPROTOOPT : err;
}

/* Takes over @fd, or reports the errno of the call that failed to open it. */
static int adopt(int fd, struct grafite_device **out)
{
	struct grafite_device *device;
	struct stat status;
	int err;

	if (fd < 0)
		return -errno;
	device = malloc(sizeof(*device));
	if (!device) {
		close(fd);
		return -ENOMEM;
	}
	*device = (struct grafite_device){ .data = fd };
	device->is_directory = !fstat(fd, &status) && S_ISDIR(status.st_mode);
	device->handle = gf_handle_open(device);
	if (device->handle < 0) {
		err = device->handle;
		grafite_close(device);
		return err;
	}
	*out = device;
	return 0;
}

int grafite_open(const char *path, int flags, struct grafite_device **device)
{
	int fd;

	if (flags & (O_CREAT | O_TRUNC))
		return -EINVAL;
	fd = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	if (fd < 0 && errno == ENOTDIR)
		fd = open(path, flags | O_CLOEXEC, 0);
	return adopt(fd, device);
}

int grafite_bind(int fd, struct grafite_device **device)
{
	return adopt(fcntl(fd, F_DUPFD_CLOEXEC, 0), device);
}

void grafite_close(struct grafite_device *device)
{
	if (!device)
		return;
	if (device->handle >= 0)
		close(device->handle);
	close(device->data);
	free(device);
}

int grafite_device_fd(const struct grafite_device *device)
{
	return device->data;
}

int grafite_device_info(struct grafite_device *device, struct grafite_info *info)
{
	struct grafite_info ours = { .size = sizeof(ours) };
	int err = gf_call(device->handle, GRAFITE_IOC_INFO, &ours);

	return err ? err : gf_struct_out(info, &ours, sizeof(ours));
}

int grafite_occupancy_set(struct grafite_device *device, const struct grafite_filter *filter,
			  uint64_t epoch, uint32_t flags)
{
	struct grafite_ioc_occupancy set = {
		.size = sizeof(set),
		.flags = flags,
		.epoch = epoch,
		.image = gf_pointer(filter->core.image),
		.image_size = filter->core.size,
	};

	return gf_call(device->handle, GRAFITE_IOC_OCCUPANCY, &set);
}

int grafite_occupancy_drop(struct grafite_device *device)
{
	struct grafite_ioc_occupancy drop = { .size = sizeof(drop),
					      .flags = GRAFITE_OCCUPANCY_DROP };

	return gf_call(device->handle, GRAFITE_IOC_OCCUPANCY, &drop);
}

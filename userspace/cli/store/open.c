// SPDX-License-Identifier: MIT
#include "open.h"

#include <limits.h>
#include <unistd.h>

#include "device.h"
#include "directory.h"

enum status store_open(struct store *store, const char *name, int flags)
{
	char node[PATH_MAX];

	/* A bare name is a device's, if there is such a device. */
	snprintf(node, sizeof(node), "/dev/mapper/%s", name);
	if (is_directory(name) && (strchr(name, '/') || is_directory(node) || access(node, F_OK)))
		return directory_open(store, name);
	return device_open(store, name, flags);
}

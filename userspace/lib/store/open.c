// SPDX-License-Identifier: MIT
/* Which kind of store a name stands for. */
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>

#include "device/device.h"
#include "directory/open.h"

static bool is_of_type(const char *path, mode_t type)
{
	struct stat file;

	return !stat(path, &file) && (file.st_mode & S_IFMT) == type;
}

int grafite_store_open(const char *path, uint32_t keyspace, uint32_t flags,
		       struct grafite_store **store)
{
	char node[PATH_MAX];

	if (flags & ~(GRAFITE_STORE_WRITE | GRAFITE_STORE_EMBEDDED | GRAFITE_STORE_COPY))
		return gf_fail(-EOPNOTSUPP, "%s: a store has an unknown flag", path);
	/* A bare name is a device's, if there is such a device. */
	snprintf(node, sizeof(node), "/dev/mapper/%s", path);
	if (is_of_type(path, S_IFDIR) && (strchr(path, '/') || !is_of_type(node, S_IFBLK)))
		return gf_directory_store_open(AT_FDCWD, path, keyspace, flags, store);
	return gf_device_store_open(path, keyspace, flags, store);
}

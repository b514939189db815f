/* SPDX-License-Identifier: MIT */
/* Reaching a grafite device by its name, and explaining its errors. */
#ifndef DEVICE_H
#define DEVICE_H

#include "../common/key.h"
#include "../common/options.h"

/* Set @keyspace, which --keyspace may do, before it is used. */
struct device {
	const char *name;
	uint32_t keyspace;
	struct grafite_device *handle;
};

/* clang-format off */
#define KEYSPACE_OPTION(device) \
	{ "keyspace", "N", "the set of extents to use (default 0)", \
	  option_u32, &(device).keyspace }
/* clang-format on */

/* Indexed by enum grafite_plain_reads, and ended by NULL. */
extern const char *const plain_reads_names[];

/* A name under /dev/mapper, or a path. O_RDONLY or O_RDWR. */
enum status device_open(struct device *device, const char *name, int flags);
void device_close(struct device *device);

enum status device_info(const struct device *device, struct grafite_info *info);
enum status device_types(const struct device *device, struct key_types *types);

/* Says what a negative errno of the library means, and what to do next. */
enum status device_fail(const struct device *device, int error);

/* The same for grafite_commit(), whose errors are about an extent. */
enum status device_commit(const struct device *device, struct grafite_transaction *transaction,
			  uint32_t flags);

#endif

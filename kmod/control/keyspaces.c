// SPDX-License-Identifier: GPL-2.0
/* KEYSPACES: the keyspaces of a device or a directory, by ascending number. */
#include "calls.h"
#include "catalog/report.h"
#include "user.h"

int gf_call_keyspaces(struct gf_handle *handle, void *argument)
{
	struct grafite_ioc_keyspaces *args = argument;
	const u32 stride = args->keyspace_stride;
	u64 number = args->first;
	int err;

	args->nr_keyspaces = 0;
	if (args->flags || args->reserved)
		return -EOPNOTSUPP;
	err = gf_user_check_stride(stride, sizeof(struct grafite_keyspace));
	if (err)
		return err;

	while (args->nr_keyspaces < args->max_keyspaces) {
		struct gf_keyspace *keyspace = gf_namespace_from(handle->namespace, number);
		struct grafite_keyspace report;
		bool exists;

		if (!keyspace)
			break;
		number = keyspace->number + 1ULL;
		exists = gf_report_keyspace(keyspace, &report);
		gf_keyspace_put(keyspace);
		if (gf_interrupted())
			return -EINTR;
		if (!exists)
			continue;

		err = gf_user_write(args->keyspaces + (u64)stride * args->nr_keyspaces, stride,
				    &report, sizeof(report), 1);
		if (err)
			return err;
		args->nr_keyspaces++;
	}
	return 0;
}

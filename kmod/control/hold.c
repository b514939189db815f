// SPDX-License-Identifier: GPL-2.0
/* HOLD: keeps the latest version of a keyspace for a handle. */
#include "calls.h"

int gf_call_hold(struct gf_handle *handle, void *argument)
{
	struct grafite_ioc_hold *args = argument;
	struct gf_keyspace *keyspace;
	struct gf_hold *hold;
	u64 version;
	u32 id;
	int ret;

	if (args->flags || args->reserved)
		return -EOPNOTSUPP;
	keyspace = gf_namespace_find(handle->namespace, args->keyspace);
	if (!keyspace)
		return -ENODATA;
	hold = gf_hold_take(keyspace);
	gf_keyspace_put(keyspace);
	if (IS_ERR(hold))
		return PTR_ERR(hold);

	/* Once it has an id, another thread may release it. */
	version = hold->version.number;
	ret = xa_alloc_cyclic(&handle->holds, &id, hold, xa_limit_32b, &handle->next_hold,
			      GFP_KERNEL | __GFP_NOWARN);
	if (ret < 0) {
		gf_hold_put(hold);
		return ret;
	}
	args->hold = id;
	args->version = version;
	return 0;
}

// SPDX-License-Identifier: GPL-2.0
/* UNSTAGE: discards what a handle has staged. */
#include "calls.h"

int gf_call_unstage(struct gf_handle *handle, void *argument)
{
	const struct grafite_ioc_unstage *args = argument;
	struct gf_pool *pool = &handle->catalog->pool;

	if (args->flags & ~GRAFITE_UNSTAGE_ALL)
		return -EOPNOTSUPP;
	if (!(args->flags & GRAFITE_UNSTAGE_ALL))
		return gf_staged_discard(&handle->staged, pool, args->id);
	if (args->id)
		return -EINVAL;
	return gf_staged_discard_all(&handle->staged, pool);
}

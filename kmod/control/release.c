// SPDX-License-Identifier: GPL-2.0
/* RELEASE: ends a hold, once the calls that use it have returned. */
#include "calls.h"

int gf_call_release(struct gf_handle *handle, void *argument)
{
	const struct grafite_ioc_release *args = argument;
	struct gf_hold *hold;

	if (args->flags)
		return -EOPNOTSUPP;
	if (!args->hold || args->hold > U32_MAX)
		return -ENOLCK;
	hold = xa_erase(&handle->holds, args->hold);
	if (!hold)
		return -ENOLCK;
	gf_hold_put(hold);
	return 0;
}

// SPDX-License-Identifier: GPL-2.0
/* INFO: a device's limits and counters. */
#include "calls.h"
#include "journal/journal.h"

int gf_call_info(struct gf_handle *handle, void *argument)
{
	struct grafite_info *info = argument;
	const u32 size = info->size;

	if (info->flags)
		return -EOPNOTSUPP;
	gf_catalog_info(handle->catalog, info);
	gf_journal_info(handle->catalog->journal, info);
	if (handle->directory)
		info->user_memory = gf_quota_used(handle->namespace->quota).bytes;
	info->size = size;
	info->block_size = gf_handle_block_size(handle);
	return 0;
}

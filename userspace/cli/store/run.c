// SPDX-License-Identifier: MIT
#include "run.h"

#include <unistd.h>

void run_free(struct run *run)
{
	grafite_filter_free(run->built.filter);
	free(run->file);
	if (run->fd >= 0)
		close(run->fd);
}

static int stage_unfiltered(struct grafite_transaction *transaction, const struct run *run)
{
	struct grafite_range every_key = { .hi.key = UINT64_MAX };
	struct grafite_filter *filter;
	int error;

	if (run->types.group || is_wide_type(run->types.key))
		every_key.hi.group = UINT64_MAX;
	if (run->types.key != GRAFITE_KEY_BYTES)
		return grafite_add_unfiltered(transaction, &run->place, &every_key, run->types.key,
					      run->types.group);
	error = grafite_build_unfiltered(NULL, NULL, &filter);
	if (error)
		return error;
	error = grafite_add(transaction, &run->place, filter, 0);
	grafite_filter_free(filter);
	return error;
}

int run_stage(const struct run *run, struct grafite_transaction *transaction, uint32_t flags)
{
	if (run->file)
		grafite_attach_file(transaction, run->fd, run->file);
	if (!run->built.filter)
		return stage_unfiltered(transaction, run);
	return grafite_add(transaction, &run->place, run->built.filter, flags);
}

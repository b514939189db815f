// SPDX-License-Identifier: MIT
#include "run.h"

#include <unistd.h>

void run_free(struct run *run)
{
	grafite_filter_free(run->built.filter);
	if (run->fd >= 0)
		close(run->fd);
}

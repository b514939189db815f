/* SPDX-License-Identifier: MIT */
#ifndef INDEXERS_H
#define INDEXERS_H

#include <grafite.h>

/* For a sync or a repair that is to build no filter. */
static inline int index_nothing(void *context __attribute__((unused)),
				const struct grafite_rows *rows __attribute__((unused)),
				struct grafite_filter **filter)
{
	*filter = NULL;
	return 0;
}

#endif

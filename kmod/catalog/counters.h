/* SPDX-License-Identifier: GPL-2.0 */
/* What searches and reads count, for a device and for each of its keyspaces. */
#ifndef GF_COUNTERS_H
#define GF_COUNTERS_H

#include <linux/types.h>

/* struct grafite_info explains them. */
enum gf_counter {
	GF_QUERIES,
	GF_RULED_OUT_BY_BOUNDS,
	GF_RULED_OUT_BY_FILTER,
	GF_PASSED,
	GF_BYTES_READ,
	GF_NR_KEYSPACE_COUNTERS,

	/* Plain reads concern no keyspace. */
	GF_PLAIN_BYTES = GF_NR_KEYSPACE_COUNTERS,
	GF_PLAIN_BYTES_SKIPPED,
	GF_PLAIN_HOLES,
	GF_NR_COUNTERS
};

struct gf_counters {
	u64 of[GF_NR_COUNTERS];
};

#endif

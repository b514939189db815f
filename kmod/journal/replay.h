/* SPDX-License-Identifier: GPL-2.0 */
/* From a log, which is trusted no more than a caller is, back to keyspaces. */
#ifndef GF_REPLAY_H
#define GF_REPLAY_H

#include "catalog/namespace.h"
#include "header.h"

/**
 * gf_replay() - make a log's commits and marks again
 * @namespace: where; it is empty, and nobody else can reach it yet
 * @area: the area
 * @log: the log
 * @data: where the extents must lie
 * @live: gets the sum of gf_log_growth()
 *
 * A commit that cannot be made, for whatever reason, leaves its keyspace damaged. A record that
 * cannot be read does that to all of them, and leaves the namespace incomplete.
 *
 * Context: may sleep.
 * Return: whether the namespace now has all that the log says.
 */
bool gf_replay(struct gf_namespace *namespace, struct gf_area *area, const struct gf_log *log,
	       const struct gf_data_place *data, u64 *live);

#endif

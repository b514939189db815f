// SPDX-License-Identifier: GPL-2.0
#include "ids.h"
#include "report.h"

struct grafite_extent gf_report_extent(const struct gf_extent *extent)
{
	const struct gf_shape *shape = &extent->filter.shape;
	struct grafite_extent report = {
		.id = extent->id,
		.offset = extent->offset,
		.length = extent->length,
		.bounds = shape->bounds,
		.nr_keys = shape->nr_keys,
		.resolution = shape->resolution,
		.memory = gf_extent_memory(extent),
		.version = extent->added,
		.nr_fences = extent->filter.fences.count,
		.mode = gf_filter_mode(&extent->filter),
		.bits = shape->bits,
	};

	if (gf_extent_is_stale(extent, U64_MAX))
		report.flags = GRAFITE_SPAN_STALE;
	else if (gf_extent_is_reused(extent))
		report.flags = GRAFITE_SPAN_STALE | GRAFITE_SPAN_DROPPED;
	if (gf_report_hides_keys(extent, &report)) {
		report.bounds = (struct grafite_range){};
		report.nr_keys = 0;
	}
	return report;
}

int gf_report_extents(const struct gf_view *view, u64 first_id, struct gf_version *version,
		      struct grafite_extent *extents, u32 room)
{
	const struct gf_version *seen = gf_view_enter(view);
	const struct gf_extent *extent;
	u32 count = 0;

	if (IS_ERR(seen))
		return PTR_ERR(seen);
	*version = *seen;

	extent = gf_ids_from(&view->keyspace->ids, first_id);
	for (; extent && count < room; extent = gf_ids_next(extent)) {
		if (gf_extent_is_in(extent, version->number))
			extents[count++] = gf_report_extent(extent);
		cond_resched();
	}
	gf_view_leave(view);
	return count;
}

bool gf_report_keyspace(struct gf_keyspace *keyspace, struct grafite_keyspace *report)
{
	const atomic64_t *counters = keyspace->counters;
	bool exists;

	down_read(&keyspace->lock);
	*report = (struct grafite_keyspace){
		.number = keyspace->number,
		.version = keyspace->latest.number,
		.key_type = keyspace->latest.types.key,
		.group_type = keyspace->latest.types.group,
		.nr_extents = keyspace->latest.nr_extents,
		.nr_stale = READ_ONCE(keyspace->marks.nr_stale),
		.nr_holds = keyspace->nr_holds,
		.memory = keyspace->memory,
		.queries = atomic64_read(&counters[GF_QUERIES]),
		.ruled_out_by_bounds = atomic64_read(&counters[GF_RULED_OUT_BY_BOUNDS]),
		.ruled_out_by_filter = atomic64_read(&counters[GF_RULED_OUT_BY_FILTER]),
		.passed = atomic64_read(&counters[GF_PASSED]),
		.bytes_read = atomic64_read(&counters[GF_BYTES_READ]),
	};
	if (keyspace->latest.damaged)
		report->flags = GRAFITE_KEYSPACE_DAMAGED;
	exists = gf_version_exists(&keyspace->latest);
	up_read(&keyspace->lock);
	return exists;
}

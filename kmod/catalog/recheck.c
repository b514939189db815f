// SPDX-License-Identifier: GPL-2.0
#include "ids.h"
#include "recheck.h"

static void flag(struct grafite_span *span, const struct gf_extent *extent)
{
	span->offset = extent->offset;
	span->length = extent->length;
	span->buffer_offset = 0;
	span->flags = GRAFITE_SPAN_STALE;
	if (gf_extent_is_reused(extent))
		span->flags |= GRAFITE_SPAN_DROPPED;
}

static int recheck_burst(const struct gf_view *view, u64 version, struct grafite_span *spans,
			 u32 count)
{
	const struct gf_version *now = gf_view_enter(view);
	int flagged = 0;

	if (now == ERR_PTR(-ENODATA))
		return -EAGAIN;
	if (IS_ERR(now))
		return PTR_ERR(now);

	for (u32 i = 0; i < count; i++) {
		const struct gf_extent *extent;

		if (spans[i].flags)
			continue;
		extent = gf_ids_find(&view->keyspace->ids, spans[i].id, now->number);
		if (!extent || extent->born > version) {
			flagged = -EAGAIN;
			break;
		}
		if (READ_ONCE(extent->written)) {
			flag(&spans[i], extent);
			flagged++;
		}
	}
	gf_view_leave(view);
	return flagged;
}

int gf_recheck(const struct gf_view *view, u64 version, struct grafite_span *spans, u32 count)
{
	int flagged = 0;

	for (u32 done = 0; done < count; done += GF_BURST) {
		const int ret = recheck_burst(view, version, spans + done,
					      min_t(u32, count - done, GF_BURST));

		if (ret < 0)
			return ret;
		flagged += ret;
		cond_resched();
	}
	return flagged;
}

// SPDX-License-Identifier: GPL-2.0
/*
 * A step gathers (extent, range) pairs, probes them all as one batch, and turns
 * the survivors into spans. It sees the keyspace as of one stamp: an extent that
 * turns stale meanwhile stays fresh to it, and the next step gives -EAGAIN.
 *
 * A cursor's "within" counts the extents already asked about its range. Without a
 * list, "next" is the id of the one that follows.
 */
#include <linux/rculist.h>

#include "bounds.h"
#include "search.h"

/* With up to this many extents, a keyspace is taken to stay in the CPU's cache. */
#define CACHED_EXTENTS 1024

struct step {
	struct gf_search *search;
	struct gf_keyspace *keyspace;
	u64 stamp;
	u32 nr_probes;
	u32 max_probes;
	struct gf_counters counted;
};

/* Stands in a probe for a listed id that no extent has. */
static const struct gf_filter unknown;

static struct gf_extent *stale_after(const struct step *step, struct list_head *link)
{
	struct gf_extent *extent = list_next_or_null_rcu(&step->keyspace->stale, link,
							 struct gf_extent, link);

	return extent && gf_extent_is_stale(extent, step->stamp) ? extent : NULL;
}

/* The extent to ask after @extent, or the first: all stale ones, then those in bounds. */
static __always_inline struct gf_extent *next_extent(const struct step *step,
						     struct gf_extent *extent,
						     const struct gf_range *range)
{
	if (extent && likely(!gf_extent_is_stale(extent, step->stamp))) {
		extent = gf_bounds_next(extent, range);
	} else {
		extent = stale_after(step, extent ? &extent->link : &step->keyspace->stale);
		if (unlikely(extent))
			return extent;
		extent = gf_bounds_first(&step->keyspace->bounds, range);
	}
	while (extent && unlikely(gf_extent_is_stale(extent, step->stamp))) {
		cond_resched();
		extent = gf_bounds_next(extent, range);
	}
	return extent;
}

static __always_inline void add_probe(struct step *step, const struct gf_filter *filter,
				      const struct gf_range *range)
{
	step->search->probes[step->nr_probes++] = (struct gf_probe){ filter, range };
	step->search->cursor.within++;
}

/* These two return 1 if they finished the range, 0 if not, or a negative errno. */
static int gather_by_bounds(struct step *step, const struct gf_range *range)
{
	struct grafite_cursor *cursor = &step->search->cursor;
	const u32 nr_extents = step->keyspace->nr_extents;
	struct gf_extent *extent;

	if (likely(!cursor->within)) {
		extent = next_extent(step, NULL, range);
	} else {
		extent = gf_ids_find(&step->keyspace->ids, cursor->next);
		if (!extent)
			return -EINVAL;
	}
	for (; extent; extent = next_extent(step, extent, range)) {
		if (step->nr_probes == step->max_probes) {
			cursor->next = extent->id;
			return 0;
		}
		add_probe(step, &extent->filter, range);
	}
	step->counted.ruled_out_by_bounds += nr_extents - min(cursor->within, nr_extents);
	return 1;
}

static int gather_listed(struct step *step, const struct gf_range *range)
{
	struct gf_search *search = step->search;

	if (search->cursor.within > search->scope.nr_ids)
		return -EINVAL;
	while (search->cursor.within < search->scope.nr_ids) {
		u64 id = search->ids[search->cursor.within];
		const struct gf_extent *extent;

		if (step->nr_probes == step->max_probes)
			return 0;
		extent = gf_ids_find(&step->keyspace->ids, id);
		search->unknown_ids[step->nr_probes] = id;
		add_probe(step, extent ? &extent->filter : &unknown, range);
	}
	return 1;
}

static int gather(struct step *step)
{
	struct gf_search *search = step->search;
	struct grafite_cursor *cursor = &search->cursor;
	const bool listed = search->scope.flags & GRAFITE_QUERY_LISTED;
	const u32 start = cursor->done - search->first_range;
	const u32 end = start + min(search->nr_ranges - start, search->work);
	int finished = 1;

	for (u32 i = start; i < end; i++) {
		finished = listed ? gather_listed(step, &search->ranges[i]) :
				    gather_by_bounds(step, &search->ranges[i]);
		if (finished <= 0)
			break;
		cursor->within = 0;
		step->counted.queries++;
	}
	cursor->done += step->counted.queries;
	search->work -= min_t(u32, search->work, step->counted.queries + step->nr_probes);
	return min(finished, 0);
}

static void narrow(struct grafite_span *span, const struct gf_probe *probe, u32 flags)
{
	enum gf_part part = GF_PART_ALL;
	struct gf_hit hit;

	if (!probe->filter->fences.count)
		return;
	if (flags & GRAFITE_QUERY_FIRST)
		part = GF_PART_FIRST;
	else if (flags & GRAFITE_QUERY_LAST)
		part = GF_PART_LAST;
	hit = gf_probe_hit(probe, part);
	span->offset += hit.offset;
	span->length = hit.length;
}

/* Writes the span of probe @index, if it has one. */
static bool make_span(struct step *step, u32 index, struct grafite_span *span)
{
	const struct gf_search *search = step->search;
	const struct gf_probe *probe = &search->probes[index];
	const u32 range = search->first_range + (probe->range - search->ranges);
	const struct gf_extent *extent;
	bool stale;

	if (unlikely(probe->filter == &unknown)) {
		*span = (struct grafite_span){
			.id = search->unknown_ids[index],
			.range = range,
			.flags = GRAFITE_SPAN_UNKNOWN,
		};
		return true;
	}

	extent = container_of(probe->filter, struct gf_extent, filter);
	stale = gf_extent_is_stale(extent, step->stamp);
	if (!stale && search->answers[index] != GF_MAYBE) {
		step->counted.ruled_out_by_filter += search->answers[index] == GF_EMPTY;
		step->counted.ruled_out_by_bounds += search->answers[index] != GF_EMPTY;
		return false;
	}

	*span = (struct grafite_span){
		.id = extent->id,
		.offset = extent->offset,
		.length = extent->length,
		.range = range,
		.flags = stale ? GRAFITE_SPAN_STALE : 0,
	};
	if (!stale) {
		narrow(span, probe, search->scope.flags);
		step->counted.passed++;
	}
	return true;
}

static int answer(struct step *step)
{
	struct gf_search *search = step->search;
	u32 nr_spans = 0;

	if (step->keyspace->nr_extents > CACHED_EXTENTS)
		gf_filter_prefetch(search->probes, step->nr_probes);
	if (search->scope.flags & GRAFITE_QUERY_NO_FILTER)
		for (u32 i = 0; i < step->nr_probes; i++)
			search->answers[i] = gf_probe_bounds(&search->probes[i]);
	else
		gf_filter_probe_each(search->probes, step->nr_probes, search->answers);

	for (u32 i = 0; i < step->nr_probes; i++)
		nr_spans += make_span(step, i, &search->spans[nr_spans]);
	return nr_spans;
}

static int check_unchanged(struct step *step)
{
	struct grafite_scope *scope = &step->search->scope;
	struct grafite_cursor *cursor = &step->search->cursor;

	if ((scope->flags & GRAFITE_QUERY_IF_VERSION) && scope->version != step->keyspace->version)
		return -ECANCELED;
	/* Pairs with the release in mark_stale(). */
	step->stamp = atomic64_read_acquire(&step->keyspace->stamp);
	if (cursor->stamp && cursor->stamp != step->stamp)
		return -EAGAIN;
	cursor->stamp = step->stamp;
	scope->version = step->keyspace->version;
	return 0;
}

int gf_search_step(struct gf_catalog *catalog, struct gf_search *search, u32 room)
{
	struct step step = {
		.search = search,
		.keyspace = gf_catalog_enter(catalog, search->scope.keyspace),
		.max_probes = min3(room, search->work, (u32)GF_BATCH),
	};
	int ret;

	if (IS_ERR(step.keyspace))
		return PTR_ERR(step.keyspace);
	ret = check_unchanged(&step) ?: gather(&step) ?: answer(&step);
	gf_catalog_leave(catalog);

	this_cpu_add(catalog->counters->queries, step.counted.queries);
	this_cpu_add(catalog->counters->ruled_out_by_bounds, step.counted.ruled_out_by_bounds);
	this_cpu_add(catalog->counters->ruled_out_by_filter, step.counted.ruled_out_by_filter);
	this_cpu_add(catalog->counters->passed, step.counted.passed);
	return ret;
}

int gf_search_recheck(struct gf_catalog *catalog, const struct gf_search *search,
		      struct grafite_span *spans, u32 count)
{
	struct gf_keyspace *keyspace = gf_catalog_enter(catalog, search->scope.keyspace);
	int err = 0;

	if (IS_ERR(keyspace))
		return PTR_ERR(keyspace);

	for (u32 i = 0; i < count && !err; i++) {
		const struct gf_extent *extent;

		if (spans[i].flags)
			continue;
		extent = gf_ids_find(&keyspace->ids, spans[i].id);
		/* Nothing watches the blocks of a dropped extent, whoever has its id now. */
		if (!extent || extent->version > search->scope.version) {
			err = -EAGAIN;
		} else if (gf_extent_is_stale(extent, U64_MAX)) {
			spans[i].offset = extent->offset;
			spans[i].length = extent->length;
			spans[i].buffer_offset = 0;
			spans[i].flags = GRAFITE_SPAN_STALE;
		}
		cond_resched();
	}
	gf_catalog_leave(catalog);
	return err;
}

// SPDX-License-Identifier: GPL-2.0
/*
 * A step gathers (extent, range) pairs, probes them all as one batch, and turns the
 * survivors into spans.
 *
 * A range is answered as of one stamp: an extent that turns stale meanwhile stays fresh
 * to it. Without a hold, the whole search has one stamp, and a step that finds another
 * gives -EAGAIN. With a hold, each range takes the stamp at which it begins.
 *
 * A cursor's "within" counts the extents already asked about its range. Without a list,
 * "next" is the id of the one that follows.
 */
#include <linux/rculist.h>

#include "bounds.h"
#include "ids.h"
#include "search.h"

/* With up to this many extents, a keyspace is taken to stay in the CPU's cache. */
#define CACHED_EXTENTS 1024

struct step {
	struct gf_search *search;
	struct gf_keyspace *keyspace;
	struct gf_version version;
	u64 stamp;
	u32 max_ranges;
	u32 max_probes;
	u32 nr_probes;
};

/* How far the gathering for one range came. */
enum progress { FORGED_CURSOR, BATCH_FULL, RANGE_DONE };

/* Stands in a probe for a listed id that no extent has. */
static const struct gf_filter unknown;

static struct gf_extent *next_stale(const struct step *step, struct list_head *link)
{
	struct list_head *list = &step->keyspace->marks.stale;

	for (;;) {
		struct gf_extent *extent = list_next_or_null_rcu(list, link, struct gf_extent,
								 stale_link);

		if (!extent || !gf_extent_is_stale(extent, step->stamp))
			return NULL;
		if (gf_extent_is_in(extent, step->version.number))
			return extent;
		link = &extent->stale_link;
		cond_resched();
	}
}

static __always_inline bool is_fresh(const struct step *step, const struct gf_extent *extent)
{
	return gf_extent_is_in(extent, step->version.number) &&
	       !gf_extent_is_stale(extent, step->stamp);
}

/* The extent to ask after @last, or the first: all stale ones, then those in bounds. */
static __always_inline struct gf_extent *next_extent(const struct step *step,
						     struct gf_extent *last,
						     struct gf_question question)
{
	struct list_head *stale = &step->keyspace->marks.stale;
	struct gf_extent *extent;

	if (last && likely(!gf_extent_is_stale(last, step->stamp))) {
		extent = gf_bounds_next(last, question);
	} else {
		if (unlikely(!list_empty(stale))) {
			extent = next_stale(step, last ? &last->stale_link : stale);
			if (extent)
				return extent;
		}
		extent = gf_bounds_first(&step->keyspace->bounds, question);
	}
	while (extent && unlikely(!is_fresh(step, extent))) {
		cond_resched();
		extent = gf_bounds_next(extent, question);
	}
	return extent;
}

static __always_inline void add_probe(struct step *step, const struct gf_filter *filter,
				      struct gf_question question)
{
	step->search->probes[step->nr_probes++] = (struct gf_probe){ filter, question.range,
								     question.bytes };
	step->search->cursor.within++;
}

static __always_inline enum progress gather_by_bounds(struct step *step,
						      struct gf_question question)
{
	struct grafite_cursor *cursor = &step->search->cursor;
	const u32 nr_extents = step->version.nr_extents;
	struct gf_extent *extent;

	if (likely(!cursor->within)) {
		extent = next_extent(step, NULL, question);
	} else {
		extent = gf_ids_find(&step->keyspace->ids, cursor->next, step->version.number);
		if (!extent)
			return FORGED_CURSOR;
	}
	for (; extent; extent = next_extent(step, extent, question)) {
		if (step->nr_probes == step->max_probes) {
			cursor->next = extent->id;
			return BATCH_FULL;
		}
		add_probe(step, &extent->filter, question);
	}
	step->search->counted[GF_RULED_OUT_BY_BOUNDS] += nr_extents -
							 min(cursor->within, nr_extents);
	return RANGE_DONE;
}

static enum progress gather_listed(struct step *step, struct gf_question question)
{
	struct gf_search *search = step->search;

	if (search->cursor.within > search->nr_ids)
		return FORGED_CURSOR;
	while (search->cursor.within < search->nr_ids) {
		const u64 id = search->ids[search->cursor.within];
		const struct gf_extent *extent;

		if (step->nr_probes == step->max_probes)
			return BATCH_FULL;
		extent = gf_ids_find(&step->keyspace->ids, id, step->version.number);
		search->listed_ids[step->nr_probes] = id;
		add_probe(step, extent ? &extent->filter : &unknown, question);
	}
	return RANGE_DONE;
}

static enum progress gather_range(struct step *step, u32 index)
{
	const struct gf_search *search = step->search;
	struct gf_question question = { &search->ranges[index] };

	if (search->flags & GRAFITE_QUERY_BYTES)
		question.bytes = &search->bytes[index];
	if (search->flags & GRAFITE_QUERY_LISTED)
		return gather_listed(step, question);
	/* Two calls, so that the walk for numbers is compiled with no test for bytes. */
	if (question.bytes)
		return gather_by_bounds(step, question);
	return gather_by_bounds(step, (struct gf_question){ question.range });
}

static int gather(struct step *step)
{
	struct gf_search *search = step->search;
	const u32 start = search->cursor.done - search->first_range;
	const u32 most = min(search->nr_ranges - start, step->max_ranges);
	u32 done;

	for (done = 0; done < most; done++) {
		const enum progress progress = gather_range(step, start + done);

		if (progress == FORGED_CURSOR)
			return -EINVAL;
		if (progress == BATCH_FULL)
			break;
		search->cursor.within = 0;
	}
	search->counted[GF_QUERIES] += done;
	search->cursor.done += done;
	search->work -= min(search->work, done + step->nr_probes);
	return 0;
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
	struct gf_search *search = step->search;
	const struct gf_probe *probe = &search->probes[index];
	const u32 range = search->first_range + (probe->range - search->ranges);
	const struct gf_extent *extent;
	bool stale;

	if (unlikely(probe->filter == &unknown)) {
		*span = (struct grafite_span){
			.id = search->listed_ids[index],
			.range = range,
			.flags = GRAFITE_SPAN_UNKNOWN,
		};
		return true;
	}

	extent = container_of(probe->filter, struct gf_extent, filter);
	stale = gf_extent_is_stale(extent, step->stamp);
	if (!stale && search->answers[index] != GF_MAYBE) {
		search->counted[GF_RULED_OUT_BY_FILTER] += search->answers[index] == GF_EMPTY;
		search->counted[GF_RULED_OUT_BY_BOUNDS] += search->answers[index] != GF_EMPTY;
		return false;
	}

	*span = (struct grafite_span){
		.id = extent->id,
		.offset = extent->offset,
		.length = extent->length,
		.range = range,
	};
	if (stale) {
		span->flags = GRAFITE_SPAN_STALE;
	} else if (search->view.hold && gf_extent_is_reused(extent)) {
		span->flags = GRAFITE_SPAN_STALE | GRAFITE_SPAN_DROPPED;
	} else {
		narrow(span, probe, search->flags);
		search->counted[GF_PASSED]++;
	}
	return true;
}

static int answer(struct step *step)
{
	struct gf_search *search = step->search;
	u32 nr_spans = 0;

	if (search->flags & GRAFITE_QUERY_NO_FILTER) {
		for (u32 i = 0; i < step->nr_probes; i++)
			search->answers[i] = gf_probe_bounds(&search->probes[i]);
	} else {
		if (step->version.nr_extents > CACHED_EXTENTS)
			gf_filter_prefetch(search->probes, step->nr_probes);
		gf_filter_probe_each(search->probes, step->nr_probes, search->answers);
	}

	for (u32 i = 0; i < step->nr_probes; i++)
		nr_spans += make_span(step, i, &search->spans[nr_spans]);
	return nr_spans;
}

static int check_version(const struct step *step)
{
	const struct gf_search *search = step->search;
	const bool has_bytes = step->version.types.key == GRAFITE_KEY_BYTES;

	if ((search->flags & GRAFITE_QUERY_IF_VERSION) && search->version != step->version.number)
		return -ECANCELED;
	if (!(search->flags & GRAFITE_QUERY_BYTES))
		return has_bytes ? -EDOM : 0;
	/* A keyspace that began with no extent has the default type, which means nothing. */
	if (!has_bytes && step->version.nr_extents)
		return -EDOM;
	return 0;
}

static int choose_stamp(struct step *step)
{
	struct grafite_cursor *cursor = &step->search->cursor;

	/* Pairs with the release in the watch's make_stale(). */
	step->stamp = atomic64_read_acquire(&step->keyspace->marks.stamp);
	if (cursor->stamp && cursor->stamp != step->stamp) {
		if (!step->search->view.hold)
			return -EAGAIN;
		/* An older stamp would let the filter of a stale extent answer again. */
		if (cursor->stamp > step->stamp || cursor->stamp < step->search->view.hold->stamp)
			return -EINVAL;
		if (cursor->within) {
			step->stamp = cursor->stamp;
			step->max_ranges = 1;
		}
	}
	cursor->stamp = step->stamp;
	return 0;
}

static int take_step(struct step *step)
{
	int err;

	lockdep_assert_held_read(&step->keyspace->lock);
	err = check_version(step);
	if (err)
		return err;
	err = choose_stamp(step);
	if (err)
		return err;
	err = gather(step);
	if (err)
		return err;
	step->search->version = step->version.number;
	return answer(step);
}

int gf_search_step(struct gf_search *search, u32 room)
{
	const struct gf_version *version = gf_view_enter(&search->view);
	struct step step = {
		.search = search,
		.keyspace = search->view.keyspace,
		.max_ranges = search->work,
		.max_probes = min3(room, search->work, (u32)GF_BATCH),
	};
	int ret;

	if (IS_ERR(version))
		return PTR_ERR(version);
	step.version = *version;
	ret = take_step(&step);
	gf_view_leave(&search->view);
	return ret;
}

void gf_search_count(const struct gf_search *search)
{
	for (enum gf_counter counter = 0; counter < GF_NR_KEYSPACE_COUNTERS; counter++)
		gf_keyspace_count(search->view.keyspace, counter, search->counted[counter]);
}

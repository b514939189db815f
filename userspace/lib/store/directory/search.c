// SPDX-License-Identifier: MIT
#include "search.h"

/* This many filters are asked in one call, so that their cache misses overlap. */
#define FILTERS_AT_ONCE 64

/*
 * The root of each stretch of the array is its middle node, which has the stretch's greatest key.
 */
struct node {
	struct grafite_range bounds;
	struct grafite_key greatest;
	const struct gf_member *member;
};

/* One range under way. */
struct seeker {
	const struct gf_search *search;
	struct gf_probe probe;
	uint32_t index;
	struct gf_result *result;
	int error;
	size_t count;
	const struct gf_member *members[FILTERS_AT_ONCE];
	struct gf_probe probes[FILTERS_AT_ONCE];
};

static struct grafite_span all_of(const struct gf_member *member, uint32_t flags)
{
	return (struct grafite_span){ .id = member->id,
				      .length = member->seen.size,
				      .flags = flags };
}

static int by_first_key(const void *left, const void *right)
{
	const struct node *a = left, *b = right;

	return gf_key_compare(a->bounds.lo, b->bounds.lo) ?:
		       (a->member > b->member) - (a->member < b->member);
}

/* NOLINTNEXTLINE(misc-no-recursion): each call halves the stretch. */
static struct grafite_key find_greatest(struct node *nodes, size_t count)
{
	const size_t half = count / 2;
	struct grafite_key greatest = {}, left, right;

	if (!count)
		return greatest;
	left = find_greatest(nodes, half);
	right = find_greatest(nodes + half + 1, count - half - 1);
	greatest = gf_key_less(left, right) ? right : left;
	if (gf_key_less(greatest, nodes[half].bounds.hi))
		greatest = nodes[half].bounds.hi;
	nodes[half].greatest = greatest;
	return greatest;
}

int gf_search_init(struct gf_search *search, const struct gf_records *records)
{
	bool fits = true;

	search->shelf = records->shelf;
	gf_for_each_member(member, records) {
		const struct grafite_span whole = all_of(member, GRAFITE_SPAN_STALE);
		const struct node node = { member->filter.bounds, .member = member };

		if (member->is_watched || member->is_copy)
			continue;
		if (!gf_member_is_fresh(member))
			fits &= array_append(&search->whole, &whole, sizeof(whole));
		else if (member->filter.has_keys)
			fits &= array_append(&search->tree, &node, sizeof(node));
	}
	array_sort(&search->tree, sizeof(struct node), by_first_key);
	find_greatest(search->tree.items, search->tree.count);
	return fits ? 0 : gf_fail_memory();
}

void gf_search_free(struct gf_search *search)
{
	free(search->whole.items);
	free(search->tree.items);
	*search = (struct gf_search){};
}

static void emit(struct seeker *seeker, struct grafite_span span)
{
	span.range = seeker->index;
	seeker->error = seeker->error ?: gf_result_append(seeker->result, &span);
}

static void ask_filters(struct seeker *seeker)
{
	uint8_t answers[FILTERS_AT_ONCE];

	gf_filter_probe_each(seeker->probes, seeker->count, answers);
	for (size_t i = 0; i < seeker->count; i++) {
		const struct gf_probe *probe = &seeker->probes[i];
		struct grafite_span span;

		if (answers[i] != GF_MAYBE)
			continue;
		span = all_of(seeker->members[i], 0);
		if (probe->filter->fences.count) {
			const struct gf_hit hit = gf_probe_hit(probe, GF_PART_ALL);

			span.offset = hit.offset;
			span.length = hit.length;
		}
		emit(seeker, span);
	}
	seeker->count = 0;
}

static void take(struct seeker *seeker, const struct gf_member *member)
{
	const struct grafite_filter *filter = gf_shelf_filter(seeker->search->shelf,
							      &member->filter);

	if (!filter || gf_filter_is_bytes(&filter->core) != !!seeker->probe.bytes) {
		emit(seeker, all_of(member, GRAFITE_SPAN_STALE));
		return;
	}
	seeker->members[seeker->count] = member;
	seeker->probes[seeker->count] = seeker->probe;
	seeker->probes[seeker->count].filter = &filter->core;
	if (++seeker->count == FILTERS_AT_ONCE)
		ask_filters(seeker);
}

/* NOLINTNEXTLINE(misc-no-recursion): each call halves the stretch. */
static void descend(struct seeker *seeker, const struct node *nodes, size_t count)
{
	const struct grafite_range *range = seeker->probe.range;

	while (count && !gf_key_less(nodes[count / 2].greatest, range->lo)) {
		const struct node *root = &nodes[count / 2];

		descend(seeker, nodes, count / 2);
		if (gf_key_less(range->hi, root->bounds.lo))
			return;
		if (!gf_key_less(root->bounds.hi, range->lo))
			take(seeker, root->member);
		count -= count / 2 + 1;
		nodes = root + 1;
	}
}

int gf_search_range(const struct gf_search *search, struct gf_range_array ranges, uint32_t index,
		    struct gf_result *result)
{
	const struct grafite_span *whole = search->whole.items;
	struct seeker seeker; /* Its arrays are too large to be zeroed for each range. */
	struct grafite_range heads;

	seeker.search = search;
	seeker.index = index;
	seeker.result = result;
	seeker.count = 0;
	if (ranges.bytes) {
		const struct grafite_byte_range *range =
			(const struct grafite_byte_range *)ranges.items + index;

		seeker.error = gf_byte_range_check(range);
		if (!seeker.error)
			heads = gf_byte_range_heads(range);
		seeker.probe = (struct gf_probe){ .range = &heads, .bytes = range };
	} else {
		const struct grafite_range *range = (const struct grafite_range *)ranges.items +
						    index;

		seeker.error = gf_key_less(range->hi, range->lo) ? -EINVAL : 0;
		seeker.probe = (struct gf_probe){ .range = range };
	}
	if (seeker.error)
		return seeker.error;

	for (size_t i = 0; i < search->whole.count; i++)
		emit(&seeker, whole[i]);
	descend(&seeker, search->tree.items, search->tree.count);
	if (seeker.count)
		ask_filters(&seeker);
	return seeker.error;
}

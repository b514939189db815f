// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * Sorts byte keys, eight bytes at a time. Comparing whole keys would miss the cache at each
 * step, so the next eight bytes of each key are fetched once, and sorted as numbers. Keys
 * that tie there are then sorted by the eight that follow.
 *
 * Inner loops only let others run. The loops around them notice a fatal signal.
 */
#include "sort.h"

#define STEP sizeof(u64)
#define FEW 12

/* @rest is how many bytes the key has from the word's first on, but at most STEP + 1. */
struct item {
	u64 word;
	u32 index;
	u16 depth; /* at the first of a tie that is yet to be sorted: the bytes that it shares */
	u8 rest;
	bool tied; /* with the item before */
};

static __always_inline bool item_less(const struct item *a, const struct item *b)
{
	return (a->word < b->word) | ((a->word == b->word) & (a->rest < b->rest));
}

static void insertion_sort(struct item *items, size_t count)
{
	for (size_t i = 1; i < count; i++) {
		const struct item item = items[i];
		size_t place = i;

		for (; place && item_less(&item, &items[place - 1]); place--)
			items[place] = items[place - 1];
		items[place] = item;
	}
}

static void merge(struct item *to, const struct item *from, size_t middle, size_t end)
{
	for (size_t i = 0, left = 0, right = middle; i < end; i++) {
		const bool second = left == middle ||
				    (right < end && item_less(&from[right], &from[left]));

		to[i] = from[second ? right : left];
		right += second;
		left += !second;
		gf_interrupted_at(i);
	}
}

static int merge_sort(struct item *items, struct item *spare, size_t count)
{
	struct item *from = items, *to = spare;

	for (size_t at = 0; at < count; at += FEW) {
		insertion_sort(items + at, min_t(size_t, count - at, FEW));
		gf_interrupted_at(at / FEW);
	}
	for (size_t width = FEW; width < count; width *= 2) {
		for (size_t at = 0; at < count; at += 2 * width) {
			merge(to + at, from + at, min(count - at, width),
			      min(count - at, 2 * width));
			if ((at ^ (at + 2 * width)) >> 14 && gf_interrupted())
				return -EINTR;
		}
		swap(from, to);
	}
	for (size_t i = 0; i < count && from != items; i++) {
		items[i] = from[i];
		gf_interrupted_at(i);
	}
	return 0;
}

/* Sorts keys that share @depth bytes by the next STEP, and marks those that still tie. */
static int sort_tie(struct item *items, struct item *spare, size_t count,
		    const struct grafite_bytes *keys, size_t depth)
{
	bool sorted = true;

	for (size_t i = 0; i < count; i++) {
		const struct grafite_bytes key = keys[items[i].index];

		items[i].word = gf_bytes_number(key, depth, STEP);
		items[i].rest = min((size_t)key.length - depth, STEP + 1);
		sorted &= !i || !item_less(&items[i], &items[i - 1]);
		gf_interrupted_at(i);
	}
	if (!sorted && merge_sort(items, spare, count))
		return -EINTR;
	for (size_t i = 0; i < count; i++) {
		gf_interrupted_at(i);
		items[i].depth = depth + STEP;
		items[i].tied = i && items[i].rest > STEP && !item_less(&items[i - 1], &items[i]);
	}
	return 0;
}

static int sort_items(struct item *items, struct item *spare, const struct grafite_bytes *keys,
		      size_t count)
{
	u64 work = 0;

	for (size_t i = 0; i < count; i++) {
		items[i] = (struct item){ .index = i, .tied = i };
		gf_interrupted_at(i);
	}
	for (size_t first = 0; first < count;) {
		size_t end = first + 1;

		while (end < count && items[end].tied)
			gf_interrupted_at(end++);
		work += end - first;
		if (end == first + 1)
			first++;
		else if (sort_tie(items + first, spare, end - first, keys, items[first].depth))
			return -EINTR;
		if (work >> 14) {
			work = 0;
			if (gf_interrupted())
				return -EINTR;
		}
	}
	return 0;
}

int gf_sort_bytes(const struct grafite_bytes *keys, u32 count, struct grafite_bytes **sorted)
{
	struct item *items = gf_alloc((u64)count * sizeof(*items));
	/* It is the sort's spare room first, and then takes the result. */
	struct grafite_bytes *copy = gf_alloc((u64)count * max(sizeof(*items), sizeof(*copy)));
	int err = items && copy ? sort_items(items, (struct item *)copy, keys, count) : -ENOMEM;

	for (u32 i = 0; i < count && !err; i++) {
		copy[i] = keys[items[i].index];
		if (gf_interrupted_at(i))
			err = -EINTR;
	}
	gf_free(items);
	if (err)
		gf_free(copy);
	else
		*sorted = copy;
	return err;
}

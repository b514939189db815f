// SPDX-License-Identifier: GPL-2.0
#include "bytes-model.h"

int bytes_model_compare(struct grafite_bytes a, struct grafite_bytes b)
{
	const size_t both = min(a.length, b.length);
	const int order = both ? memcmp(gf_bytes_data(a), gf_bytes_data(b), both) : 0;

	if (order)
		return order;
	return (int)a.length - (int)b.length;
}

void bytes_model_init(struct kunit *test, struct bytes_model *model, u32 room)
{
	model->rows = model_alloc(test, room * sizeof(*model->rows));
	model->drawn = model_alloc(test, room * sizeof(*model->drawn));
	model->count = 0;
}

void bytes_model_free(struct bytes_model *model)
{
	for (u32 i = 0; i < model->count; i++)
		gf_free(gf_bytes_data(model->rows[i]));
	gf_free(model->rows);
	gf_free(model->drawn);
}

void bytes_model_add(struct kunit *test, struct bytes_model *model, struct grafite_bytes key)
{
	u8 *copy = model_alloc(test, key.length);
	u32 place = model->count;

	gf_bytes_put(key, copy);
	key = gf_bytes_of(copy, key.length);
	for (; place && bytes_model_compare(model->rows[place - 1], key) > 0; place--)
		model->rows[place] = model->rows[place - 1];
	model->rows[place] = key;
	model->drawn[model->count++] = key;
}

void bytes_model_add_paths(struct kunit *test, struct bytes_model *model, u32 count, u32 parts,
			   u64 seed)
{
	for (u32 i = 0; i < count; i++) {
		u8 path[128];
		u32 length = 0;

		for (u32 left = 1 + model_below(&seed, parts); left; left--) {
			u64 name = gf_mix(1 + model_below(&seed, 4 * length + 3));

			for (u32 letters = 1 + (name & 7); letters; letters--, name >>= 4)
				path[length++] = 'a' + (name >> 3 & 15);
			path[length++] = '/';
		}
		bytes_model_add(test, model, gf_bytes_of(path, length - 1));
	}
}

void bytes_model_build(struct kunit *test, const struct bytes_model *model,
		       struct gf_options options, struct gf_filter *filter)
{
	const u32 nr_fences = (model->count + BYTES_BLOCK_ROWS - 1) / BYTES_BLOCK_ROWS;
	struct grafite_byte_fence *fences = model_alloc(test, nr_fences * sizeof(*fences));

	for (u32 i = 0; i < nr_fences; i++) {
		const u32 row = i * BYTES_BLOCK_ROWS;
		const u32 end = min(row + BYTES_BLOCK_ROWS, model->count);

		fences[i] = (struct grafite_byte_fence){ model->rows[row], model->rows[end - 1],
							 row };
	}
	options.run.data.length = model->count;
	options.run.byte_fences = fences;
	options.run.nr_fences = nr_fences;
	KUNIT_ASSERT_EQ(test, gf_build_bytes(filter, model->drawn, model->count, &options), 0);
	gf_free(fences);
}

static bool is_past(const struct grafite_byte_range *range, struct grafite_bytes key)
{
	const struct grafite_bytes hi = range->hi;

	if (range->upper == GRAFITE_UPPER_PREFIX && key.length >= hi.length &&
	    !bytes_model_compare(gf_bytes_of(gf_bytes_data(key), hi.length), hi))
		return false;
	if (range->upper == GRAFITE_UPPER_EXCLUDED)
		return bytes_model_compare(key, hi) >= 0;
	return bytes_model_compare(key, hi) > 0;
}

static bool is_backwards(const struct grafite_byte_range *range)
{
	if (range->upper == GRAFITE_UPPER_PREFIX)
		return is_past(range, range->lo);
	return bytes_model_compare(range->lo, range->hi) > 0;
}

/* The first row that is not below the range or, with @end, that is past it. */
static u32 find_row(const struct bytes_model *model, const struct grafite_byte_range *range,
		    bool end)
{
	u32 low = 0, high = model->count;

	while (low < high) {
		const u32 middle = (low + high) / 2;
		const struct grafite_bytes key = model->rows[middle];

		if (end ? is_past(range, key) : bytes_model_compare(key, range->lo) >= 0)
			high = middle;
		else
			low = middle + 1;
	}
	return low;
}

static bool covers(struct gf_hit hit, u32 row)
{
	return row >= hit.offset && row < hit.offset + hit.length;
}

/* A hit has every row of the range, and at most one needless block at each end. */
static bool hits_are_right(const struct gf_probe *probe, u32 first, u32 end)
{
	const struct gf_hit all = gf_probe_hit(probe, GF_PART_ALL);
	const struct gf_hit head = gf_probe_hit(probe, GF_PART_FIRST);
	const struct gf_hit tail = gf_probe_hit(probe, GF_PART_LAST);

	if (!all.length || all.offset + BYTES_BLOCK_ROWS < first ||
	    all.offset + all.length > end + BYTES_BLOCK_ROWS ||
	    max(head.length, tail.length) > 2 * BYTES_BLOCK_ROWS)
		return false;
	return first == end || (covers(all, first) && covers(all, end - 1) && covers(head, first) &&
				covers(tail, end - 1));
}

int bytes_model_check(struct kunit *test, const struct bytes_model *model, struct gf_filter *filter,
		      const struct grafite_byte_range *range)
{
	const int maybe = gf_filter_probe_bytes(filter, range);
	const struct grafite_range heads = gf_byte_range_heads(range);
	const struct gf_probe probe = { filter, &heads, range };
	const u32 first = find_row(model, range, false), end = find_row(model, range, true);
	u8 batched, each;
	bool outside;

	gf_filter_probe_byte_ranges(filter, range, 1, &batched);
	if (is_backwards(range)) {
		KUNIT_ASSERT_TRUE(test, maybe == -EINVAL && batched == GF_BACKWARDS);
		return -1;
	}
	gf_filter_probe_each(&probe, 1, &each);
	outside = first == model->count || !end || is_past(range, range->lo);

	/* One assertion for all, since each is dear in an emulated kernel. */
	KUNIT_ASSERT_TRUE(test, (maybe == 1 || first == end) && batched == maybe &&
					(each == GF_MAYBE) == maybe &&
					(each == GF_OUTSIDE) == outside &&
					(outside || hits_are_right(&probe, first, end)));
	return first == end ? maybe : -1;
}

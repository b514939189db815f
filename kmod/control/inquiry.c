// SPDX-License-Identifier: GPL-2.0
#include "inquiry.h"
#include "user.h"

#define PART_FLAGS (GRAFITE_QUERY_FIRST | GRAFITE_QUERY_LAST)
#define QUERY_FLAGS                                                                               \
	(GRAFITE_QUERY_IF_VERSION | GRAFITE_QUERY_LISTED | GRAFITE_QUERY_NO_FILTER | PART_FLAGS | \
	 GRAFITE_QUERY_BYTES | GRAFITE_QUERY_ALIGN)

/* Any one range fits, and so does a whole batch of usual ones. */
#define TEXT_SIZE (2 * GRAFITE_MAX_KEY_LENGTH)

static int check_scope(const struct grafite_scope *scope)
{
	if ((scope->flags & ~QUERY_FLAGS) || scope->reserved)
		return -EOPNOTSUPP;
	if ((scope->flags & PART_FLAGS) == PART_FLAGS)
		return -EINVAL;
	if (!(scope->flags & GRAFITE_QUERY_LISTED) && (scope->ids || scope->nr_ids))
		return -EINVAL;
	if (scope->nr_ids > GRAFITE_MAX_EXTENTS)
		return -E2BIG;
	return 0;
}

static int check_ranges(const struct gf_ranges *ranges, bool bytes)
{
	if (ranges->only && bytes)
		return -EINVAL;
	if (ranges->only)
		return 0;
	if (bytes)
		return gf_user_check_stride(ranges->stride, sizeof(struct grafite_byte_range));
	return gf_user_check_stride(ranges->stride, sizeof(struct grafite_range));
}

static struct gf_inquiry *get_idle(struct gf_handle *handle)
{
	struct gf_inquiry *inquiry;

	spin_lock(&handle->lock);
	inquiry = list_first_entry_or_null(&handle->idle, struct gf_inquiry, link);
	if (inquiry)
		list_del(&inquiry->link);
	spin_unlock(&handle->lock);
	if (inquiry)
		return inquiry;

	inquiry = gf_alloc(sizeof(*inquiry));
	if (inquiry)
		inquiry->text = NULL;
	return inquiry;
}

static void put_idle(struct gf_handle *handle, struct gf_inquiry *inquiry)
{
	spin_lock(&handle->lock);
	list_add(&inquiry->link, &handle->idle);
	spin_unlock(&handle->lock);
}

void gf_inquiry_free_idle(struct gf_handle *handle)
{
	struct gf_inquiry *inquiry, *next;

	list_for_each_entry_safe(inquiry, next, &handle->idle, link) {
		gf_free(inquiry->text);
		gf_free(inquiry);
	}
}

static int begin_search(struct gf_handle *handle, struct gf_search *search,
			const struct grafite_scope *scope, u64 hold)
{
	int err;

	search->ids = gf_user_dup(sizeof(u64), scope->ids, sizeof(u64), scope->nr_ids);
	if (IS_ERR(search->ids))
		return PTR_ERR(search->ids);
	err = gf_handle_open_view(handle, scope->keyspace, hold, &search->view);
	if (err) {
		gf_free(search->ids);
		return err;
	}
	search->flags = scope->flags;
	search->version = scope->version;
	search->nr_ids = scope->nr_ids;
	search->cursor = (struct grafite_cursor){};
	search->work = U32_MAX;
	memset(search->counted, 0, sizeof(search->counted));
	search->first_range = 0;
	search->nr_ranges = 0;
	return 0;
}

struct gf_inquiry *gf_inquiry_begin(struct gf_handle *handle, const struct grafite_scope *scope,
				    u64 hold, const struct gf_ranges *ranges)
{
	struct gf_inquiry *inquiry;
	int err;

	err = check_scope(scope);
	if (err)
		return ERR_PTR(err);
	err = check_ranges(ranges, scope->flags & GRAFITE_QUERY_BYTES);
	if (err)
		return ERR_PTR(err);
	inquiry = get_idle(handle);
	if (!inquiry)
		return ERR_PTR(-ENOMEM);

	inquiry->ranges = *ranges;
	err = begin_search(handle, &inquiry->search, scope, hold);
	if (err) {
		put_idle(handle, inquiry);
		return ERR_PTR(err);
	}
	return inquiry;
}

void gf_inquiry_end(struct gf_handle *handle, struct gf_inquiry *inquiry)
{
	gf_view_close(&inquiry->search.view);
	gf_free(inquiry->search.ids);
	put_idle(handle, inquiry);
}

static int read_batch(const struct gf_inquiry *inquiry, void *batch, size_t size)
{
	const struct gf_ranges *ranges = &inquiry->ranges;
	const struct gf_search *search = &inquiry->search;

	if (ranges->only) {
		memcpy(batch, ranges->only, sizeof(*ranges->only));
		return 0;
	}
	return gf_user_read(batch, size,
			    ranges->address + (u64)ranges->stride * search->first_range,
			    ranges->stride, search->nr_ranges);
}

static int fetch_numbers(struct gf_inquiry *inquiry)
{
	struct gf_search *search = &inquiry->search;
	const int err = read_batch(inquiry, search->ranges, sizeof(*search->ranges));

	if (err)
		return err;
	for (u32 i = 0; i < search->nr_ranges; i++)
		if (gf_key_less(search->ranges[i].hi, search->ranges[i].lo))
			return -EINVAL;
	return 0;
}

/* Copies the bounds of a range to @text, and checks it. */
static int pull_range(struct grafite_byte_range *range, u8 *text)
{
	/* A lookup or a prefix scan names the same bytes twice. */
	const bool same = !memcmp(&range->lo, &range->hi, sizeof(range->lo));

	if (gf_user_pull(&range->lo, text))
		return -EFAULT;
	if (same)
		range->hi = range->lo;
	else if (gf_user_pull(&range->hi, text + range->lo.length))
		return -EFAULT;
	return gf_byte_range_check(range);
}

/* The batch ends early if its bounds fill the text. */
static int fetch_bytes(struct gf_inquiry *inquiry)
{
	struct gf_search *search = &inquiry->search;
	size_t used = 0;
	int err;

	if (!inquiry->text)
		inquiry->text = gf_alloc(TEXT_SIZE);
	if (!inquiry->text)
		return -ENOMEM;
	err = read_batch(inquiry, search->bytes, sizeof(*search->bytes));
	if (err)
		return err;

	for (u32 i = 0; i < search->nr_ranges; i++) {
		struct grafite_byte_range *range = &search->bytes[i];

		if (max(range->lo.length, range->hi.length) > GRAFITE_MAX_KEY_LENGTH)
			return -E2BIG;
		if (range->lo.length + range->hi.length > TEXT_SIZE - used) {
			search->nr_ranges = i;
			break;
		}
		err = pull_range(range, inquiry->text + used);
		if (err)
			return err;
		used += range->lo.length + range->hi.length;
		search->ranges[i] = gf_byte_range_heads(range);
	}
	return 0;
}

static int fetch_batch(struct gf_inquiry *inquiry)
{
	struct gf_search *search = &inquiry->search;
	const u32 left = inquiry->ranges.count - search->cursor.done;

	search->first_range = search->cursor.done;
	search->nr_ranges = min3(left, search->work, (u32)GF_BATCH);
	if (search->flags & GRAFITE_QUERY_BYTES)
		return fetch_bytes(inquiry);
	return fetch_numbers(inquiry);
}

int gf_inquiry_step(struct gf_inquiry *inquiry, u32 room)
{
	struct gf_search *search = &inquiry->search;

	if (search->cursor.done >= search->first_range + search->nr_ranges) {
		const int err = fetch_batch(inquiry);

		if (err)
			return err;
	}
	return gf_search_step(search, room);
}

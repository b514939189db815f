// SPDX-License-Identifier: MIT
/* The calls on a view. */
#include "store.h"

int grafite_view_begin(struct grafite_store *store, struct grafite_view **view)
{
	const int err = store->ops->begin_view(store, view);

	if (!err)
		(*view)->max_read = GRAFITE_MAX_READ_SIZE;
	return err;
}

void grafite_view_limit(struct grafite_view *view, uint64_t bytes)
{
	view->max_read = clamp_t(uint64_t, bytes, 1, GRAFITE_MAX_READ_SIZE);
}

void grafite_view_end(struct grafite_view *view)
{
	if (view)
		view->ops->end(view);
}

void grafite_view_types(const struct grafite_view *view, enum grafite_key_type *key_type,
			enum grafite_group_type *group_type)
{
	*key_type = view->key_type;
	*group_type = view->group_type;
}

int grafite_view_recipe(struct grafite_view *view, struct grafite_recipe *recipe)
{
	const char *name = view->store->name;
	struct array stored = {};
	int err = view->ops->recipe(view, &stored);

	if (!err)
		err = gf_decode_recipe(name, grafite_bytes_of(stored.items, stored.count), recipe);
	free(stored.items);
	return err;
}

int grafite_view_list(struct grafite_view *view, struct grafite_listing **listing)
{
	return view->ops->list(view, listing);
}

int grafite_view_describe(struct grafite_view *view, uint64_t id,
			  struct grafite_description **description)
{
	return view->ops->describe(view, id, description);
}

int grafite_view_query(struct grafite_view *view, const struct grafite_range *ranges, size_t count,
		       struct grafite_result **result)
{
	return view->ops->query(view, (struct gf_range_array){ ranges, count, false }, result);
}

int grafite_view_query_bytes(struct grafite_view *view, const struct grafite_byte_range *ranges,
			     size_t count, struct grafite_result **result)
{
	return view->ops->query(view, (struct gf_range_array){ ranges, count, true }, result);
}

int grafite_view_read(struct grafite_view *view, const struct grafite_range *ranges, size_t count,
		      struct grafite_result **result)
{
	return view->ops->read(view, (struct gf_range_array){ ranges, count, false }, result);
}

int grafite_view_read_bytes(struct grafite_view *view, const struct grafite_byte_range *ranges,
			    size_t count, struct grafite_result **result)
{
	return view->ops->read(view, (struct gf_range_array){ ranges, count, true }, result);
}

int grafite_view_open(struct grafite_view *view, struct grafite_span *span)
{
	return view->ops->open(view, span);
}

int grafite_view_check(struct grafite_view *view, const struct grafite_span *spans, size_t count)
{
	return view->ops->check(view, spans, count);
}

// SPDX-License-Identifier: MIT
/* The calls on a view. */
#include "store.h"

int grafite_view_begin(struct grafite_store *store, struct grafite_view **view)
{
	return store->ops->begin_view(store, view);
}

void grafite_view_end(struct grafite_view *view)
{
	if (view)
		view->store->ops->end_view(view);
}

void grafite_view_types(const struct grafite_view *view, enum grafite_key_type *key_type,
			enum grafite_group_type *group_type)
{
	*key_type = view->key_type;
	*group_type = view->group_type;
}

int grafite_view_list(struct grafite_view *view, struct grafite_listing **listing)
{
	return view->store->ops->list(view, listing);
}

int grafite_view_describe(struct grafite_view *view, uint64_t id,
			  struct grafite_description **description)
{
	return view->store->ops->describe(view, id, description);
}

int grafite_view_query(struct grafite_view *view, const struct grafite_range *ranges, size_t count,
		       struct grafite_result **result)
{
	return view->store->ops->query(view, (struct gf_range_array){ ranges, count, false },
				       result);
}

int grafite_view_query_bytes(struct grafite_view *view, const struct grafite_byte_range *ranges,
			     size_t count, struct grafite_result **result)
{
	return view->store->ops->query(view, (struct gf_range_array){ ranges, count, true },
				       result);
}

int grafite_view_read(struct grafite_view *view, const struct grafite_range *ranges, size_t count,
		      struct grafite_result **result)
{
	return view->store->ops->read(view, (struct gf_range_array){ ranges, count, false },
				      result);
}

int grafite_view_read_bytes(struct grafite_view *view, const struct grafite_byte_range *ranges,
			    size_t count, struct grafite_result **result)
{
	return view->store->ops->read(view, (struct gf_range_array){ ranges, count, true }, result);
}

int grafite_view_open(struct grafite_view *view, struct grafite_span *span)
{
	return view->store->ops->open(view, span);
}

int grafite_view_check(struct grafite_view *view, const struct grafite_span *spans, size_t count)
{
	return view->store->ops->check(view, spans, count);
}

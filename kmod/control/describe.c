// SPDX-License-Identifier: GPL-2.0
/* DESCRIBE: all that is known of one extent, but for its codes and fences. */
#include "calls.h"
#include "catalog/ids.h"
#include "catalog/report.h"
#include "user.h"

#define MAX_TEXT_SIZE (2 * GRAFITE_MAX_KEY_LENGTH + GRAFITE_MAX_NOTE_SIZE + GRAFITE_MAX_LABEL_SIZE)

static u8 *append(u8 *to, struct grafite_bytes bytes)
{
	gf_bytes_put(bytes, to);
	return to + bytes.length;
}

/* Returns how many bytes it put into @text, or -EMSGSIZE. */
static int describe(const struct gf_extent *extent, struct grafite_ioc_describe *args, u8 *text)
{
	const struct gf_filter *filter = &extent->filter;
	static const struct gf_file no_file;
	const struct gf_file *file = extent->file ?: &no_file;
	struct grafite_bytes first = gf_filter_first(filter), last = gf_filter_last(filter);
	const struct gf_cuts cuts = gf_filter_cuts(filter);
	u32 size;

	args->extent = gf_report_extent(extent);
	args->nr_units = filter->shape.nr_units;
	args->data_crc = filter->fences.data.crc;
	args->has_data_crc = filter->fences.data.has_crc;
	if (gf_report_hides_keys(extent, &args->extent)) {
		first.length = 0;
		last.length = 0;
		args->nr_units = 0;
		args->data_crc = 0;
		args->has_data_crc = false;
	}
	args->data_length = filter->fences.data.length;
	args->key_type = filter->shape.types.key;
	args->group_type = filter->shape.types.group;
	args->tail = filter->tail;
	args->millibits = filter->shape.millibits;
	args->nr_cuts = cuts.count;
	memcpy(args->cuts, cuts.list, sizeof(args->cuts));
	args->first_key_size = first.length;
	args->last_key_size = last.length;
	args->note_size = filter->note.length;
	args->label_size = file->label.length;
	args->inode = file->inode;
	size = first.length + last.length + filter->note.length + file->label.length;
	if (size > args->buffer_size)
		return -EMSGSIZE;

	text = append(text, first);
	text = append(text, last);
	text = append(text, filter->note);
	append(text, file->label);
	return size;
}

static int find_and_describe(const struct gf_view *view, struct grafite_ioc_describe *args,
			     u8 *text)
{
	const struct gf_version *version = gf_view_enter(view);
	const struct gf_extent *extent;
	int ret = -ENOENT;

	if (IS_ERR(version))
		return PTR_ERR(version);
	extent = gf_ids_find(&view->keyspace->ids, args->id, version->number);
	if (extent)
		ret = describe(extent, args, text);
	gf_view_leave(view);
	return ret;
}

int gf_call_describe(struct gf_handle *handle, void *argument)
{
	struct grafite_ioc_describe *args = argument;
	struct gf_view view;
	u8 *text;
	int ret;

	if (args->flags || args->reserved)
		return -EOPNOTSUPP;
	text = gf_alloc(min_t(u32, args->buffer_size, MAX_TEXT_SIZE));
	if (!text)
		return -ENOMEM;

	ret = gf_handle_open_view(handle, args->keyspace, args->hold, &view);
	if (!ret) {
		ret = find_and_describe(&view, args, text);
		gf_view_close(&view);
	}
	if (ret > 0)
		ret = gf_user_write(args->buffer, 1, text, 1, ret);
	gf_free(text);
	return ret;
}

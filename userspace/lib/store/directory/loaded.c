// SPDX-License-Identifier: MIT
/* A view for which the module answers alone. */
#include <inttypes.h>
#include <unistd.h>

#include "reading.h"
#include "scan.h"
#include "survey.h"

static int list(struct grafite_view *view, struct grafite_listing **listing)
{
	return gf_held_list(gf_directory_of(view->store), gf_view_of(view)->hold, listing);
}

static int describe(struct grafite_view *view, uint64_t id,
		    struct grafite_description **description)
{
	const int err = gf_held_describe(gf_directory_of(view->store), gf_view_of(view)->hold, id,
					 description);

	/* As gf_member_recipe(), where the head tells that the file is of the pattern. */
	if (!err && (*description)->details->extent.flags &&
	    !gf_view_of(view)->edit.records.head.nr_added)
		(*description)->note.length = 0;
	return err;
}

/* The module does not know how long a stale file has become. */
static void measure(struct grafite_view *view, struct grafite_span *span)
{
	const struct gf_directory *directory = gf_directory_of(view->store);
	struct grafite_description *member;
	struct gf_identity now;

	if (describe(view, span->id, &member))
		return;
	if (gf_identify(directory, directory->fd, grafite_bytes_data(member->label), &now))
		span->length = now.size;
	grafite_description_free(member);
}

static int query(struct grafite_view *view, struct gf_range_array ranges,
		 struct grafite_result **result)
{
	const int err = gf_held_query(gf_directory_of(view->store), gf_view_of(view)->hold, ranges,
				      result);
	struct grafite_span *spans;
	size_t start = 0;

	if (err)
		return err;
	spans = gf_spans_of(*result);
	for (size_t i = 0; i < (*result)->nr_spans; i++) {
		if (spans[i].range != spans[start].range)
			start = i;
		if (!spans[i].flags)
			continue;
		/* Each range begins with the same stale spans. */
		if (start && spans[i - start].flags && spans[i - start].id == spans[i].id)
			spans[i].length = spans[i - start].length;
		else
			measure(view, &spans[i]);
	}
	return 0;
}

/* Only the stamps say that the name is still the same file's. One that shrank has lost rows. */
static int open_stale(struct grafite_view *view, const char *name, struct grafite_span *span)
{
	const struct gf_member missing = { .id = span->id, .name = name, .is_missing = true };
	const struct gf_directory *directory = gf_directory_of(view->store);
	const int fd = gf_open_member(directory, name);
	struct gf_identity now;

	if (!gf_stamps_hold(directory, &gf_view_of(view)->edit.records.head.stamps) ||
	    (fd >= 0 && (!gf_identify(directory, fd, "", &now) || now.size < span->length))) {
		if (fd >= 0)
			close(fd);
		return gf_fail_changed(view, name);
	}
	if (fd == -ENOENT || fd == -ENOTDIR)
		return gf_check_member(directory, &missing);
	if (fd >= 0)
		span->length = now.size;
	return fd;
}

static int open_span(struct grafite_view *view, struct grafite_span *span)
{
	struct grafite_description *member;
	const char *name;
	int ret = describe(view, span->id, &member);

	if (ret)
		return ret;
	name = grafite_bytes_data(member->label);
	if (span->flags) {
		ret = open_stale(view, name, span);
	} else {
		ret = grafite_open_file(view->store->device, member);
		if (ret == -EIDRM)
			ret = gf_fail_changed(view, name);
	}
	if (ret < 0 && ret != -EAGAIN && ret != -EIDRM) {
		errno = -ret;
		gf_fail_path(gf_directory_of(view->store), name);
	}
	grafite_description_free(member);
	return ret;
}

static int check(struct grafite_view *view, const struct grafite_span *spans, size_t count)
{
	/* A rotation may have moved a stale file's rows to a new one. */
	for (size_t i = 0; i < count; i++)
		if (spans[i].flags && !gf_stamps_hold(gf_directory_of(view->store),
						      &gf_view_of(view)->edit.records.head.stamps))
			return gf_fail_call(view->store->name, -EAGAIN);
	return gf_held_check(gf_directory_of(view->store), gf_view_of(view)->hold, spans, count);
}

const struct gf_view_ops gf_loaded_view_ops = {
	.end = gf_directory_end_view,
	.recipe = gf_directory_recipe,
	.list = list,
	.describe = describe,
	.query = query,
	.read = gf_directory_read,
	.open = open_span,
	.check = check,
};

// SPDX-License-Identifier: MIT
/*
 * A view that knows its members. The module, if it has a copy, answers for those that it watches.
 */
#include <unistd.h>

#include "describe.h"
#include "packing.h"
#include "reading.h"
#include "survey.h"

static const struct gf_records *records_of(struct grafite_view *view)
{
	return &gf_view_of(view)->edit.records;
}

/* Only the module can tell another user of a filter. */
static bool is_told_by_module(const struct gf_member *member)
{
	return member->is_watched && !gf_member_is_fresh(member);
}

static int describe(struct grafite_view *view, uint64_t id,
		    struct grafite_description **description)
{
	const struct gf_member *member = gf_records_find(records_of(view), id);
	struct grafite_description *loaded;
	int err;

	if (!member)
		return gf_fail_no_run(view->store, id);
	if (!is_told_by_module(member))
		return gf_describe_member(records_of(view), member, description);
	err = gf_held_describe(gf_directory_of(view->store), gf_view_of(view)->hold, id, &loaded);
	if (err)
		return err;
	loaded->label = grafite_bytes_of(member->name, strlen(member->name));
	err = gf_description_copy(loaded, description) ? gf_fail_memory() : 0;
	grafite_description_free(loaded);
	return err;
}

static int list(struct grafite_view *view, struct grafite_listing **out)
{
	const struct gf_records *records = records_of(view);
	struct grafite_extent *extent;
	struct grafite_listing *listing = gf_listing_new(records->members.count, &extent);

	if (!listing)
		return gf_fail_memory();
	listing->version = records->head.version;
	listing->key_type = view->key_type;
	listing->group_type = view->group_type;
	gf_for_each_member(member, records) {
		struct grafite_description *loaded;

		*extent = gf_report_member(records, member);
		if (is_told_by_module(member) && !describe(view, member->id, &loaded)) {
			*extent = loaded->details->extent;
			grafite_description_free(loaded);
		}
		extent++;
	}
	*out = listing;
	return 0;
}

/* Appends the module's spans of one range, and moves *@next past them. */
static int take_watched(struct grafite_view *view, const struct grafite_result *loaded,
			uint32_t range, size_t *next, struct gf_result *result)
{
	int err = 0;

	for (; *next < loaded->nr_spans && loaded->spans[*next].range == range && !err; ++*next) {
		const struct grafite_span *span = &loaded->spans[*next];
		const struct gf_member *member = gf_records_find(records_of(view), span->id);

		if (member && member->is_watched)
			err = gf_result_append(result, span);
	}
	return err;
}

static int query(struct grafite_view *public, struct gf_range_array ranges,
		 struct grafite_result **out)
{
	struct gf_directory_view *view = gf_view_of(public);
	struct grafite_result *loaded = NULL;
	struct gf_result *result = gf_result_reset(out);
	size_t next = 0;
	int err = result ? 0 : -ENOMEM;

	if (ranges.count > GRAFITE_MAX_RANGES)
		err = -E2BIG;
	if (ranges.bytes != (public->key_type == GRAFITE_KEY_BYTES) &&
	    records_of(public)->members.count)
		err = -EDOM;
	if (!err && view->hold.version)
		err = gf_held_query(gf_directory_of(public->store), view->hold, ranges, &loaded);
	for (uint32_t i = 0; i < ranges.count && !err; i++) {
		err = gf_search_range(&view->search, ranges, i, result);
		if (!err && loaded)
			err = take_watched(public, loaded, i, &next, result);
	}
	grafite_result_free(loaded);
	if (!err)
		result->public.version = records_of(public)->head.version;
	else if (result)
		result->public = (struct grafite_result){};
	return err ? gf_fail_query(gf_directory_of(public->store), err) : 0;
}

static int open_span(struct grafite_view *view, struct grafite_span *span)
{
	const struct gf_member *member = gf_records_find(records_of(view), span->id);
	const struct gf_directory *directory = gf_directory_of(view->store);
	struct gf_identity now;
	int fd = member ? gf_check_member(directory, member) :
			  gf_fail_no_run(view->store, span->id);

	/* Another client may have dropped the member, and only then deleted its file. */
	if (fd == -EIDRM && member && records_of(view)->state == GF_RECORDS_WHOLE &&
	    !gf_records_are_current(records_of(view)))
		return gf_fail_changed(view, member->name);
	if (fd)
		return fd;
	fd = gf_open_member(directory, member->name);
	if (fd < 0 && fd != -ENOENT)
		return gf_fail_path(directory, member->name);
	if (fd >= 0 && gf_identify(directory, fd, "", &now) &&
	    gf_is_same_file(&member->seen, &now)) {
		if (span->flags)
			span->length = now.size;
		return fd;
	}
	if (fd >= 0)
		close(fd);
	return gf_fail_changed(view, member->name);
}

/* Whether a file that matches the pattern has come since the survey. In doubt, one has. */
static bool has_newcomer(const struct gf_records *records)
{
	struct gf_scan scan = {};
	const struct gf_found *files;
	bool found;

	if (gf_stamps_hold(records->folder.directory, &records->head.stamps))
		return false;
	found = gf_scan(&scan, records, false);
	gf_for_each_member(member, records) {
		struct gf_found **file = found ? NULL :
						 gf_scan_find_inode(&scan, member->seen.inode);

		for (; file && *file && (*file)->now.inode == member->seen.inode; file++)
			(*file)->is_claimed |= gf_is_same_file(&member->seen, &(*file)->now);
	}
	files = scan.files.items;
	for (size_t i = 0; i < scan.files.count; i++)
		found |= files[i].matches && !files[i].is_claimed;
	gf_scan_free(&scan);
	return found;
}

/* Whether a file that the view goes by the filter of has changed since. */
static bool has_outdated_filter(const struct gf_records *records)
{
	const struct gf_directory *directory = records->folder.directory;

	gf_for_each_member(member, records)
		if ((member->is_watched || gf_member_is_fresh(member)) &&
		    !gf_is_still(directory, directory->fd, member->name, &member->seen))
			return true;
	return false;
}

enum growth { GROWTH_NONE, GROWTH_SHRUNK, GROWTH_CHANGED };

/* Of a file that is read whole. One that has lost its name has kept its rows. */
static enum growth growth_of(const struct gf_directory *directory, const struct gf_member *member,
			     const struct grafite_span *span)
{
	struct gf_identity now;

	if (!gf_identify(directory, directory->fd, member->name, &now) ||
	    !gf_is_same_file(&member->seen, &now))
		return GROWTH_NONE;
	if (now.size < max(member->seen.size, (uint64_t)span->length))
		return GROWTH_SHRUNK;
	if (now.changed != member->seen.changed || now.size != member->seen.size)
		return GROWTH_CHANGED;
	return GROWTH_NONE;
}

/*
 * A file that is read whole may grow. But a rotation that copies and truncates it moves its rows to
 * a file that the view does not search, and it may have grown again since.
 */
static int check(struct grafite_view *view, const struct grafite_span *spans, size_t count)
{
	const struct gf_directory *directory = gf_directory_of(view->store);
	const struct gf_records *records = records_of(view);
	const struct gf_member *grown = NULL;

	for (size_t i = 0; i < count && !records->head.is_immutable; i++) {
		const struct gf_member *member = gf_records_find(records, spans[i].id);
		enum growth growth;

		if (!member)
			return gf_fail_no_run(view->store, spans[i].id);
		if (!spans[i].flags) {
			if (!gf_is_still(directory, directory->fd, member->name, &member->seen))
				return gf_fail_changed(view, member->name);
			continue;
		}
		growth = growth_of(directory, member, &spans[i]);
		if (growth == GROWTH_SHRUNK ||
		    (growth == GROWTH_CHANGED && gf_has_copy(records, member)))
			return gf_fail_changed(view, member->name);
		if (growth == GROWTH_CHANGED && !grown)
			grown = member;
	}
	if (grown && (has_newcomer(records) || has_outdated_filter(records)))
		return gf_fail_changed(view, grown->name);
	return 0;
}

const struct gf_view_ops gf_surveyed_view_ops = {
	.end = gf_directory_end_view,
	.recipe = gf_directory_recipe,
	.list = list,
	.describe = describe,
	.query = query,
	.read = gf_directory_read,
	.open = open_span,
	.check = check,
};

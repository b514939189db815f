// SPDX-License-Identifier: MIT
/* Beginning a view. The owner's view also records what it has found, and loads the module. */
#include "mirror.h"
#include "reading.h"
#include "scan.h"
#include "survey.h"

static struct gf_directory *directory_of(const struct gf_directory_view *view)
{
	return gf_directory_of(view->view.store);
}

static void forget(struct gf_directory_view *view)
{
	gf_release(directory_of(view), &view->hold);
	gf_records_clear(&view->edit.records);
}

static bool is_loaded(struct gf_directory_view *view)
{
	struct gf_records *records = &view->edit.records;

	if (!view->view.store->device || gf_records_read_head(records) ||
	    !gf_stamps_hold(directory_of(view), &records->head.stamps))
		return false;
	view->hold = gf_hold(directory_of(view), records->head.tag);
	return view->hold.version;
}

static int read_records(struct gf_directory_view *view)
{
	struct gf_records *records = &view->edit.records;
	struct gf_edit migration;
	int err = gf_records_read(records);

	if (err || records->state != GF_RECORDS_OLD)
		return err ?: gf_records_check(records);
	/* If they cannot be migrated now, they still say which files to search. */
	gf_edit_begin(&migration, directory_of(view), false);
	gf_edit_end(&migration);
	gf_records_free(&migration.records);
	return gf_records_read(records) ?: gf_records_check(records);
}

/* Whether the owner's word and the stamps tell all that a survey would. */
static bool is_settled(const struct gf_directory_view *view)
{
	const struct gf_records *records = &view->edit.records;

	if (!records->head.is_immutable || view->view.store->device || !records->members.count)
		return false;
	gf_for_each_member(member, records)
		if (!(member->flags & GF_MATCHES))
			return false;
	return gf_stamps_hold(directory_of(view), &records->head.stamps);
}

static int survey(struct gf_directory_view *view)
{
	struct gf_records *records = &view->edit.records;
	int err;

	forget(view);
	err = read_records(view);
	if (err || is_settled(view))
		return err;
	view->hold = gf_hold(directory_of(view), records->head.tag);
	return gf_survey(records, view->hold);
}

/* Gives whether the view has to be made again. A reader that cannot do this loses only time. */
static bool keep_findings(struct gf_directory_view *view)
{
	struct gf_edit *edit = &view->edit;
	const bool is_needed = gf_edit_is_needed(edit);
	const bool lacks_copy = view->view.store->device && !view->hold.version &&
				!view->hold.is_denied;
	bool has_recorded_members = !edit->records.dropped.count;
	int err;

	if (!gf_folder_is_ours(&edit->records.folder) || edit->records.state != GF_RECORDS_WHOLE ||
	    !(is_needed || lacks_copy))
		return false;
	gf_for_each_member(member, &edit->records) {
		if (member->is_doubtful)
			return false;
		has_recorded_members &= member->is_recorded;
	}
	err = gf_edit_resume(edit);
	if (!err)
		gf_mirror_commit(edit);
	else if (err == -EROFS && lacks_copy && has_recorded_members)
		gf_mirror_update(&edit->records, 0);
	gf_edit_end(edit);
	return !err && is_needed;
}

static int begin(struct gf_directory_view *view)
{
	int err = gf_folder_open(&view->edit.records.folder, directory_of(view));

	if (err)
		return err;
	if (is_loaded(view)) {
		view->view.ops = &gf_loaded_view_ops;
		return 0;
	}
	view->view.ops = &gf_surveyed_view_ops;
	err = survey(view);
	if (!err && keep_findings(view))
		err = survey(view);
	return err ?: gf_search_init(&view->search, &view->edit.records);
}

int gf_directory_begin_view(struct grafite_store *store, struct grafite_view **out)
{
	struct gf_directory_view *view = calloc(1, sizeof(*view));
	int err;

	if (!view)
		return gf_fail_memory();
	view->view.store = store;
	err = begin(view);
	if (err) {
		gf_directory_end_view(&view->view);
		return err;
	}
	view->view.key_type = view->edit.records.head.key_type;
	view->view.group_type = view->edit.records.head.group_type;
	*out = &view->view;
	return 0;
}

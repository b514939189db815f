// SPDX-License-Identifier: MIT
#include "upkeep.h"

#include <inttypes.h>
#include <unistd.h>

#include "admit.h"
#include "describe.h"
#include "format.h"
#include "mirror.h"
#include "scan.h"
#include "survey.h"

#define SYNC_FLAGS (GRAFITE_SYNC_IMMUTABLE | GRAFITE_SYNC_ALLOW_EMPTY)

/* Who builds the filters. */
struct indexer {
	grafite_indexer *index;
	void *context;
};

static int build_filter(const struct gf_records *records, const struct gf_member *member, int fd,
			struct indexer indexer, struct grafite_filter **filter)
{
	const struct grafite_bytes stored = records->head.recipe;
	const char *store = records->folder.directory->store.name;
	struct grafite_recipe recipe = { .size = sizeof(recipe) };
	struct grafite_rows rows = { member->id, member->name, fd, .length = member->seen.size };
	struct grafite_description *was = NULL;
	int err = 0;

	if (stored.length) {
		err = gf_decode_recipe(store, stored, &recipe);
		rows.recipe = &recipe;
	}
	if (!err && member->is_recorded)
		err = gf_describe_member(records, member, &was);
	if (err)
		return err;
	rows.was = was;
	err = indexer.index(indexer.context, &rows, filter);
	grafite_description_free(was);
	if (err)
		return gf_fail(err,
			       "%s: '%s' cannot be read as rows, so keyspace %" PRIu32
			       " was not changed",
			       store, member->name, records->folder.directory->store.keyspace);
	return 0;
}

/* Fails as gf_admit_open() does. With @must_replace, no filter takes the old one away. */
static int index_member(struct gf_edit *edit, struct gf_member *member, struct indexer indexer,
			bool must_replace)
{
	const int fd = gf_admit_open(&edit->records, member);
	struct grafite_filter *filter = NULL;
	int err;

	if (fd < 0)
		return fd;
	err = build_filter(&edit->records, member, fd, indexer, &filter);
	if (!err && filter)
		err = gf_admit_filter(edit, member, fd, filter);
	else if (!err && must_replace)
		err = gf_edit_set_filter(edit, member, NULL);
	/* Rows that changed under the reader may have been anything. */
	else if (err && !gf_is_still(edit->records.folder.directory, fd, "", &member->seen))
		err = -ETXTBSY;
	grafite_filter_free(filter);
	close(fd);
	return err;
}

/* The module gets those again that it has given up on, though they are as they were. */
static int survey(struct gf_edit *edit)
{
	struct gf_records *records = &edit->records;
	const struct gf_hold hold = gf_peek(records->folder.directory, edit->base_tag);
	const int err = gf_survey(records, hold);

	gf_for_each_member(member, records) {
		if (member->filter.size && !gf_shelf_filter(records->shelf, &member->filter)) {
			member->filter = (struct gf_shelved){};
			member->is_changed = true;
		}
		if (hold.version && gf_member_is_fresh(member) && !member->is_watched)
			member->is_changed = true;
	}
	return err;
}

/* A file that can have no filter just now is searched whole until it can. */
static int index_stale(struct gf_edit *edit, struct indexer indexer)
{
	gf_for_each_member(member, &edit->records) {
		int err = 0;

		if (member->is_missing)
			err = gf_check_member(edit->records.folder.directory, member);
		else if (!gf_member_is_fresh(member))
			err = index_member(edit, member, indexer, false);
		if (err && err != -ETXTBSY && err != -ENOLCK)
			return err;
	}
	return 0;
}

static int index_listed(struct gf_edit *edit, const struct grafite_repair *repair)
{
	const struct gf_directory *directory = edit->records.folder.directory;
	const struct indexer indexer = { repair->index, repair->context };
	int err = 0;

	for (uint32_t i = 0; i < repair->nr_ids && (!err || err == -ENOLCK); i++) {
		struct gf_member *member = gf_records_find(&edit->records, repair->ids[i]);

		if (!member)
			err = gf_fail_no_run(&directory->store, repair->ids[i]);
		else if (member->is_missing)
			err = gf_check_member(directory, member);
		else
			err = index_member(edit, member, indexer, true);
	}
	return err == -ENOLCK ? 0 : err;
}

static int finish(struct gf_edit *edit, int err)
{
	if (!err)
		err = gf_mirror_commit(edit);
	gf_edit_end(edit);
	gf_records_free(&edit->records);
	return err;
}

int gf_directory_repair(struct grafite_store *store, const struct grafite_repair *repair)
{
	struct gf_edit edit;
	int err;

	if (repair->length)
		return gf_fail(-EISDIR, "%s: is a directory, whose files have their own lengths",
			       store->name);
	err = gf_edit_begin(&edit, gf_directory_of(store), true);
	if (!err)
		err = gf_records_check(&edit.records);
	if (!err)
		err = survey(&edit);
	if (!err && repair->nr_ids)
		err = index_listed(&edit, repair);
	else if (!err)
		err = index_stale(&edit, (struct indexer){ repair->index, repair->context });
	return finish(&edit, err);
}

static int fail_hidden(const struct gf_records *records, const struct gf_member *member,
		       const char *match)
{
	const struct grafite_store *store = &records->folder.directory->store;
	const int err = gf_fail(
		-EINVAL,
		"%s: '%s' is a run by the pattern '%s', and would not be by '%s': give one that matches both",
		store->name, member->name, records->head.match, match);

	if (records->head.nr_added)
		return err;
	return gf_fail(err, "%s, or start again with 'grafitectl drop --all%s'",
		       grafite_last_error(), gf_keyspace_option(store).text);
}

/* A pattern that takes the place of another must not hide any of its files. */
static int take_pattern(struct gf_records *records, const char *match)
{
	const struct gf_directory *directory = records->folder.directory;

	while (!strncmp(match, "./", 2))
		match += 2;
	if (!gf_is_member_name(match) || strstr(match, "//") || strstr(match, "/./") ||
	    strstr(match, "**") || strchr(match, '\0')[-1] == '/')
		return gf_fail(
			-EINVAL,
			"%s: '%s' is no pattern of files from that directory, such as '*.log' or '*/*.log*'",
			directory->store.name, match);
	if (!strcmp(match, records->head.match))
		return 0;
	gf_for_each_member(member, records)
		if (!(member->flags & GF_ADDED) && !gf_matches(match, member->name))
			return fail_hidden(records, member, match);
	records->head.match = gf_records_keep(records, match, strlen(match));
	records->is_changed = true;
	return records->head.match ? 0 : gf_fail_memory();
}

static bool agrees(const struct gf_records *records, const struct grafite_recipe *recipe)
{
	const struct gf_head *head = &records->head;
	struct grafite_recipe ours = { .size = sizeof(ours) };

	if (recipe->key_type != head->key_type || recipe->group_type != head->group_type)
		return false;
	return grafite_recipe_decode(grafite_bytes_data(head->recipe), head->recipe.length,
				     &ours) ||
	       !grafite_recipe_conflict(&ours, recipe);
}

static int take_recipe(struct gf_records *records, const struct grafite_sync *sync, bool is_blank)
{
	const char *store = records->folder.directory->store.name;
	char note[GRAFITE_MAX_RECIPE_SIZE];
	struct gf_head *head = &records->head;
	size_t size = 0;

	if (sync->recipe && grafite_recipe_encode(sync->recipe, note, &size))
		return gf_fail(-EINVAL, "%s: the recipe is not valid", store);
	if (is_blank) {
		head->key_type = sync->recipe ? sync->recipe->key_type : sync->key_type;
		head->group_type = sync->recipe ? sync->recipe->group_type : sync->group_type;
	}
	if (!is_blank && sync->recipe && !agrees(records, sync->recipe))
		return gf_fail(-EDOM, "%s: the recipe differs from that of the keyspace", store);
	if (is_blank || (size && (size != head->recipe.length ||
				  memcmp(note, grafite_bytes_data(head->recipe), size) != 0))) {
		const void *kept = gf_records_keep(records, note, size);

		if (!kept)
			return gf_fail_memory();
		head->recipe = grafite_bytes_of(kept, size);
		records->is_changed = true;
	}
	return 0;
}

/* What was taken on the owner's word is to be compared with its checksum. */
static void doubt_all(struct gf_edit *edit)
{
	/* The module's copy has taken that word too. */
	edit->base_tag = 0;
	gf_for_each_member(member, &edit->records) {
		member->flags &= ~GF_MATCHES;
		member->is_changed = true;
	}
}

static int get_ready_to_sync(struct gf_edit *edit, const struct grafite_sync *sync)
{
	struct gf_records *records = &edit->records;
	const bool is_immutable = sync->flags & GRAFITE_SYNC_IMMUTABLE;
	bool is_blank, is_new_pattern;
	int err = 0;

	/* A pattern says all that the lost records could have said. */
	if (sync->match && records->state == GF_RECORDS_DAMAGED && !records->head.nr_added)
		err = gf_edit_start_afresh(edit);
	else if (!sync->match || records->state == GF_RECORDS_DAMAGED)
		err = gf_records_check(records);
	if (err)
		return err;
	is_blank = sync->match && gf_is_blank(records);
	is_new_pattern = sync->match && *records->head.match &&
			 strcmp(sync->match, records->head.match) != 0;
	/* Learn the old pattern's files, and any change from before the owner's word. */
	if (is_new_pattern ||
	    (is_immutable && !records->head.is_immutable && records->members.count)) {
		err = gf_survey(records, gf_peek(records->folder.directory, edit->base_tag));
		if (err)
			return err;
	}
	if ((sync->match || is_immutable) && is_immutable != records->head.is_immutable) {
		records->head.is_immutable = is_immutable;
		records->is_changed = true;
		if (!is_immutable)
			doubt_all(edit);
	}
	return (sync->match ? take_pattern(records, sync->match) : 0) ?:
		       take_recipe(records, sync, is_blank);
}

/* Only a repair is the user's word that both files are runs. */
static int check_doubts(const struct gf_records *records)
{
	gf_for_each_member(member, records)
		if (member->is_doubtful)
			return gf_check_member(records->folder.directory, member);
	return 0;
}

/* A mistyped pattern would make every range "empty". */
static int check_pattern(const struct gf_records *records)
{
	gf_for_each_member(member, records)
		if (gf_matches(records->head.match, member->name))
			return 0;
	return gf_fail(
		-EINVAL,
		"%s: no file matches '%s': correct the pattern or, if the files are yet to come, give --allow-empty",
		records->folder.directory->store.name, records->head.match);
}

int grafite_store_sync(struct grafite_store *store, const struct grafite_sync *given)
{
	struct grafite_sync sync;
	struct gf_edit edit;
	bool is_new;
	int err;

	if (gf_struct_in(&sync, sizeof(sync), given) || !sync.index || (sync.flags & ~SYNC_FLAGS) ||
	    sync.key_type > GRAFITE_KEY_IP || sync.group_type > GRAFITE_GROUP_NAME)
		return gf_fail(-EINVAL, "%s: a sync needs an indexer, and known flags and types",
			       store->name);
	if (!store->is_directory)
		return gf_fail(-ENOTDIR, "%s: is a device, and only a directory has files to sync",
			       store->name);
	err = gf_store_check_writable(store);
	if (err)
		return err;
	err = gf_edit_begin(&edit, gf_directory_of(store), true);
	is_new = !err && sync.match && strcmp(sync.match, edit.records.head.match) != 0;
	err = err ?: get_ready_to_sync(&edit, &sync) ?: survey(&edit);
	if (!err)
		err = check_doubts(&edit.records);
	if (!err && is_new && !(sync.flags & GRAFITE_SYNC_ALLOW_EMPTY))
		err = check_pattern(&edit.records);
	if (!err)
		err = index_stale(&edit, (struct indexer){ sync.index, sync.context });
	return finish(&edit, err);
}

/* A file of the pattern may be rotated, or grow: its filter then tells of its start. */
static enum grafite_checksum verify_member(const struct gf_records *records,
					   struct gf_member *member)
{
	const struct gf_directory *directory = records->folder.directory;
	const struct gf_shelved *filter = &member->filter;
	bool matches = false;
	uint32_t crc;
	int fd;

	if ((!filter->has_data_crc && !member->is_missing) ||
	    (!(member->flags & GF_ADDED) && !records->head.is_immutable &&
	     member->seen.size < filter->data_length))
		return GRAFITE_CHECKSUM_NONE;
	fd = gf_open_member(directory, member->name);
	if (fd >= 0) {
		matches =
			(!(member->flags & GF_ADDED) || member->seen.size == filter->data_length) &&
			!gf_file_checksum(fd, filter->data_length, &crc) && crc == filter->data_crc;
		close(fd);
	}
	if (matches)
		return GRAFITE_CHECKSUM_OK;
	if (member->flags & GF_MATCHES) {
		member->flags ^= GF_MATCHES | GF_DIFFERS;
		member->is_changed = true;
	}
	return GRAFITE_CHECKSUM_DIFFERS;
}

int gf_directory_verify(struct grafite_store *store, grafite_verified *report, void *context)
{
	const bool may_write = store->flags & GRAFITE_STORE_WRITE;
	struct gf_directory *directory = gf_directory_of(store);
	struct gf_edit edit = {};
	struct gf_records *records = &edit.records;
	int err;

	if (may_write)
		err = gf_edit_begin(&edit, directory, true);
	else
		err = gf_folder_open(&records->folder, directory) ?: gf_records_read(records);
	err = err ?: gf_records_check(records);
	if (!err && !gf_folder_is_ours(&records->folder))
		err = gf_fail(-EACCES,
			      "%s: no permission: only the owner of its " GF_FOLDER
			      " has the checksums",
			      store->name);
	if (!err)
		err = survey(&edit);
	if (!err)
		err = check_doubts(records);
	gf_for_each_member(member, records) {
		if (!err) {
			const enum grafite_checksum checksum = verify_member(records, member);
			const struct grafite_extent run = gf_report_member(records, member);

			report(context, &run, checksum);
		}
	}
	if (may_write)
		return finish(&edit, err);
	gf_records_free(records);
	return err;
}

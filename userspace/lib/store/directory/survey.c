// SPDX-License-Identifier: MIT
#include "survey.h"

#include <inttypes.h>
#include <unistd.h>

#include "packing.h"
#include "scan.h"

#define VERDICT (GF_MATCHES | GF_DIFFERS)

/**
 * struct survey - a survey under way
 * @records: what it brings up to date
 * @scan: the files
 * @files: for each of the first @count members, its file or NULL
 * @count: how many members there were
 * @has_module: the module has said which members it watches
 */
struct survey {
	struct gf_records *records;
	struct gf_scan scan;
	struct gf_found **files;
	size_t count;
	bool has_module;
};

static struct gf_member *member_at(const struct survey *survey, size_t index)
{
	return (struct gf_member *)survey->records->members.items + index;
}

/* A file is a member only once, however many names it has. */
static void take(struct survey *survey, struct gf_found *file)
{
	struct gf_found **other = gf_scan_find_inode(&survey->scan, file->now.inode);

	file->is_taken = true;
	for (; *other && (*other)->now.inode == file->now.inode; other++)
		(*other)->is_claimed |= (*other)->device == file->device;
}

static bool may_be(const struct gf_member *member, const struct gf_found *file)
{
	if (!file || file->is_taken)
		return false;
	return (member->flags & GF_ADDED) || (file->matches && !file->is_claimed);
}

static struct gf_found *find_in_place(const struct gf_scan *scan, const struct gf_member *member)
{
	struct gf_found *file = gf_scan_find(scan, member->name);

	return may_be(member, file) && gf_is_same_file(&member->seen, &file->now) ? file : NULL;
}

/* With no time of birth, only the size tells the file from a new one that has its number. */
static struct gf_found *find_renamed(const struct gf_scan *scan, const struct gf_member *member)
{
	const struct gf_identity *seen = &member->seen;
	struct gf_found **file = gf_scan_find_inode(scan, seen->inode);

	for (; *file && (*file)->now.inode == seen->inode; file++) {
		const struct gf_identity *now = &(*file)->now;

		if (may_be(member, *file) && !(*file)->is_claimed && gf_is_same_file(seen, now) &&
		    ((seen->born && now->born) || seen->size == now->size))
			return *file;
	}
	return NULL;
}

static struct gf_found *find_replaced(const struct gf_scan *scan, const struct gf_member *member)
{
	struct gf_found *file = gf_scan_find(scan, member->name);

	return may_be(member, file) ? file : NULL;
}

/* Gives whether an added member is still without a file. */
static bool pair(struct survey *survey, struct gf_found *(*find)(const struct gf_scan *scan,
								 const struct gf_member *member))
{
	bool lacks_added = false;

	/* The added ones go first, since a file that one of them has needs no pattern. */
	for (size_t step = 0; step < 2 * survey->count; step++) {
		const size_t i = step % survey->count;

		if (survey->files[i] || (step == i) != !!(member_at(survey, i)->flags & GF_ADDED))
			continue;
		survey->files[i] = find(&survey->scan, member_at(survey, i));
		if (survey->files[i])
			take(survey, survey->files[i]);
		else if (member_at(survey, i)->flags & GF_ADDED)
			lacks_added = true;
	}
	return lacks_added;
}

static int find_files(struct survey *survey)
{
	int err = gf_scan(&survey->scan, survey->records, false);

	if (!err && pair(survey, find_in_place)) {
		memset(survey->files, 0, survey->count * sizeof(struct gf_found *));
		err = gf_scan(&survey->scan, survey->records, true);
		if (!err)
			pair(survey, find_in_place);
	}
	if (err)
		return err;
	pair(survey, find_renamed);
	pair(survey, find_replaced);
	return 0;
}

/* The module keeps a fresh extent's inode number from any other file. */
static void ask_module(struct survey *survey, struct gf_hold hold)
{
	const struct gf_directory *directory = survey->records->folder.directory;
	struct grafite_listing *listing;

	/* From here on a change shows in the ctime, and until the listing the module sees it. */
	for (size_t i = 0; i < survey->count; i++)
		if (survey->files[i])
			gf_settle(&survey->files[i]->now);
	if (gf_held_list(directory, hold, &listing))
		return;
	survey->has_module = true;
	for (size_t i = 0; i < listing->nr_extents; i++) {
		struct gf_member *member = gf_records_find(survey->records, listing->extents[i].id);
		const struct gf_found *file;

		if (!member || listing->extents[i].flags)
			continue;
		file = survey->files[member - member_at(survey, 0)];
		member->is_watched = file && file->device == directory->device &&
				     gf_is_same_file(&member->seen, &file->now);
	}
	grafite_listing_free(listing);
}

/* GF_MATCHES, GF_DIFFERS, or neither if there is no telling yet. */
static uint8_t compare(const struct gf_directory *directory, const struct gf_member *member)
{
	const struct gf_shelved *filter = &member->filter;
	uint8_t verdict = 0;
	uint32_t crc;
	int fd;

	if (!filter->has_data_crc || filter->data_length != member->seen.size)
		return 0;
	fd = gf_open_member(directory, member->name);
	if (fd < 0)
		return 0;
	if (!gf_quiesce(directory, fd, &member->seen) &&
	    !gf_file_checksum(fd, filter->data_length, &crc) &&
	    gf_is_still(directory, fd, "", &member->seen))
		verdict = crc == filter->data_crc ? GF_MATCHES : GF_DIFFERS;
	close(fd);
	return verdict;
}

static void examine(const struct survey *survey, struct gf_member *member,
		    const struct gf_identity *now)
{
	const struct gf_records *records = survey->records;
	const struct gf_identity then = member->seen;
	const uint8_t before = member->flags & VERDICT;
	/*
	 * The module may know of what leaves the ctime alone, such as a direct read into the file.
	 */
	const bool is_suspect = survey->has_module && !member->is_watched &&
				!records->head.is_immutable;
	uint8_t verdict;

	member->seen = *now;
	if (before && !(is_suspect && before == GF_MATCHES) &&
	    gf_is_unchanged(&then, now, records->head.is_immutable))
		return;
	verdict = member->is_watched ? GF_MATCHES : compare(records->folder.directory, member);
	member->flags = (member->flags & ~VERDICT) | verdict;
	/* That a file keeps growing is not worth a commit each time. */
	if (verdict != before || (is_suspect && verdict == GF_MATCHES) ||
	    !gf_is_same_file(&then, now) || (verdict && memcmp(&then, now, sizeof(then)) != 0))
		member->is_changed = true;
}

static int join(struct survey *survey, struct gf_found *file, bool is_doubtful)
{
	struct gf_member *member;
	const int err = gf_records_add(survey->records, file->name, NULL, &member);

	if (err)
		return err;
	take(survey, file);
	member->seen = file->now;
	member->flags = file->matches ? 0 : GF_ADDED;
	member->is_doubtful = is_doubtful;
	return 0;
}

/*
 * Appends to @usurpers the file that has taken the name of an added one which was renamed. That may
 * be a rotation or an editor's backup, unless the pattern makes runs of both.
 */
static int follow(struct survey *survey, struct gf_member *member, const struct gf_found *file,
		  struct array *usurpers)
{
	struct gf_found *usurper;

	if (!file && !(member->flags & GF_ADDED)) {
		member->flags |= GF_REMOVED;
		return 0;
	}
	if (!file) {
		member->is_missing = true;
		member->is_changed |= !!(member->flags & VERDICT);
		member->flags &= ~VERDICT;
		return 0;
	}
	if (strcmp(member->name, file->name) != 0) {
		usurper = member->flags & GF_ADDED ? gf_scan_find(&survey->scan, member->name) :
						     NULL;
		if (usurper && usurper->matches && file->matches)
			usurper = NULL;
		member->name = gf_records_keep(survey->records, file->name, strlen(file->name));
		member->is_changed = true;
		if (!member->name ||
		    (usurper && !array_append(usurpers, &usurper, sizeof(struct gf_found *))))
			return gf_fail_memory();
	}
	examine(survey, member, &file->now);
	return 0;
}

static int update_members(struct survey *survey)
{
	struct gf_found *files = survey->scan.files.items;
	struct array usurpers = {};
	int err = 0;

	for (size_t i = 0; i < survey->count && !err; i++)
		err = follow(survey, member_at(survey, i), survey->files[i], &usurpers);
	if (!err)
		err = gf_records_prune(survey->records);
	for (size_t i = 0; i < usurpers.count && !err; i++) {
		struct gf_found *file = ((struct gf_found **)usurpers.items)[i];

		if (!file->is_claimed)
			err = join(survey, file, true);
	}
	for (size_t i = 0; i < survey->scan.files.count && !err; i++)
		if (files[i].matches && !files[i].is_claimed)
			err = join(survey, &files[i], false);
	free(usurpers.items);
	return err;
}

/* Without stamps, each view makes a survey of its own. */
static int take_stamps(struct gf_records *records, struct gf_scan *scan, bool has_copies)
{
	const struct gf_directory *directory = records->folder.directory;
	const struct gf_stamp *stamps = scan->stamps.items;
	const size_t count = scan->is_unstamped || has_copies ? 0 : scan->stamps.count;
	struct array *kept = &records->head.stamps;

	/* They are worth a commit where they spare a later view its survey. */
	if ((directory->store.device || records->head.is_immutable) && count &&
	    !gf_stamps_hold(directory, kept))
		records->is_changed = true;
	kept->count = 0;
	for (size_t i = 0; i < count; i++) {
		struct gf_stamp stamp = stamps[i];

		stamp.name = gf_records_keep(records, stamp.name, strlen(stamp.name));
		if (!stamp.name || !array_append(kept, &stamp, sizeof(stamp)))
			return gf_fail_memory();
	}
	return 0;
}

int gf_survey(struct gf_records *records, struct gf_hold hold)
{
	struct survey survey = { .records = records };
	int err = gf_records_prune(records);

	if (err)
		return err;
	survey.count = records->members.count;
	survey.files = calloc(survey.count + 1, sizeof(struct gf_found *));
	err = survey.files ? find_files(&survey) : gf_fail_memory();
	if (!err && hold.version)
		ask_module(&survey, hold);
	if (!err)
		err = update_members(&survey);
	if (!err)
		err = take_stamps(records, &survey.scan, gf_mark_copies(records, &survey.scan));
	gf_scan_free(&survey.scan);
	free(survey.files);
	return err;
}

int gf_check_member(const struct gf_directory *directory, const struct gf_member *member)
{
	if (member->is_missing)
		return gf_fail(
			-EIDRM,
			"%s: '%s' is gone: put it back or, if its rows are to go too, drop extent %" PRIu64
			"%s",
			directory->store.name, member->name, member->id,
			gf_keyspace_option(&directory->store).text);
	if (member->is_doubtful)
		return gf_fail(
			-EIDRM,
			"%s: '%s' was renamed, and another file has taken its name: run 'grafitectl repair --all%s' to search both, and then drop one if its rows are not wanted",
			directory->store.name, member->name,
			gf_keyspace_option(&directory->store).text);
	return 0;
}

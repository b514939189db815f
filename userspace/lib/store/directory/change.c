// SPDX-License-Identifier: MIT
#include "change.h"

#include <fcntl.h>
#include <inttypes.h>
#include <sys/sendfile.h>
#include <unistd.h>

#include "admit.h"
#include "format.h"
#include "mirror.h"
#include "renames.h"
#include "scan.h"
#include "survey.h"

struct change {
	struct grafite_change change;
	struct gf_edit edit;
	bool is_surveyed;
};

static struct change *change_of(struct grafite_change *change)
{
	return (struct change *)change;
}

int gf_directory_begin_change(struct grafite_store *store, uint32_t flags,
			      struct grafite_change **out)
{
	struct change *change;
	int err;

	if (flags & GRAFITE_COMMIT_REPLACE)
		return gf_fail(-EISDIR, "%s: is a directory, which needs no manifest", store->name);
	change = calloc(1, sizeof(*change));
	if (!change)
		return gf_fail_memory();
	err = gf_edit_begin(&change->edit, gf_directory_of(store), true);
	if (!err && change->edit.records.state == GF_RECORDS_DAMAGED &&
	    !(flags & GRAFITE_COMMIT_REMOVE))
		err = gf_records_check(&change->edit.records);
	if (err)
		gf_directory_end_change(&change->change);
	else
		*out = &change->change;
	return err;
}

void gf_directory_end_change(struct grafite_change *change)
{
	gf_edit_end(&change_of(change)->edit);
	gf_records_free(&change_of(change)->edit.records);
	free(change);
}

static int drop_member(struct gf_edit *edit, struct gf_member *member)
{
	const char *number = strrchr(member->name, '-');

	member->flags |= GF_REMOVED;
	if (!(member->flags & GF_PLACED) || !number)
		return 0;
	return gf_edit_intend(edit, strtoull(number + 1, NULL, 10));
}

/* A rotation is the usual way to free a name, and is followed without a survey of all files. */
static bool follow_rename(struct gf_records *records, struct gf_member *member)
{
	char name[PATH_MAX];
	const char *kept;

	if (!(member->flags & GF_ADDED) ||
	    !gf_find_new_name(records->folder.directory, member, name) ||
	    !gf_is_member_name(name) || gf_records_have_name(records, name))
		return false;
	kept = gf_records_keep(records, name, strlen(name));
	if (!kept)
		return false;
	member->name = kept;
	member->is_changed = true;
	return true;
}

int gf_directory_drop(struct grafite_change *change, uint64_t id)
{
	struct gf_edit *edit = &change_of(change)->edit;
	struct gf_member *member = gf_records_find(&edit->records, id);
	const struct gf_directory *directory = gf_directory_of(change->store);
	struct gf_identity now;

	if (!member || (member->flags & GF_REMOVED))
		return gf_records_check(&edit->records) ?: gf_fail_no_run(change->store, id);
	if (*edit->records.head.match && !(member->flags & GF_PLACED) &&
	    !(gf_identify(directory, directory->fd, member->name, &now) &&
	      gf_is_same_file(&member->seen, &now)))
		follow_rename(&edit->records, member);
	if (!(member->flags & GF_ADDED) ||
	    (!(member->flags & GF_PLACED) && gf_matches(edit->records.head.match, member->name) &&
	     !faccessat(directory->fd, member->name, F_OK, 0)))
		return gf_fail(
			-EINVAL,
			"%s: '%s' is a run for as long as it matches '%s': if its rows are to go, move the file away",
			change->store->name, member->name, edit->records.head.match);
	return drop_member(edit, member);
}

/* A member that is this file, or else one that has its name. */
static struct gf_member *find_rival(const struct gf_records *records, const char *name,
				    const struct gf_identity *file)
{
	struct gf_member *rival = NULL;

	gf_for_each_member(member, records) {
		if (member->flags & GF_REMOVED)
			continue;
		if (!member->is_missing && gf_is_same_file(&member->seen, file))
			return member;
		if (!strcmp(member->name, name))
			rival = member;
	}
	return rival;
}

static int make_way(struct change *change, const char *name, const struct gf_identity *file)
{
	struct gf_records *records = &change->edit.records;
	struct gf_member *rival = find_rival(records, name, file);

	if (rival && !gf_is_same_file(&rival->seen, file) && follow_rename(records, rival))
		return 0;
	/* That member's own file may have been moved further, or deleted. */
	if (rival && !change->is_surveyed &&
	    !(gf_is_same_file(&rival->seen, file) && !strcmp(rival->name, name))) {
		const int err = gf_survey(records, (struct gf_hold){});

		if (err)
			return err;
		change->is_surveyed = true;
		rival = find_rival(records, name, file);
	}
	if (rival && (rival->flags & GF_ADDED) && !rival->is_doubtful)
		return gf_fail(
			-EALREADY,
			"%s: '%s' is extent %" PRIu64
			" already: if it has changed, 'grafitectl repair%s' builds its filter again",
			change->change.store->name, rival->name, rival->id,
			gf_keyspace_option(change->change.store).text);
	if (rival)
		rival->flags |= GF_REMOVED;
	return gf_records_prune(records);
}

static int check_bytes(const struct gf_directory *directory, const struct gf_member *member, int fd,
		       const struct gf_put *put)
{
	uint32_t crc;
	const int err = gf_file_checksum(fd, member->seen.size, &crc);

	if (err)
		return gf_fail(err, "%s/%s: %s", directory->store.name, member->name,
			       strerror(-err));
	if (crc != put->info.data_crc || member->seen.size != put->info.data_length)
		return gf_fail(
			-EILSEQ,
			"%s: '%s' has changed since its filter was built: add it once it is whole",
			directory->store.name, member->name);
	return 0;
}

/* For a file that can have no filter, and so is searched whole. */
static int attach_recipe(struct gf_records *records, struct gf_member *member,
			 const struct gf_put *put)
{
	const struct gf_directory *directory = records->folder.directory;
	int err = 0;

	/* What the store has written must be the right bytes all the same. */
	if (put->source != GF_PUT_FILE) {
		const int fd = gf_open_member(directory, member->name);

		if (fd < 0)
			return gf_fail_path(directory, member->name);
		err = check_bytes(directory, member, fd, put);
		close(fd);
	}
	if (!err)
		err = gf_check_recipe(&directory->store, records->head.recipe, put->filter,
				      member->name);
	return err ?: gf_records_take_recipe(records, member, put->filter);
}

static int attach_filter(struct gf_edit *edit, struct gf_member *member, const struct gf_put *put)
{
	const int fd = gf_admit_open(&edit->records, member);
	int err;

	if (fd == -ENOLCK)
		return attach_recipe(&edit->records, member, put);
	if (fd < 0)
		return fd;
	err = check_bytes(edit->records.folder.directory, member, fd, put);
	if (!err)
		err = gf_admit_filter(edit, member, fd, put->filter);
	close(fd);
	return err;
}

static int put_member(struct change *change, const char *name, struct gf_put *put, uint8_t flags)
{
	const struct gf_directory *directory = gf_directory_of(change->change.store);
	struct gf_records *records = &change->edit.records;
	const uint64_t *id = put->flags & GRAFITE_PUT_ID ? &put->place.id : NULL;
	struct gf_identity file;
	struct gf_member *member;
	int err;

	if (!gf_identify(directory, directory->fd, name, &file))
		return gf_fail_path(directory, name);
	err = make_way(change, name, &file);
	if (err)
		return err;
	if (gf_is_blank(records)) {
		records->head.key_type = put->info.key_type;
		records->head.group_type = put->info.group_type;
		records->head.recipe = (struct grafite_bytes){};
	}
	if (put->info.key_type != records->head.key_type ||
	    put->info.group_type != records->head.group_type)
		return gf_fail(-EDOM,
			       "%s: '%s' differs from the keyspace in --type or --group-type",
			       directory->store.name, name);
	err = gf_records_add(records, name, id, &member);
	if (err)
		return err;
	member->flags = flags;
	member->seen = file;
	put->place = (struct grafite_place){ .id = member->id, .length = file.size };
	/* The file may be in a folder that has no stamp. */
	records->head.stamps.count = 0;
	return attach_filter(&change->edit, member, put);
}

static int put_file(struct change *change, struct gf_put *put)
{
	const struct gf_directory *directory = gf_directory_of(change->change.store);
	const int fd = open(put->path, O_PATH | O_CLOEXEC);
	char name[PATH_MAX];
	struct stat file;
	int err;

	if (fd < 0)
		return gf_fail_errno(put->path);
	err = !fstat(fd, &file) && S_ISREG(file.st_mode) ? gf_name_of(directory, fd, name) :
							   -EINVAL;
	close(fd);
	if (err || !strncmp(name, GF_FOLDER "/", sizeof(GF_FOLDER)))
		return gf_fail(-EINVAL, "%s: is no regular file in %s: put one there first",
			       put->path, directory->store.name);
	return put_member(change, name, put, GF_ADDED);
}

static int write_bytes(int fd, const struct gf_put *put)
{
	off_t from = (off_t)put->start;

	if (put->source == GF_PUT_MEMORY)
		return gf_write_all(fd, put->data, put->info.data_length, 0);
	for (uint64_t left = put->info.data_length; left;) {
		const ssize_t sent = sendfile(fd, put->fd, &from, left);

		if (sent <= 0)
			return sent ? -errno : -EILSEQ;
		left -= sent;
	}
	return 0;
}

static int put_bytes(struct change *change, struct gf_put *put)
{
	const struct gf_directory *directory = gf_directory_of(change->change.store);
	struct gf_file_name name;
	uint64_t number;
	int fd, err;

	if (getentropy(&number, sizeof(number)))
		return gf_fail_errno(directory->store.name);
	name = gf_placed_name(directory->store.keyspace, number);
	err = gf_edit_intend(&change->edit, number);
	if (err)
		return err;
	fd = openat(directory->fd, name.text, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
	if (fd < 0)
		return gf_fail_path(directory, name.text);
	err = write_bytes(fd, put);
	if (!err && (fsync(fd) || fsync(directory->fd)))
		err = -errno;
	close(fd);
	errno = -err;
	return err ? gf_fail_path(directory, name.text) :
		     put_member(change, name.text, put, GF_ADDED | GF_PLACED);
}

int gf_directory_put(struct grafite_change *change, struct gf_put *put)
{
	if (put->flags & GRAFITE_PUT_AT)
		return gf_fail(-EISDIR,
			       "%s: is a directory, whose runs are files and have no offset",
			       change->store->name);
	if (put->source == GF_PUT_FILE)
		return put_file(change_of(change), put);
	return put_bytes(change_of(change), put);
}

static int remove_keyspace(struct gf_edit *edit)
{
	int err = 0;

	if (edit->records.state == GF_RECORDS_NONE)
		return gf_records_check(&edit->records);
	gf_for_each_member(member, &edit->records)
		err = err ?: drop_member(edit, member);
	err = err ?: gf_edit_prepare_removal(edit) ?: gf_edit_publish(edit);
	if (!err)
		gf_mirror_update(&edit->records, 0);
	return err;
}

int gf_directory_commit(struct grafite_change *public)
{
	struct gf_edit *edit = &change_of(public)->edit;
	const struct gf_hold loaded = gf_peek(gf_directory_of(public->store), edit->base_tag);
	const bool was_unloaded = edit->base_tag && public->store->device && !loaded.version;
	struct grafite_view *view;
	int err;

	if (public->flags & GRAFITE_COMMIT_REMOVE)
		err = remove_keyspace(edit);
	else
		err = gf_records_prune(&edit->records) ?: gf_mirror_commit(edit);
	gf_edit_end(edit);
	/* The module got the other members as stale if they were unchecked. A view checks them. */
	if (!err && was_unloaded && !grafite_view_begin(public->store, &view))
		grafite_view_end(view);
	return err;
}

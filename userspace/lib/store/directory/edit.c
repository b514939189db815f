// SPDX-License-Identifier: MIT
#include "edit.h"

#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "format.h"

/* The logs are written anew once they are twice what they need to be, and this much more. */
#define SPARE_ENTRIES 64
#define SPARE_BYTES (256UL << 10)

static struct gf_folder_file file_of(const struct gf_edit *edit, enum gf_file_kind kind)
{
	const struct gf_records *records = &edit->records;

	return (struct gf_folder_file){ kind, records->folder.directory->store.keyspace,
					records->head.epoch };
}

static int fail_on(const struct gf_edit *edit, enum gf_file_kind kind, int err)
{
	return gf_folder_fail(&edit->records.folder, file_of(edit, kind), err);
}

static int sync_folder(const struct gf_folder *folder)
{
	return fsync(folder->fd) ? gf_fail_path(folder->directory, GF_FOLDER) : 0;
}

static bool is_left_over(const struct gf_records *records, struct gf_folder_file file)
{
	if (file.keyspace != records->folder.directory->store.keyspace)
		return false;
	if (file.kind < GF_FILE_DRAFT)
		return !records->head.version || file.number != records->head.epoch;
	if (file.kind == GF_FILE_OLD)
		return records->state != GF_RECORDS_OLD;
	return file.kind != GF_FILE_HEAD;
}

static int remove_left_over(const struct gf_records *records, struct gf_folder_file file)
{
	const struct gf_file_name placed = gf_placed_name(file.keyspace, file.number);
	const int top = records->folder.directory->fd;

	if (file.kind == GF_FILE_INTENT && !gf_records_have_name(records, placed.text) &&
	    (unlinkat(top, placed.text, 0) ? errno != ENOENT : fsync(top)))
		return -errno;
	return gf_folder_remove(&records->folder, file);
}

/* Removes what the stored head has no use for. Whatever cannot go now goes next time. */
static int sweep(const struct gf_edit *edit)
{
	const struct gf_records *records = &edit->records;
	const struct gf_folder_file *file;
	struct array files = {};
	size_t nr_removed = 0;
	int err;

	if (records->state == GF_RECORDS_DAMAGED)
		return 0;
	err = gf_folder_list(&records->folder, &files);
	file = files.items;
	for (size_t i = 0; i < files.count && !err; i++) {
		if (!is_left_over(records, file[i]))
			continue;
		/* Whoever wrote the head may have been killed before it was durable. */
		if (!nr_removed++)
			err = sync_folder(&records->folder);
		if (!err)
			err = remove_left_over(records, file[i]);
	}
	free(files.items);
	if (err || records->state != GF_RECORDS_NONE)
		return err;
	if (nr_removed)
		err = sync_folder(&records->folder);
	return err ?: gf_folder_remove(&records->folder, file_of(edit, GF_FILE_HEAD));
}

static int write_draft(struct gf_edit *edit, const struct gf_head *head)
{
	const struct gf_folder_file draft = file_of(edit, GF_FILE_DRAFT);
	struct array bytes = {};
	int fd, err;

	edit->has_traces = true;
	fd = gf_folder_open_file(&edit->records.folder, draft, O_WRONLY | O_CREAT);
	if (fd < 0)
		return fail_on(edit, draft.kind, fd);
	err = gf_encode_head(head, draft.keyspace, &bytes) ? 0 : -ENOMEM;
	if (!err)
		err = gf_write_all(fd, bytes.items, bytes.count, 0);
	if (!err && fdatasync(fd))
		err = -errno;
	free(bytes.items);
	close(fd);
	return err ? fail_on(edit, draft.kind, err) : 0;
}

static int rename_draft(const struct gf_edit *edit)
{
	const struct gf_folder *folder = &edit->records.folder;

	if (renameat(folder->fd, gf_folder_name(file_of(edit, GF_FILE_DRAFT)).text, folder->fd,
		     gf_folder_name(file_of(edit, GF_FILE_HEAD)).text))
		return fail_on(edit, GF_FILE_HEAD, -errno);
	return sync_folder(folder);
}

static int draw(const struct gf_edit *edit, uint64_t *number)
{
	if (getentropy(number, sizeof(*number)))
		return gf_fail_errno(edit->records.folder.directory->store.name);
	*number |= 1;
	return 0;
}

static int append(struct gf_edit *edit, enum gf_log log, const void *bytes, size_t size)
{
	struct gf_head *head = &edit->records.head;
	const int err = gf_write_all(edit->logs[log], bytes, size, head->log_size[log]);

	if (err)
		return fail_on(edit, (enum gf_file_kind)log, err);
	head->log_size[log] += size;
	if (log < GF_LOG_FILTERS && size)
		head->log_crc[log] = gf_crc32(head->log_crc[log], bytes, size);
	return 0;
}

static int shelve(struct gf_edit *edit, struct gf_shelved *filter, const void *image)
{
	struct gf_head *head = &edit->records.head;

	filter->offset = head->log_size[GF_LOG_FILTERS];
	filter->slot = head->nr_images++;
	return append(edit, GF_LOG_FILTERS, image, filter->size);
}

static void renew_shelf(struct gf_records *records)
{
	struct gf_shelf *old = records->shelf;

	records->shelf = gf_shelf_get(&records->folder, &records->head);
	gf_shelf_put(old);
}

static bool is_wasteful(const struct gf_records *records)
{
	uint64_t needed = 0;

	gf_for_each_member(member, records)
		needed += member->filter.size;
	return records->head.nr_entries > 2 * records->members.count + SPARE_ENTRIES ||
	       records->head.log_size[GF_LOG_FILTERS] > 2 * needed + SPARE_BYTES;
}

static int begin_epoch(struct gf_edit *edit)
{
	const struct gf_head none = { .match = "" };
	struct gf_head *head = &edit->records.head;
	int err = 0;

	if (!head->version)
		err = write_draft(edit, &none) ?: rename_draft(edit);
	head->nr_entries = 0;
	head->nr_images = 0;
	for (enum gf_log log = 0; log < GF_LOG_FILTERS; log++) {
		head->log_size[log] = GF_LOG_START;
		head->log_crc[log] = 0;
	}
	head->log_size[GF_LOG_FILTERS] = 0;
	return err ?: draw(edit, &head->epoch);
}

static int carry_filters_over(struct gf_edit *edit)
{
	struct gf_records *records = &edit->records;
	int err = 0;

	gf_for_each_member(member, records) {
		const void *image = gf_shelf_image(records->shelf, &member->filter);

		if (!image)
			member->filter = (struct gf_shelved){};
		else if (!err)
			err = shelve(edit, &member->filter, image);
	}
	renew_shelf(records);
	return err;
}

static int open_logs(struct gf_edit *edit)
{
	int err = 0;

	if (edit->has_logs)
		return 0;
	edit->has_logs = true;
	edit->has_traces = true;
	edit->is_anew = !edit->records.can_append || is_wasteful(&edit->records);
	if (edit->is_anew)
		err = begin_epoch(edit);
	for (enum gf_log log = 0; log < GF_NR_LOGS; log++) {
		const struct gf_folder_file file = file_of(edit, (enum gf_file_kind)log);
		const off_t size = (off_t)edit->records.head.log_size[log];
		const int flags = O_WRONLY | (edit->is_anew ? O_CREAT : 0);

		edit->logs[log] = err ? -1 :
					gf_folder_open_file(&edit->records.folder, file, flags);
		if (!err && edit->logs[log] < 0)
			err = fail_on(edit, file.kind, edit->logs[log]);
		/* A commit that failed may have left bytes behind the end. */
		if (!err && ftruncate(edit->logs[log], size))
			err = fail_on(edit, file.kind, -errno);
	}
	return !err && edit->is_anew ? carry_filters_over(edit) : err;
}

static void close_logs(struct gf_edit *edit)
{
	for (enum gf_log log = 0; edit->has_logs && log < GF_NR_LOGS; log++)
		if (edit->logs[log] >= 0)
			close(edit->logs[log]);
	edit->has_logs = false;
}

int gf_edit_set_filter(struct gf_edit *edit, struct gf_member *member,
		       const struct grafite_filter *filter)
{
	struct grafite_filter_info info = { .size = sizeof(info) };
	const int err = open_logs(edit);
	const void *image;
	size_t size;

	member->filter = (struct gf_shelved){};
	member->flags &= ~(GF_MATCHES | GF_DIFFERS);
	member->version = edit->records.head.version + 1;
	member->is_changed = true;
	if (err || !filter)
		return err;

	image = grafite_filter_image(filter, &size);
	if (size > GRAFITE_MAX_IMAGE_SIZE)
		return gf_fail(-E2BIG, "%s: a filter has less than 2 GiB: split the file",
			       member->name);
	grafite_filter_describe(filter, &info);
	member->flags |= GF_MATCHES;
	member->filter = (struct gf_shelved){
		.size = size,
		.fingerprint = gf_fingerprint(image, size),
		.data_crc = info.data_crc,
		.has_data_crc = info.has_data_crc,
		.has_keys = info.nr_keys || info.mode == GRAFITE_MODE_NONE,
		.data_length = info.data_length,
		.bounds = info.bounds,
	};
	return gf_records_take_recipe(&edit->records, member, filter) ?:
		       shelve(edit, &member->filter, image);
}

int gf_edit_intend(struct gf_edit *edit, uint64_t number)
{
	struct gf_folder_file intent = file_of(edit, GF_FILE_INTENT);
	int fd;

	edit->has_traces = true;
	intent.number = number;
	fd = gf_folder_open_file(&edit->records.folder, intent, O_WRONLY | O_CREAT);
	if (fd < 0)
		return gf_folder_fail(&edit->records.folder, intent, fd);
	close(fd);
	return 0;
}

bool gf_edit_is_needed(const struct gf_edit *edit)
{
	gf_for_each_member(member, &edit->records)
		if (member->is_changed)
			return true;
	return edit->records.is_changed || edit->records.dropped.count || !edit->records.can_append;
}

static int append_members(struct gf_edit *edit)
{
	struct gf_records *records = &edit->records;
	const uint64_t *dropped = records->dropped.items;
	struct array entries = {}, bounds = {};
	struct gf_head *head = &records->head;
	bool fits = true;
	int err;

	for (size_t i = 0; i < records->dropped.count && !edit->is_anew; i++) {
		const struct gf_member end = { .id = dropped[i], .name = "-", .flags = GF_REMOVED };

		fits &= gf_encode_member(&end, &entries, &bounds);
		head->nr_entries++;
	}
	head->nr_added = 0;
	gf_for_each_member(member, records) {
		head->nr_added += !!(member->flags & GF_ADDED);
		if (!member->is_changed && !edit->is_anew)
			continue;
		fits &= gf_encode_member(member, &entries, &bounds);
		head->nr_entries++;
	}
	err = fits ? append(edit, GF_LOG_MEMBERS, entries.items, entries.count) : gf_fail_memory();
	if (!err)
		err = append(edit, GF_LOG_BOUNDS, bounds.items, bounds.count);
	free(entries.items);
	free(bounds.items);
	return err;
}

/* The names that a commit is about to write are no more open than they are in the directory. */
static int guard_names(const struct gf_records *records)
{
	const struct gf_stamp *stamp = records->head.stamps.items;
	int err = 0;

	for (size_t i = 0; i < records->head.stamps.count && !err; i++)
		err = gf_folder_guard(&records->folder, stamp[i].name);
	gf_for_each_member(member, records)
		if (member->is_changed && !err)
			err = gf_folder_guard(&records->folder, member->name);
	return err;
}

int gf_edit_prepare(struct gf_edit *edit)
{
	struct gf_head *head = &edit->records.head;
	int err = gf_records_prune(&edit->records) ?: guard_names(&edit->records);

	if (!err)
		err = open_logs(edit) ?: append_members(edit);
	for (enum gf_log log = 0; log < GF_NR_LOGS && !err; log++)
		if (fdatasync(edit->logs[log]))
			err = fail_on(edit, (enum gf_file_kind)log, -errno);
	if (!err && edit->is_anew)
		err = sync_folder(&edit->records.folder);
	head->version++;
	return err ?: draw(edit, &head->tag) ?: write_draft(edit, head);
}

int gf_edit_start_afresh(struct gf_edit *edit)
{
	struct gf_records *records = &edit->records;
	const struct gf_folder_file *file;
	struct array files = {};
	int err = gf_folder_list(&records->folder, &files);

	file = files.items;
	for (size_t i = 0; i < files.count && !err; i++)
		if (file[i].kind == GF_FILE_INTENT &&
		    file[i].keyspace == file_of(edit, file[i].kind).keyspace &&
		    gf_folder_remove(&records->folder, file[i]))
			err = gf_fail_path(records->folder.directory, GF_FOLDER);
	free(files.items);
	gf_records_clear(records);
	return err;
}

int gf_edit_prepare_removal(struct gf_edit *edit)
{
	struct gf_records *records = &edit->records;
	const int err = records->state == GF_RECORDS_DAMAGED ? gf_edit_start_afresh(edit) : 0;

	gf_records_clear(records);
	return err ?: draw(edit, &records->head.tag) ?: write_draft(edit, &records->head);
}

int gf_edit_publish(struct gf_edit *edit)
{
	struct gf_records *records = &edit->records;
	const uint64_t committed = htole64(records->head.log_size[GF_LOG_MEMBERS]);
	const int err = rename_draft(edit);

	if (err)
		return err;
	edit->has_traces = false;
	records->state = records->head.version ? GF_RECORDS_WHOLE : GF_RECORDS_NONE;
	if (records->head.version) {
		/* If this is lost, it only fails to expose an outdated head. */
		gf_write_all(edit->logs[GF_LOG_MEMBERS], &committed, sizeof(committed), 0);
		renew_shelf(records);
	}
	close_logs(edit);
	sweep(edit);
	return 0;
}

static int take_old_filter(struct gf_edit *edit, struct gf_member *member)
{
	struct grafite_filter *filter;
	struct gf_member again;
	void *memory;
	int err = gf_records_read_old(&edit->records, member->id, &again, &filter, &memory);

	if (!err)
		err = gf_edit_set_filter(edit, member, filter);
	/* Only its checksum can tell whether the file is still the same. */
	member->flags &= ~GF_MATCHES;
	grafite_filter_free(filter);
	free(memory);
	return err;
}

static int migrate(struct gf_edit *edit)
{
	int err = 0;

	gf_for_each_member(member, &edit->records)
		err = err ?: take_old_filter(edit, member);
	if (!err)
		err = gf_edit_prepare(edit) ?: gf_edit_publish(edit);
	return err ?: gf_records_read(&edit->records);
}

/* With a log lost, the module's copy has members that the records cannot drop. */
static uint64_t base_tag_of(const struct gf_records *records)
{
	return records->can_append ? records->head.tag : 0;
}

int gf_edit_begin(struct gf_edit *edit, struct gf_directory *directory, bool wait)
{
	struct gf_records *records = &edit->records;
	int err;

	*edit = (struct gf_edit){};
	err = gf_folder_lock(&records->folder, directory, wait) ?: gf_records_read(records);
	if (err)
		return err;
	err = sweep(edit);
	/* A first commit would bring back the old records that a removal has left. */
	if (err && records->state == GF_RECORDS_NONE)
		return fail_on(edit, GF_FILE_HEAD, err);
	err = records->state == GF_RECORDS_OLD ? migrate(edit) : 0;
	edit->base_tag = base_tag_of(records);
	return err;
}

int gf_edit_resume(struct gf_edit *edit)
{
	struct gf_records *records = &edit->records, now = {};
	int err = gf_folder_lock(&now.folder, records->folder.directory, false);

	if (!err)
		err = gf_records_read_head(&now);
	if (!err && (!now.head.version || now.head.tag != records->head.tag))
		err = -EBUSY;
	if (!err)
		swap(now.folder, records->folder);
	gf_records_free(&now);
	edit->base_tag = base_tag_of(records);
	return err;
}

void gf_edit_end(struct gf_edit *edit)
{
	close_logs(edit);
	if (edit->has_traces && !gf_records_read(&edit->records))
		sweep(edit);
	edit->has_traces = false;
	if (edit->records.folder.directory)
		gf_folder_unlock(&edit->records.folder);
}

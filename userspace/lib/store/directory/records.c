// SPDX-License-Identifier: MIT
#include "records.h"

#include <fcntl.h>
#include <inttypes.h>
#include <sys/mman.h>
#include <unistd.h>

#include "format.h"

/* A commit that writes the logs anew removes the old ones, perhaps under a reader. */
#define MAX_ATTEMPTS 100

static struct gf_folder_file file_of(const struct gf_records *records, enum gf_file_kind kind,
				     uint64_t number)
{
	return (struct gf_folder_file){ kind, records->folder.directory->store.keyspace, number };
}

/* Frees the memory if it cannot be kept. */
static bool own(struct gf_records *records, void *memory)
{
	if (memory && array_append(&records->memory, &memory, sizeof(memory)))
		return true;
	free(memory);
	return false;
}

void *gf_records_keep(struct gf_records *records, const void *bytes, size_t size)
{
	char *copy = calloc(1, size + 1);

	if (copy && size)
		memcpy(copy, bytes, size);
	return own(records, copy) ? copy : NULL;
}

static int read_file(const struct gf_folder *folder, struct gf_folder_file name, void **bytes,
		     size_t *size)
{
	const int fd = gf_folder_open_file(folder, name, O_RDONLY);
	struct stat file;
	int err = -EBADMSG;

	*bytes = NULL;
	if (fd < 0)
		return fd;
	if (!fstat(fd, &file) && file.st_size <= GRAFITE_MAX_IMAGE_SIZE) {
		*size = file.st_size;
		*bytes = malloc(*size + 1);
		err = *bytes ? 0 : -ENOMEM;
	}
	if (!err && read(fd, *bytes, *size) != file.st_size)
		err = -EIO;
	close(fd);
	return err;
}

/* As gf_decode_head(), or -ENOENT. */
static int read_head(struct gf_records *records)
{
	const struct gf_folder_file name = file_of(records, GF_FILE_HEAD, 0);
	size_t size = 0;
	void *bytes;
	int err = read_file(&records->folder, name, &bytes, &size);

	if (bytes && !own(records, bytes))
		err = -ENOMEM;
	if (!err)
		err = gf_decode_head(grafite_bytes_of(bytes, size), name.keyspace, &records->head);
	if (!err)
		return 0;
	free(records->head.stamps.items);
	records->head = (struct gf_head){ .match = "" };
	if (err == -EPROTONOSUPPORT)
		return gf_fail(err, "%s: a later release wrote its records: update dm-grafite",
			       records->folder.directory->store.name);
	return gf_folder_fail(&records->folder, name, err);
}

int gf_records_read_head(struct gf_records *records)
{
	const int err = read_head(records);

	return err == -ENOENT || err == -EBADMSG ? 0 : err;
}

/* These pass, so a log that they keep closed must not count as lost. */
static bool is_shortage(int error)
{
	return error == ENOMEM || error == EMFILE || error == ENFILE;
}

/* -EBADMSG unless the log has the bytes that the head tells of. */
static int map_log(struct gf_records *records, enum gf_log log)
{
	const struct gf_head *head = &records->head;
	const struct gf_folder_file name = file_of(records, (enum gf_file_kind)log, head->epoch);
	const int fd = gf_folder_open_file(&records->folder, name, O_RDONLY);
	const uint64_t size = head->log_size[log];
	uint8_t *bytes = MAP_FAILED;
	struct stat file;

	if (fd < 0)
		return fd == -ENOENT ? -EBADMSG : gf_folder_fail(&records->folder, name, fd);
	errno = 0;
	if (size >= GF_LOG_START && !fstat(fd, &file) && (uint64_t)file.st_size >= size)
		bytes = mmap(NULL, size, PROT_READ, MAP_SHARED | MAP_POPULATE, fd, 0);
	close(fd);
	if (bytes == MAP_FAILED)
		return is_shortage(errno) ? gf_folder_fail(&records->folder, name, -errno) :
					    -EBADMSG;
	if (gf_crc32(0, bytes + GF_LOG_START, size - GF_LOG_START) != head->log_crc[log]) {
		munmap(bytes, size);
		return -EBADMSG;
	}
	records->logs[log] = grafite_bytes_of(bytes, size);
	return 0;
}

static struct grafite_bytes entries_of(struct grafite_bytes log)
{
	if (!log.length)
		return log;
	return (struct grafite_bytes){ log.data + GF_LOG_START, log.length - GF_LOG_START };
}

/* Without them the records have no shelf, and the next commit writes both logs anew. */
static int open_filters(struct gf_records *records)
{
	const int err = map_log(records, GF_LOG_BOUNDS);

	if (err)
		return is_shortage(-err) ? err : 0;
	errno = 0;
	records->shelf = gf_shelf_get(&records->folder, &records->head);
	if (records->shelf || !is_shortage(errno))
		return 0;
	return gf_folder_fail(&records->folder,
			      file_of(records, GF_FILE_FILTERS, records->head.epoch), -errno);
}

/* -EBADMSG if the log of members is lost, damaged or ahead of the head. */
static int read_logs(struct gf_records *records)
{
	const struct gf_head *head = &records->head;
	const struct grafite_bytes *logs = records->logs;
	const struct grafite_bytes none = {};
	int err = map_log(records, GF_LOG_MEMBERS);

	if (err)
		return err;
	if (get_unaligned_le64(grafite_bytes_data(logs[GF_LOG_MEMBERS])) >
	    head->log_size[GF_LOG_MEMBERS])
		return -EBADMSG;
	err = gf_folder_is_ours(&records->folder) ? open_filters(records) : 0;
	if (err)
		return err;
	err = gf_decode_members(head, entries_of(logs[GF_LOG_MEMBERS]),
				records->shelf ? entries_of(logs[GF_LOG_BOUNDS]) : none,
				&records->members);
	if (err) {
		records->members.count = 0;
		return err == -ENOMEM ? gf_fail_memory() : err;
	}
	records->state = GF_RECORDS_WHOLE;
	records->can_append = records->shelf;
	return 0;
}

int gf_records_take_recipe(struct gf_records *records, struct gf_member *member,
			   const struct grafite_filter *filter)
{
	const struct grafite_bytes recipe = gf_recipe_of(filter);
	const void *kept;

	if (!recipe.length)
		return 0;
	kept = gf_records_keep(records, grafite_bytes_data(recipe), recipe.length);
	if (!kept)
		return gf_fail_memory();
	member->recipe = grafite_bytes_of(kept, recipe.length);
	/* Only a file with rows has shown all that a recipe says. A pattern's files come first. */
	if (!records->head.recipe.length ||
	    (member->filter.has_keys && !(*records->head.match && (member->flags & GF_ADDED))))
		records->head.recipe = member->recipe;
	return 0;
}

int gf_records_read_old(struct gf_records *records, uint64_t id, struct gf_member *member,
			struct grafite_filter **filter, void **memory)
{
	const struct gf_folder_file file = file_of(records, GF_FILE_OLD, id);
	struct grafite_bytes name = {}, image = {};
	size_t size = 0;
	int err = read_file(&records->folder, file, memory, &size);

	*filter = NULL;
	*member = (struct gf_member){ .version = 1, .flags = GF_ADDED };
	if (!err)
		err = gf_decode_old_record(grafite_bytes_of(*memory, size), file.keyspace,
					   &records->head, member, &name, &image);
	if (!err)
		member->name = gf_records_keep(records, grafite_bytes_data(name), name.length);
	if (!err && !member->name)
		err = -ENOMEM;
	if (!err && (member->id != id || !gf_is_member_name(member->name)))
		err = -EBADMSG;
	/* A file whose image is damaged is still a member. */
	if (!err &&
	    grafite_filter_open(grafite_bytes_data(image), image.length, filter, NULL) == -ENOMEM)
		err = -ENOMEM;
	return err ? gf_folder_fail(&records->folder, file, err) : 0;
}

static int by_id(const void *left, const void *right)
{
	const struct gf_member *a = left, *b = right;

	return (a->id > b->id) - (a->id < b->id);
}

static int take_old(struct gf_records *records, uint64_t id)
{
	struct grafite_filter *filter;
	struct gf_member member;
	void *memory;
	int err = gf_records_read_old(records, id, &member, &filter, &memory);

	if (!err)
		err = gf_records_take_recipe(records, &member, filter);
	if (!err && !array_append(&records->members, &member, sizeof(member)))
		err = gf_fail_memory();
	grafite_filter_free(filter);
	free(memory);
	return err;
}

/* The keyspace's recipe is that of its latest run. */
static void finish_old(struct gf_records *records)
{
	array_sort(&records->members, sizeof(struct gf_member), by_id);
	gf_for_each_member(member, records) {
		records->head.last_id = member->id;
		if (member->recipe.length)
			records->head.recipe = member->recipe;
	}
	records->state = GF_RECORDS_OLD;
}

/* Whether the log has had a commit that the head does not tell of. Counts its added members. */
static bool is_ahead(struct gf_records *records, struct gf_folder_file log)
{
	struct gf_head *head = &records->head;
	const bool is_the_heads = head->version && log.number == head->epoch;
	uint64_t committed = 0;
	size_t size = 0;
	void *bytes;

	if (!read_file(&records->folder, log, &bytes, &size) && size > GF_LOG_START) {
		committed = get_unaligned_le64(bytes);
		/* The head's own log may as well be damaged from its first byte on. */
		if (is_the_heads &&
		    (committed <= head->log_size[GF_LOG_MEMBERS] || committed > size))
			committed = 0;
		if (committed || !head->version)
			head->nr_added +=
				gf_has_added_entry(entries_of(grafite_bytes_of(bytes, size)));
	}
	free(bytes);
	return committed;
}

/*
 * For a keyspace with no sound head and log. A first commit writes a head of version zero before
 * any log, and a removal keeps one until the logs are gone. So a log with no head at all means that
 * the head was lost. @found is what read_head() gave.
 */
static int read_remains(struct gf_records *records, int found)
{
	const uint32_t keyspace = records->folder.directory->store.keyspace;
	struct gf_head *head = &records->head;
	const bool was_removed = head->tag && !head->version;
	bool is_damaged = found == -EBADMSG || (head->version && head->nr_added);
	const struct gf_folder_file *file;
	struct array files = {};
	int err = gf_folder_list(&records->folder, &files);

	file = files.items;
	for (size_t i = 0; i < files.count && !err && !was_removed; i++) {
		if (file[i].keyspace != keyspace)
			continue;
		is_damaged |= file[i].kind < GF_FILE_DRAFT && found;
		is_damaged |= file[i].kind == GF_FILE_MEMBERS && is_ahead(records, file[i]);
		if (file[i].kind == GF_FILE_OLD && !head->version) {
			head->nr_added++;
			err = take_old(records, file[i].number);
		}
	}
	free(files.items);
	if (is_damaged || err == -EBADMSG || err == -ENOENT) {
		records->state = GF_RECORDS_DAMAGED;
		records->members.count = 0;
		return 0;
	}
	/* If none was added, the pattern finds all members again, once a view surveys them. */
	head->stamps.count = 0;
	if (head->version)
		records->state = GF_RECORDS_WHOLE;
	else if (records->members.count)
		finish_old(records);
	else
		head->nr_added = 0;
	return err;
}

/* Whether no commit can have come between the head and the rest. */
static bool has_same_head(const struct gf_records *records, int found)
{
	struct gf_records now = { .folder = records->folder };
	const bool is_same = read_head(&now) == found && now.head.tag == records->head.tag;

	gf_records_clear(&now);
	return is_same;
}

bool gf_records_are_current(const struct gf_records *records)
{
	return has_same_head(records, 0);
}

int gf_records_read(struct gf_records *records)
{
	bool was_damaged = false;

	for (int attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
		int found, err;

		gf_records_clear(records);
		found = read_head(records);
		if (found && found != -ENOENT && found != -EBADMSG)
			return found;
		err = records->head.version ? read_logs(records) : -EBADMSG;
		if (err == -EBADMSG)
			err = read_remains(records, found);
		if (err || records->can_append || records->folder.lock >= 0)
			return err;
		/* A first commit that fails leaves no trace in the head. So look twice. */
		if (has_same_head(records, found) &&
		    (records->state != GF_RECORDS_DAMAGED || was_damaged))
			return 0;
		was_damaged = records->state == GF_RECORDS_DAMAGED;
	}
	return gf_fail(-EAGAIN, "%s: its records keep changing: try again",
		       records->folder.directory->store.name);
}

int gf_records_check(const struct gf_records *records)
{
	const struct grafite_store *store = &records->folder.directory->store;

	if (records->state == GF_RECORDS_NONE)
		return gf_fail(
			-ENODATA,
			"%s: has no keyspace %" PRIu32
			", which does not mean \"empty\": say which files to search, with 'grafitectl sync --match' or 'grafitectl add'",
			store->name, store->keyspace);
	if (records->state == GF_RECORDS_DAMAGED)
		return gf_fail(
			-ENODATA,
			"%s: a file in " GF_FOLDER
			" is lost, damaged or out of date, so the runs of keyspace %" PRIu32
			" are not known: restore all of that folder; or run 'grafitectl drop --all%s', which leaves your files alone, and then 'add' those that you had added, and 'sync --match' those of a pattern",
			store->name, store->keyspace, gf_keyspace_option(store).text);
	return 0;
}

void gf_records_clear(struct gf_records *records)
{
	void **memory = records->memory.items;

	for (size_t i = 0; i < records->memory.count; i++)
		free(memory[i]);
	for (enum gf_log log = 0; log < GF_LOG_FILTERS; log++)
		if (records->logs[log].length)
			munmap((void *)grafite_bytes_data(records->logs[log]),
			       records->logs[log].length);
	gf_shelf_put(records->shelf);
	free(records->memory.items);
	free(records->dropped.items);
	free(records->members.items);
	free(records->head.stamps.items);
	*records = (struct gf_records){ .folder = records->folder, .head.match = "" };
}

void gf_records_free(struct gf_records *records)
{
	gf_records_clear(records);
	gf_folder_close(&records->folder);
}

struct gf_member *gf_records_find(const struct gf_records *records, uint64_t id)
{
	const struct gf_member wanted = { .id = id };

	return array_find(&records->members, &wanted, sizeof(wanted), by_id);
}

bool gf_records_have_name(const struct gf_records *records, const char *name)
{
	gf_for_each_member(member, records)
		if (!strcmp(member->name, name))
			return true;
	return false;
}

int gf_records_add(struct gf_records *records, const char *name, const uint64_t *id,
		   struct gf_member **out)
{
	const char *store = records->folder.directory->store.name;
	struct gf_member added = {
		.id = id ? *id : records->head.last_id + 1,
		.version = records->head.version + 1,
		.is_changed = true,
	};
	struct gf_member *member;

	if (records->members.count >= GRAFITE_MAX_EXTENTS || !gf_is_member_name(name))
		return gf_fail(-E2BIG, "%s: takes at most %u files, with paths of under %d bytes",
			       store, GRAFITE_MAX_EXTENTS, GRAFITE_MAX_LABEL_SIZE);
	/* Once the greatest id has been used, any that is free will do. */
	while (!id && (!added.id || gf_records_find(records, added.id)))
		added.id++;
	if (gf_records_find(records, added.id))
		return gf_fail(-EEXIST, "%s: id %" PRIu64 " is taken: choose another, or give none",
			       store, added.id);
	added.name = gf_records_keep(records, name, strlen(name));
	if (!added.name || !array_reserve(&records->members, 1, sizeof(added)))
		return gf_fail_memory();

	member = (struct gf_member *)records->members.items + records->members.count++;
	for (; member != records->members.items && member[-1].id > added.id; member--)
		*member = member[-1];
	*member = added;
	records->head.last_id = max(records->head.last_id, added.id);
	*out = member;
	return 0;
}

int gf_records_prune(struct gf_records *records)
{
	struct gf_member *kept = records->members.items;

	gf_for_each_member(member, records) {
		if (!(member->flags & GF_REMOVED)) {
			if (kept != member)
				*kept = *member;
			kept++;
		} else if (member->is_recorded &&
			   !array_append(&records->dropped, &member->id, sizeof(member->id))) {
			return gf_fail_memory();
		}
	}
	/* Another name of such a member's file may match the pattern. */
	if (kept && kept != (struct gf_member *)records->members.items + records->members.count)
		records->head.stamps.count = 0;
	records->members.count = kept - (struct gf_member *)records->members.items;
	return 0;
}

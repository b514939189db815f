// SPDX-License-Identifier: MIT
#include "records.h"

#include <dirent.h>
#include <endian.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/file.h>
#include <sys/param.h>
#include <unistd.h>
#include <zlib.h>

#define FOLDER ".grafite"
#define SUFFIX ".run"
#define DRAFT "draft"
#define MAGIC "GRAFRUN\x1a"
#define VERSION 1
#define FLAG_FILTER 1U
#define FLAG_RECENT 2U

struct records {
	int fd;
	const char *directory;
};

/* The file's name follows, and then the image. The CRC-32 is of the rest of this, and the name. */
struct stored_record {
	char magic[8];
	__le32 crc;
	__le32 version;
	__le32 flags;
	__le32 keyspace;
	__le64 id;
	__le64 inode;
	__le64 size;
	__le64 changed_seconds;
	__le32 changed_nanoseconds;
	__u8 key_type;
	__u8 group_type;
	__le16 name_size;
};

static struct label file_of(struct record_name name)
{
	return format_label("%" PRIu32 "-%" PRIu64 SUFFIX, name.keyspace, name.id);
}

static enum status fail_record(const struct records *records, const char *file)
{
	struct sentence path = {};
	const int error = errno;

	sentence_add(&path, "%s/" FOLDER "/%s", records->directory, file);
	errno = error;
	return fail_file(path.text);
}

/* What root makes in a user's directory has to be that user's. */
static bool hand_over(int fd, int parent)
{
	struct stat owner;

	return geteuid() || (!fstat(parent, &owner) && !fchown(fd, owner.st_uid, owner.st_gid));
}

enum status records_open(struct records **out, int directory, const char *name)
{
	struct records *records = malloc(sizeof(*records));
	bool made;

	*out = records;
	if (!records)
		return fail_memory();
	*records = (struct records){ .fd = -1, .directory = name };
	made = !mkdirat(directory, FOLDER, 0700);
	if (!made && errno != EEXIST)
		return fail_record(records, "");
	records->fd = openat(directory, FOLDER, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
	if (records->fd < 0 || flock(records->fd, LOCK_EX))
		return fail_record(records, "");
	if (made && (!hand_over(records->fd, directory) || fsync(directory)))
		return fail_record(records, "");
	return STATUS_OK;
}

void records_close(struct records *records)
{
	if (records && records->fd >= 0)
		close(records->fd);
	free(records);
}

static int by_name(const void *left, const void *right)
{
	const struct record_name *a = left, *b = right;

	if (a->keyspace != b->keyspace)
		return (a->keyspace > b->keyspace) - (a->keyspace < b->keyspace);
	return (a->id > b->id) - (a->id < b->id);
}

static bool parse_name(const char *file, struct record_name *name)
{
	char *end;

	name->keyspace = strtoul(file, &end, 10);
	if (*end != '-')
		return false;
	name->id = strtoull(end + 1, NULL, 10);
	return !strcmp(file, file_of(*name).text);
}

enum status records_list(const struct records *records, struct array *names)
{
	struct dirent **entries;
	const int count = scandirat(records->fd, ".", &entries, NULL, NULL);
	enum status status = STATUS_OK;

	if (count < 0)
		return fail_record(records, "");
	for (int i = 0; i < count; i++) {
		struct record_name name;

		if (!status && parse_name(entries[i]->d_name, &name) &&
		    !array_append(names, &name, sizeof(name)))
			status = fail_memory();
		free(entries[i]);
	}
	free(entries);
	if (names->count)
		qsort(names->items, names->count, sizeof(struct record_name), by_name);
	return status;
}

static uint32_t checksum(const struct stored_record *stored, struct text file)
{
	const size_t start = offsetof(struct stored_record, version);
	const uLong crc = crc32_z(0, (const Bytef *)stored + start, sizeof(*stored) - start);

	return crc32_z(crc, (const Bytef *)file.bytes, file.length);
}

const char *record_parse(struct text bytes, struct record_name name, struct run_record *record)
{
	struct stored_record stored;

	if (bytes.length < sizeof(stored) || !text_starts(bytes, MAGIC))
		return "is damaged";
	memcpy(&stored, bytes.bytes, sizeof(stored));
	if (le32toh(stored.version) > VERSION)
		return "is damaged, or is of a later release";
	bytes = text_from(bytes, sizeof(stored));
	*record = (struct run_record){
		.file = { bytes.bytes, le16toh(stored.name_size) },
		.types = { stored.key_type, stored.group_type },
		.inode = le64toh(stored.inode),
		.size = le64toh(stored.size),
		.changed = { (time_t)le64toh(stored.changed_seconds),
			     (long)le32toh(stored.changed_nanoseconds) },
		.has_filter = le32toh(stored.flags) & FLAG_FILTER,
		.recent = le32toh(stored.flags) & FLAG_RECENT,
	};
	if (!record->file.length || record->file.length > bytes.length ||
	    le32toh(stored.crc) != checksum(&stored, record->file) ||
	    (le32toh(stored.flags) & ~(FLAG_FILTER | FLAG_RECENT)) ||
	    stored.key_type > GRAFITE_KEY_IP || stored.group_type > GRAFITE_GROUP_NAME)
		return "is damaged";
	if (le32toh(stored.keyspace) != name.keyspace || le64toh(stored.id) != name.id)
		return "has been renamed";

	record->image = text_from(bytes, record->file.length);
	return NULL;
}

enum status records_read(const struct records *records, struct record_name name,
			 struct input *input, struct run_record *record)
{
	const struct label file = file_of(name);
	const int fd = openat(records->fd, file.text,
			      O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
	enum status status;
	struct stat stored;
	const char *why;

	input_open_memory(input, FOLDER, text_of(""));
	if (fd < 0 || fstat(fd, &stored)) {
		status = fail_record(records, file.text);
	} else {
		input_open_part(input, FOLDER, fd, 0, stored.st_size);
		status = input_want(input, MIN(stored.st_size, 2 * (off_t)GRAFITE_MAX_IMAGE_SIZE));
	}
	if (fd >= 0)
		close(fd);
	if (status)
		return status;
	why = record_parse(input->window, name, record);
	if (why)
		return fail(
			STATUS_INCOMPLETE,
			"%s/" FOLDER "/%s: %s, so keyspace %" PRIu32
			" cannot be loaded: put it back, or remove it and add its file again before any query",
			records->directory, file.text, why, name.keyspace);
	return STATUS_OK;
}

static bool write_draft(const struct records *records, const struct stored_record *stored,
			const struct run_record *record)
{
	const int fd = openat(records->fd, DRAFT, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
	FILE *stream = fd < 0 ? NULL : fdopen(fd, "w");
	bool done;

	if (!stream)
		return false;
	fwrite(stored, sizeof(*stored), 1, stream);
	fwrite(record->file.bytes, 1, record->file.length, stream);
	if (record->has_filter)
		fwrite(record->image.bytes, 1, record->image.length, stream);
	done = !fflush(stream) && !ferror(stream) && hand_over(fd, records->fd) && !fsync(fd);
	return !fclose(stream) && done;
}

enum status records_write(const struct records *records, struct record_name name,
			  const struct run_record *record)
{
	struct stored_record stored = {
		.magic = MAGIC,
		.version = htole32(VERSION),
		.flags = htole32(record->has_filter * FLAG_FILTER | record->recent * FLAG_RECENT),
		.keyspace = htole32(name.keyspace),
		.id = htole64(name.id),
		.inode = htole64(record->inode),
		.size = htole64(record->size),
		.changed_seconds = htole64(record->changed.tv_sec),
		.changed_nanoseconds = htole32(record->changed.tv_nsec),
		.key_type = record->types.key,
		.group_type = record->types.group,
		.name_size = htole16(record->file.length),
	};
	const struct label file = file_of(name);
	enum status status;

	stored.crc = htole32(checksum(&stored, record->file));
	/* The lock is ours, so a draft can only be that of a command that was killed. */
	unlinkat(records->fd, DRAFT, 0);
	if (write_draft(records, &stored, record) &&
	    !renameat(records->fd, DRAFT, records->fd, file.text) && !fsync(records->fd))
		return STATUS_OK;
	status = fail_record(records, file.text);
	unlinkat(records->fd, DRAFT, 0);
	return status;
}

enum status records_remove(const struct records *records, struct record_name name)
{
	const struct label file = file_of(name);

	if ((unlinkat(records->fd, file.text, 0) && errno != ENOENT) || fsync(records->fd))
		return fail_record(records, file.text);
	return STATUS_OK;
}

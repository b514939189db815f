// SPDX-License-Identifier: MIT
/* Each struct has one function that lists its fields, and that serves to write and to read. */
#include "format.h"

#define HEAD_MAGIC "GRAFDIR\x1a"
#define OLD_MAGIC "GRAFRUN\x1a"
#define MAGIC_SIZE 8
#define VERSION 2
/* A checksum follows the magic, and covers what follows itself. */
#define CHECKED_FROM (MAGIC_SIZE + sizeof(uint32_t))

#define OLD_HAS_FILTER 1U
#define OLD_IS_RECENT 2U

/**
 * struct coder - goes through the fields of a struct
 * @out: where their bytes go; NULL to read them
 * @at: the next byte to read
 * @left: how many follow
 * @failed: memory or the bytes ran out. Fields are then read as zeros.
 */
struct coder {
	struct array *out;
	const uint8_t *at;
	size_t left;
	bool failed;
};

static struct coder reader_of(struct grafite_bytes bytes)
{
	return (struct coder){ .at = grafite_bytes_data(bytes), .left = bytes.length };
}

/* Gives the bytes that were written or read, or NULL. */
static inline const void *code_raw(struct coder *coder, const void *bytes, size_t size)
{
	if (coder->out ? !array_reserve(coder->out, size, 1) : size > coder->left)
		coder->failed = true;
	if (coder->failed || !size)
		return NULL;
	if (coder->out && bytes) {
		memcpy((char *)coder->out->items + coder->out->count, bytes, size);
		coder->out->count += size;
		return bytes;
	}
	coder->at += size;
	coder->left -= size;
	return coder->at - size;
}

static inline uint64_t code_number(struct coder *coder, uint64_t value, size_t size)
{
	const uint64_t written = htole64(value);
	const void *bytes = code_raw(coder, &written, size);
	uint64_t read = 0;

	if (bytes)
		memcpy(&read, bytes, size);
	return le64toh(read);
}

#define code(coder, field)                                  \
	do {                                                \
		__typeof__(field) *at = &(field);           \
		*at = code_number(coder, *at, sizeof(*at)); \
	} while (0)

static void code_bytes(struct coder *coder, struct grafite_bytes *bytes)
{
	const uint16_t length = code_number(coder, bytes->length, sizeof(length));
	const void *data = code_raw(coder, grafite_bytes_data(*bytes), length);

	*bytes = grafite_bytes_of(data, data ? length : 0);
}

/* The NUL is stored too. */
static void code_text(struct coder *coder, const char **text)
{
	struct grafite_bytes bytes = grafite_bytes_of(*text, *text ? strlen(*text) + 1 : 0);

	code_bytes(coder, &bytes);
	*text = grafite_bytes_data(bytes);
	if (!bytes.length || strnlen(*text, bytes.length) != bytes.length - 1) {
		coder->failed = true;
		*text = "";
	}
}

static void code_identity(struct coder *coder, struct gf_identity *identity)
{
	code(coder, identity->inode);
	code(coder, identity->born);
	code(coder, identity->size);
	code(coder, identity->changed);
	code(coder, identity->mount);
}

static void code_head(struct coder *coder, struct gf_head *head)
{
	code(coder, head->version);
	code(coder, head->tag);
	code(coder, head->epoch);
	for (enum gf_log log = 0; log < GF_NR_LOGS; log++)
		code(coder, head->log_size[log]);
	for (enum gf_log log = 0; log < GF_LOG_FILTERS; log++)
		code(coder, head->log_crc[log]);
	code(coder, head->nr_entries);
	code(coder, head->nr_images);
	code(coder, head->nr_added);
	code(coder, head->last_id);
	code(coder, head->key_type);
	code(coder, head->group_type);
	code(coder, head->is_immutable);
	code_text(coder, &head->match);
	code_bytes(coder, &head->recipe);
}

static void code_stamp(struct coder *coder, struct gf_stamp *stamp)
{
	code_identity(coder, &stamp->seen);
	code_text(coder, &stamp->name);
}

static void code_entry(struct coder *coder, struct gf_member *member)
{
	code(coder, member->id);
	code(coder, member->version);
	code(coder, member->flags);
	code_identity(coder, &member->seen);
	code_text(coder, &member->name);
	code_bytes(coder, &member->recipe);
}

static void code_shelved(struct coder *coder, struct gf_shelved *filter)
{
	code(coder, filter->offset);
	code(coder, filter->size);
	code(coder, filter->slot);
	code(coder, filter->fingerprint);
	code(coder, filter->data_crc);
	code(coder, filter->has_data_crc);
	code(coder, filter->has_keys);
	code(coder, filter->data_length);
	code(coder, filter->bounds.lo.group);
	code(coder, filter->bounds.lo.key);
	code(coder, filter->bounds.hi.group);
	code(coder, filter->bounds.hi.key);
}

bool gf_is_member_name(const char *name)
{
	return *name && *name != '/' && strncmp(name, "../", 3) != 0 && !strstr(name, "/../") &&
	       strlen(name) < GRAFITE_MAX_LABEL_SIZE;
}

bool gf_encode_head(const struct gf_head *head, uint32_t keyspace, struct array *bytes)
{
	const struct gf_stamp *stamps = head->stamps.items;
	struct coder coder = { .out = bytes };
	struct gf_head copy = *head;
	uint8_t *start;

	code_raw(&coder, HEAD_MAGIC, MAGIC_SIZE);
	code_number(&coder, 0, sizeof(uint32_t));
	code_number(&coder, VERSION, sizeof(uint32_t));
	code(&coder, keyspace);
	code_head(&coder, &copy);
	for (size_t i = 0; i < head->stamps.count; i++) {
		struct gf_stamp stamp = stamps[i];

		code_stamp(&coder, &stamp);
	}
	if (coder.failed)
		return false;
	start = bytes->items;
	put_unaligned_le32(gf_crc32(0, start + CHECKED_FROM, bytes->count - CHECKED_FROM),
			   start + MAGIC_SIZE);
	return true;
}

/* Reads the magic and the checksum, and gives the latter. */
static uint32_t read_front(struct coder *coder, const char *magic)
{
	const void *found = code_raw(coder, NULL, MAGIC_SIZE);

	if (!found || memcmp(found, magic, MAGIC_SIZE) != 0)
		coder->failed = true;
	return code_number(coder, 0, sizeof(uint32_t));
}

static bool has_known_types(const struct gf_head *head)
{
	return head->key_type <= GRAFITE_KEY_IP && head->group_type <= GRAFITE_GROUP_NAME;
}

int gf_decode_head(struct grafite_bytes bytes, uint32_t keyspace, struct gf_head *head)
{
	struct coder coder = reader_of(bytes);
	const uint32_t crc = read_front(&coder, HEAD_MAGIC);

	if (coder.failed || crc != gf_crc32(0, coder.at, coder.left))
		return -EBADMSG;
	if (code_number(&coder, 0, sizeof(uint32_t)) != VERSION)
		return -EPROTONOSUPPORT;
	if (code_number(&coder, 0, sizeof(keyspace)) != keyspace)
		return -EBADMSG;
	code_head(&coder, head);
	while (coder.left && !coder.failed) {
		struct gf_stamp stamp = {};

		code_stamp(&coder, &stamp);
		if (!array_append(&head->stamps, &stamp, sizeof(stamp)))
			return -ENOMEM;
	}
	if (coder.failed || !has_known_types(head) ||
	    head->nr_images > head->log_size[GF_LOG_FILTERS] ||
	    head->nr_entries > head->log_size[GF_LOG_MEMBERS] ||
	    (*head->match && !gf_is_member_name(head->match)))
		return -EBADMSG;
	return 0;
}

bool gf_encode_member(const struct gf_member *member, struct array *entries, struct array *bounds)
{
	struct coder open = { .out = entries }, secret = { .out = bounds };
	struct gf_member copy = *member;

	code_entry(&open, &copy);
	code_shelved(&secret, &copy.filter);
	return !open.failed && !secret.failed;
}

/* Names point into the log, so of two entries the later has the greater address. */
static int by_id_then_age(const void *left, const void *right)
{
	const struct gf_member *a = left, *b = right;

	if (a->id != b->id)
		return a->id < b->id ? -1 : 1;
	return (a->name > b->name) - (a->name < b->name);
}

static void keep_latest(struct array *members)
{
	struct gf_member *entries = members->items;
	const size_t count = members->count;

	qsort(entries, count, sizeof(*entries), by_id_then_age);
	members->count = 0;
	for (size_t i = 0; i < count; i++)
		if ((i + 1 == count || entries[i + 1].id != entries[i].id) &&
		    !(entries[i].flags & GF_REMOVED))
			entries[members->count++] = entries[i];
}

static bool is_on_the_shelf(const struct gf_head *head, const struct gf_shelved *filter)
{
	const uint64_t end = head->log_size[GF_LOG_FILTERS];

	return filter->slot < head->nr_images && filter->size <= end &&
	       filter->offset <= end - filter->size;
}

/* With all calls inlined, the coder is known to read, and each field is one load. */
__attribute__((flatten)) int gf_decode_members(const struct gf_head *head,
					       struct grafite_bytes entries,
					       struct grafite_bytes bounds, struct array *members)
{
	struct coder open = reader_of(entries), secret = reader_of(bounds);
	bool is_plain = true; /* the ids rise, and none is removed */

	if (!array_reserve(members, head->nr_entries + 1UL, sizeof(struct gf_member)))
		return -ENOMEM;
	for (; members->count < head->nr_entries; members->count++) {
		struct gf_member *member = (struct gf_member *)members->items + members->count;

		*member = (struct gf_member){ .is_recorded = true };
		code_entry(&open, member);
		code_shelved(&secret, &member->filter);
		if (open.failed || !gf_is_member_name(member->name))
			return -EBADMSG;
		if (secret.failed || !is_on_the_shelf(head, &member->filter))
			member->filter = (struct gf_shelved){};
		if ((member->flags & GF_REMOVED) || (members->count && member->id <= member[-1].id))
			is_plain = false;
	}
	if (!is_plain)
		keep_latest(members);
	return 0;
}

bool gf_has_added_entry(struct grafite_bytes entries)
{
	struct coder coder = reader_of(entries);
	struct gf_member member = {};

	while (!coder.failed && !(member.flags & GF_ADDED))
		code_entry(&coder, &member);
	return member.flags & GF_ADDED;
}

int gf_decode_old_record(struct grafite_bytes bytes, uint32_t keyspace, struct gf_head *head,
			 struct gf_member *member, struct grafite_bytes *name,
			 struct grafite_bytes *image)
{
	struct coder coder = reader_of(bytes);
	const uint32_t crc = read_front(&coder, OLD_MAGIC);
	const uint8_t *checked = coder.at;
	uint32_t version = 0, flags = 0, found = 0;

	code(&coder, version);
	code(&coder, flags);
	code(&coder, found);
	code(&coder, member->id);
	code(&coder, member->seen.inode);
	code(&coder, member->seen.size);
	/* The ctime is of an unknown mount, and so says nothing. */
	code_raw(&coder, NULL, sizeof(uint64_t) + sizeof(uint32_t));
	code(&coder, head->key_type);
	code(&coder, head->group_type);
	code_bytes(&coder, name);
	if (coder.failed || crc != gf_crc32(0, checked, coder.at - checked) || version != 1 ||
	    found != keyspace || (flags & ~(OLD_HAS_FILTER | OLD_IS_RECENT)) || !name->length ||
	    !has_known_types(head))
		return -EBADMSG;
	*image = grafite_bytes_of(coder.at, flags & OLD_HAS_FILTER ? coder.left : 0);
	return 0;
}

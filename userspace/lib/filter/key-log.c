// SPDX-License-Identifier: MIT
#include "key-log.h"

#include "lib/array.h"

/* Keys are spelled out again this many at a time, or as many as fit the bytes. */
#define BATCH_KEYS 256
#define BATCH_BYTES (3 * (size_t)GRAFITE_MAX_KEY_LENGTH)

/* The bytes that are not shared follow. */
struct record {
	u16 shared;
	u16 length;
} __packed;

struct gf_key_log {
	struct gf_survey *survey; /* NULL once a key was out of order */
	struct array records; /* of bytes */
	u64 nr_keys;
	u64 nr_bytes;
	const struct gf_separators *separators;
	size_t length;
	u8 latest[GRAFITE_MAX_KEY_LENGTH];
};

struct gf_key_log *gf_key_log_new(const struct gf_options *options)
{
	struct gf_key_log *log = malloc(sizeof(*log));

	if (!log)
		return NULL;
	memset(log, 0, offsetof(struct gf_key_log, latest));
	log->survey = gf_survey_new(options->scans, options->nr_scans);
	if (log->survey)
		return log;
	free(log);
	return NULL;
}

void gf_key_log_free(struct gf_key_log *log)
{
	if (!log)
		return;
	gf_survey_free(log->survey);
	free(log->records.items);
	free(log);
}

struct grafite_bytes gf_key_log_latest(const struct gf_key_log *log)
{
	return gf_bytes_of(log->latest, log->length);
}

u64 gf_key_log_count(const struct gf_key_log *log)
{
	return log->nr_keys;
}

static int add_key(struct gf_key_log *log, struct grafite_bytes previous, struct grafite_bytes key)
{
	const size_t shared = gf_bytes_shared(previous, key), rest = key.length - shared;
	const int order = log->nr_keys ? gf_bytes_order(previous, key, shared) : -1;
	struct record *record;

	if (!order)
		return 0;
	if (log->nr_keys == GRAFITE_MAX_KEYS)
		return -E2BIG;
	if (order > 0) {
		gf_survey_free(log->survey);
		log->survey = NULL;
	}
	if ((log->survey && gf_survey_add(log->survey, previous, key, shared)) ||
	    !array_reserve(&log->records, sizeof(*record) + rest, 1))
		return -ENOMEM;

	record = log->records.items + log->records.count;
	*record = (struct record){ shared, key.length };
	if (rest)
		memcpy(record + 1, gf_bytes_data(key) + shared, rest);
	log->records.count += sizeof(*record) + rest;
	log->nr_keys++;
	log->nr_bytes += key.length;
	return 0;
}

int gf_key_log_add(struct gf_key_log *log, const struct grafite_bytes *keys, size_t count)
{
	struct grafite_bytes previous = gf_key_log_latest(log);

	for (size_t i = 0; i < count; previous = keys[i++]) {
		int err = keys[i].length > GRAFITE_MAX_KEY_LENGTH ? -E2BIG :
								    add_key(log, previous, keys[i]);

		if (err)
			return err;
	}
	if (count)
		gf_bytes_put(previous, log->latest);
	log->length = previous.length;
	return 0;
}

/* Spells the key at *@at out into @out, and moves on. @previous does not overlap @out. */
static struct grafite_bytes next_key(const u8 **at, struct grafite_bytes previous, u8 *out)
{
	const struct record record = *(const struct record *)*at;
	const size_t rest = record.length - record.shared;

	gf_bytes_put(gf_bytes_of(gf_bytes_data(previous), record.shared), out);
	memcpy(out + record.shared, *at + sizeof(record), rest);
	*at += sizeof(record) + rest;
	return gf_bytes_of(out, record.length);
}

static int replay(const struct gf_key_log *log, struct gf_entries *entries)
{
	const u8 *at = log->records.items;
	struct grafite_bytes keys[BATCH_KEYS];
	u8 *bytes = malloc(BATCH_BYTES);
	int err = bytes ? gf_entries_reserve(entries, log->nr_keys) : -ENOMEM;

	for (u64 left = log->nr_keys; left && !err;) {
		struct grafite_bytes key = entries->previous;
		size_t count = 0;

		for (size_t used = 0;
		     left && count < BATCH_KEYS && used <= BATCH_BYTES - GRAFITE_MAX_KEY_LENGTH;
		     left--, used += key.length)
			keys[count++] = key = next_key(&at, key, bytes + used);
		err = gf_entries_add(entries, keys, count);
		if (!err)
			err = gf_entries_keep(entries);
	}
	free(bytes);
	return err;
}

static int build_sorted(struct gf_filter *filter, const struct gf_options *options,
			const void *context)
{
	const struct gf_key_log *log = context;
	struct gf_entries entries;
	int err = gf_entries_init(&entries, options);

	if (!err)
		err = replay(log, &entries);
	if (!err)
		err = gf_build_from_entries(filter, &entries, log->separators, options);
	gf_entries_free(&entries);
	return err;
}

static int build_unsorted(struct gf_key_log *log, const struct gf_options *options,
			  struct gf_filter *filter)
{
	struct grafite_bytes *keys = gf_alloc(log->nr_keys * sizeof(*keys) + log->nr_bytes);
	struct grafite_bytes key = gf_bytes_of(NULL, 0);
	const u8 *at = log->records.items;
	u8 *out;
	int err;

	if (!keys)
		return -ENOMEM;
	out = (u8 *)(keys + log->nr_keys);
	for (u64 i = 0; i < log->nr_keys; i++, out += key.length)
		keys[i] = key = next_key(&at, key, out);
	free(log->records.items);
	log->records.items = NULL;
	err = gf_build_bytes(filter, keys, log->nr_keys, options);
	gf_free(keys);
	return err;
}

int gf_key_log_build(struct gf_key_log *log, const struct gf_separators *separators,
		     const struct gf_options *options, struct gf_filter *filter)
{
	if (!log->survey)
		return build_unsorted(log, options, filter);
	log->separators = separators;
	return gf_build_from_survey(filter, log->survey, options, build_sorted, log);
}

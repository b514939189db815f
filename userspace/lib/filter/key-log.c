// SPDX-License-Identifier: MIT
#include "key-log.h"

#include "lib/array.h"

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

/* Writes the key at *@at over the one before it, and moves on. */
static struct record next_key(const u8 **at, u8 *key)
{
	const struct record record = *(const struct record *)*at;
	const size_t rest = record.length - record.shared;

	memcpy(key + record.shared, *at + sizeof(record), rest);
	*at += sizeof(record) + rest;
	return record;
}

/* The entries keep pointing to the first key, so that is taken from the log, where it is whole. */
static int replay(struct gf_key_log *log, struct gf_entries *entries)
{
	const u8 *at = log->records.items;
	int err = gf_entries_reserve(entries, log->nr_keys);

	for (u64 i = 0; i < log->nr_keys && !err; i++) {
		const struct record record = next_key(&at, log->latest);
		const u8 *bytes = i ? log->latest : at - record.length;

		err = gf_entries_add_next(entries, gf_bytes_of(bytes, record.length),
					  record.shared);
	}
	return err;
}

struct sorted_run {
	struct gf_key_log *log;
	const struct gf_separators *separators;
};

static int build_sorted(struct gf_filter *filter, const struct gf_options *options,
			const void *context)
{
	const struct sorted_run *run = context;
	struct gf_entries entries;
	int err = gf_entries_init(&entries, options);

	if (!err)
		err = replay(run->log, &entries);
	if (!err)
		err = gf_build_from_entries(filter, &entries, run->separators, options);
	gf_entries_free(&entries);
	return err;
}

static int build_unsorted(struct gf_key_log *log, const struct gf_options *options,
			  struct gf_filter *filter)
{
	struct grafite_bytes *keys = gf_alloc(log->nr_keys * sizeof(*keys) + log->nr_bytes);
	const u8 *at = log->records.items;
	u8 *out;
	int err;

	if (!keys)
		return -ENOMEM;
	out = (u8 *)(keys + log->nr_keys);
	for (u64 i = 0; i < log->nr_keys; out += keys[i++].length) {
		keys[i] = gf_bytes_of(out, next_key(&at, log->latest).length);
		memcpy(out, log->latest, keys[i].length);
	}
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
	return gf_build_from_survey(filter, log->survey, options, build_sorted,
				    &(struct sorted_run){ log, separators });
}

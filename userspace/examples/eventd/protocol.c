// SPDX-License-Identifier: MIT
/* One request to a line. Its reply is any rows, then a line that starts with "ok" or "error". */
#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "eventd.h"

#define MAX_FIELDS 3
#define NS_PER_MS 1000000

/* Returns false, for the parsers to pass on. */
bool protocol_refuse(struct client *client, const char *format, ...)
{
	va_list arguments;

	fprintf(client->replies, "error line %" PRIu64 ": ", client->nr_lines);
	va_start(arguments, format);
	vfprintf(client->replies, format, arguments);
	va_end(arguments);
	fputc('\n', client->replies);
	return false;
}

static void reply(struct client *client, int error)
{
	if (error)
		protocol_refuse(client, "%s", grafite_strerror(error));
	else
		fputs("ok\n", client->replies);
}

static void reply_rows(struct client *client, int error, struct rows *rows)
{
	for (size_t i = 0; i < rows->count && !error; i++) {
		const struct row *row = &rows->at[i];

		fprintf(client->replies, "%" PRIu64 ",%" PRId64 ",%.*s\n", (uint64_t)row->key.group,
			grafite_decode_i64(row->key.key) / NS_PER_MS, MAX_VALUE, row->value);
	}
	free(rows->at);
	reply(client, error);
}

static bool parse_time(const char *text, uint64_t *key)
{
	char *end;
	int64_t ns, ms = strtoll(text, &end, 10);

	if (end == text || *end)
		return !grafite_encode_time(text, strlen(text), key) &&
		       grafite_decode_i64(*key) % NS_PER_MS == 0;
	if (__builtin_mul_overflow(ms, NS_PER_MS, &ns))
		return false;
	*key = grafite_encode_i64(ns);
	return true;
}

/* Whole milliseconds only: one finer time would cost a run's filter its stride. */
static bool parse_key(struct client *client, const char *series, const char *time,
		      struct grafite_key *key)
{
	uint64_t encoded;
	char *end;

	errno = 0;
	key->group = strtoull(series, &end, 10);
	if (!isdigit((unsigned char)*series) || *end || errno)
		return protocol_refuse(client, "series '%s' is no number from 0 to 2^64-1", series);
	if (!parse_time(time, &encoded))
		return protocol_refuse(client,
				       "time '%s' is no whole millisecond from 1678 to 2261, %s",
				       time, "counted from 1970 or in ISO 8601");
	key->key = encoded;
	return true;
}

static void do_put(struct client *client, char **fields)
{
	size_t length = strlen(fields[2]);
	struct row row = { 0 };

	if (!parse_key(client, fields[0], fields[1], &row.key))
		return;
	if (!length || length > MAX_VALUE) {
		protocol_refuse(client, "value '%s' is not 1 to %d bytes", fields[2], MAX_VALUE);
		return;
	}
	memcpy(row.value, fields[2], length);
	reply(client, events_put(client->events, &row));
}

static void do_delete(struct client *client, char **fields)
{
	struct row tombstone = { 0 };

	if (parse_key(client, fields[0], fields[1], &tombstone.key))
		reply(client, events_put(client->events, &tombstone));
}

static void do_range(struct client *client, char **fields)
{
	struct grafite_range range = { 0 };
	struct rows rows = { 0 };

	if (!parse_key(client, fields[0], fields[1], &range.lo) ||
	    !parse_key(client, fields[0], fields[2], &range.hi))
		return;
	if (range.lo.key > range.hi.key)
		protocol_refuse(client, "'%s' is after '%s'", fields[1], fields[2]);
	else
		reply_rows(client, events_range(client->events, &range, client->query_flags, &rows),
			   &rows);
}

static void do_latest(struct client *client, char **fields)
{
	struct grafite_key before = { 0 };
	struct grafite_range range;
	struct rows rows = { 0 };

	if (!parse_key(client, fields[0], fields[1], &before))
		return;
	range = grafite_range_of(before.group, 0, before.key - 1);
	reply_rows(client, events_latest(client->events, range, &rows), &rows);
}

static void do_flush(struct client *client, char **fields)
{
	(void)fields;
	reply(client, events_flush(client->events));
}

static void do_compact(struct client *client, char **fields)
{
	(void)fields;
	reply(client, events_compact(client->events));
}

static void do_filters(struct client *client, char **fields)
{
	bool off = !strcmp(fields[0], "off");

	if (!off && strcmp(fields[0], "on") != 0) {
		protocol_refuse(client, "'%s' is neither on nor off", fields[0]);
		return;
	}
	client->query_flags = off ? GRAFITE_QUERY_NO_FILTER : 0;
	reply(client, 0);
}

static void do_stats(struct client *client, char **fields)
{
	struct grafite_device *device = grafite_store_device(client->events->store);
	struct grafite_info info = { .size = sizeof(info) };
	struct grafite_listing *runs;
	uint64_t keys = 0;
	int error;

	(void)fields;
	error = grafite_device_info(device, &info) ?: grafite_list(device, 0, &runs);
	if (error) {
		reply(client, error);
		return;
	}
	for (size_t i = 0; i < runs->nr_extents; i++)
		keys += runs->extents[i].nr_keys;
	fprintf(client->replies, "ok runs=%zu keys=%" PRIu64 " log_bytes=%" PRIu64 "\n",
		runs->nr_extents, keys, (uint64_t)info.log_live);
	grafite_listing_free(runs);
}

static const struct request {
	const char *verb;
	const char *usage;
	size_t nr_fields;
	void (*run)(struct client *client, char **fields);
} requests[] = {
	{ "", "SERIES,TIME,VALUE", 3, do_put },
	{ "delete", "delete SERIES,TIME", 2, do_delete },
	{ "range", "range SERIES,FROM,TO", 3, do_range },
	{ "latest", "latest SERIES,BEFORE", 2, do_latest },
	{ "flush", "flush", 0, do_flush },
	{ "compact", "compact", 0, do_compact },
	{ "filters", "filters on|off", 1, do_filters },
	{ "stats", "stats", 0, do_stats },
};

static char *trim(char *text)
{
	size_t length = strlen(text);

	while (length && text[length - 1] == ' ')
		text[--length] = '\0';
	return text + strspn(text, " ");
}

static void run(struct client *client, const struct request *request, char *rest)
{
	char *fields[MAX_FIELDS];
	size_t count = 0;

	while (rest && count < request->nr_fields)
		fields[count++] = trim(strsep(&rest, ","));
	if (rest || count < request->nr_fields)
		protocol_refuse(client, "expected %s", request->usage);
	else
		request->run(client, fields);
}

static void dispatch(struct client *client, char *line)
{
	const char *verb = isalpha((unsigned char)*line) ? strsep(&line, " ") : "";

	for (size_t i = 0; i < sizeof(requests) / sizeof(*requests); i++) {
		if (!strcmp(verb, requests[i].verb)) {
			run(client, &requests[i], line);
			return;
		}
	}
	protocol_refuse(client, "'%s' is no row, nor one of %s", verb,
			"delete, range, latest, flush, compact, filters, stats");
}

/* @line has room for MAX_LINE bytes and a terminator, and holds as many of @length as fit. */
void protocol_answer(struct client *client, char *line, size_t length)
{
	if (length > MAX_LINE) {
		protocol_refuse(client, "longer than %d bytes", MAX_LINE);
		return;
	}
	if (length && line[length - 1] == '\r')
		length--;
	line[length] = '\0';
	for (size_t i = 0; i < length; i++) {
		if (iscntrl((unsigned char)line[i])) {
			protocol_refuse(client, "byte %zu is a control character", i + 1);
			return;
		}
	}
	line = trim(line);
	if (*line)
		dispatch(client, line);
}

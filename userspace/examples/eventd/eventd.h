/* SPDX-License-Identifier: MIT */
/*
 * eventd: an event store on a formatted dm-grafite device. docs/daemons.md describes it.
 * A function that can fail returns a negative errno and changes nothing.
 */
#ifndef EVENTD_H
#define EVENTD_H

#include <grafite.h>
#include <stdio.h>

#define MAX_VALUE 24
#define MAX_LINE 256

/* The key is {series, time}. The value is padded with zeros; an empty one is a tombstone. */
struct row {
	struct grafite_key key;
	char value[MAX_VALUE];
};

struct rows {
	struct row *at;
	size_t count;
	size_t room;
};

/* Each batch of requests is made durable as a small run, and a flush merges those into one. */
struct events {
	struct grafite_store *store;
	struct grafite_result *result; /* of the last read */
	struct rows recent; /* the rows since the last flush, oldest first */
	size_t nr_durable; /* how many of those are in small runs */
	size_t nr_small; /* those runs, which have the greatest ids */
};

/* rows.c */
int rows_append(struct rows *rows, const struct row *row);
int rows_select(struct rows *rows, const struct row *from, size_t count,
		const struct grafite_range *range);
int rows_settle(struct rows *rows);
void rows_drop_tombstones(struct rows *rows);
int rows_build_filter(const struct row *rows, size_t count, struct grafite_filter **filter);

/* events.c. The flags are enum grafite_query_flags, and the rows are the caller's to free. */
void events_open(struct events *events, const char *path, bool repair);
int events_put(struct events *events, const struct row *row);
void events_sync(struct events *events);
int events_range(struct events *events, const struct grafite_range *range, uint32_t flags,
		 struct rows *rows);
int events_latest(struct events *events, struct grafite_range range, struct rows *rows);
int events_flush(struct events *events);
int events_compact(struct events *events);

/* protocol.c */
struct client {
	struct events *events;
	FILE *replies;
	uint64_t nr_lines;
	uint32_t query_flags;
};

void protocol_answer(struct client *client, char *line, size_t length);
bool protocol_refuse(struct client *client, const char *format, ...)
	__attribute__((format(printf, 2, 3)));

#endif

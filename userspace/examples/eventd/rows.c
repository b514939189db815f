// SPDX-License-Identifier: MIT
/* Rows in memory, and their filter. */
#include <errno.h>
#include <stdlib.h>
#include <zlib.h>

#include "eventd.h"

/* A window of one second is a wrong "maybe" at most this often, wherever it lies. */
#define WINDOW_NS 1000000000
#define RATE (1.0 / 32)
#define ROWS_PER_FENCE 512

int rows_append(struct rows *rows, const struct row *row)
{
	if (rows->count == rows->room) {
		size_t room = 2 * rows->room + 16;
		struct row *at = reallocarray(rows->at, room, sizeof(*at));

		if (!at)
			return -ENOMEM;
		rows->at = at;
		rows->room = room;
	}
	rows->at[rows->count++] = *row;
	return 0;
}

/* Appends those of @from that lie in the range. */
int rows_select(struct rows *rows, const struct row *from, size_t count,
		const struct grafite_range *range)
{
	int error = 0;

	for (size_t i = 0; i < count && !error; i++)
		if (grafite_compare_keys(&from[i].key, &range->lo) >= 0 &&
		    grafite_compare_keys(&from[i].key, &range->hi) <= 0)
			error = rows_append(rows, &from[i]);
	return error;
}

/* Among equal keys, the newest row comes first. */
static int by_key_then_age(const void *a, const void *b)
{
	const struct row *x = *(const struct row *const *)a, *y = *(const struct row *const *)b;

	return grafite_compare_keys(&x->key, &y->key) ?: (x < y) - (x > y);
}

/* Sorts rows that were appended oldest first, and keeps the newest of each key. */
int rows_settle(struct rows *rows)
{
	const struct row **order = calloc(rows->count + 1, sizeof(void *));
	struct rows settled = { calloc(rows->count + 1, sizeof(struct row)), 0, rows->count + 1 };

	if (!order || !settled.at) {
		free(order);
		free(settled.at);
		return -ENOMEM;
	}
	for (size_t i = 0; i < rows->count; i++)
		order[i] = &rows->at[i];
	qsort(order, rows->count, sizeof(void *), by_key_then_age);
	for (size_t i = 0; i < rows->count; i++)
		if (!i || grafite_compare_keys(&order[i - 1]->key, &order[i]->key))
			settled.at[settled.count++] = *order[i];
	free(order);
	free(rows->at);
	*rows = settled;
	return 0;
}

void rows_drop_tombstones(struct rows *rows)
{
	size_t kept = 0;

	for (size_t i = 0; i < rows->count; i++)
		if (rows->at[i].value[0])
			rows->at[kept++] = rows->at[i];
	rows->count = kept;
}

/*
 * For sorted rows. Tombstones go in like any other key: without them, a read would skip the delete.
 */
int rows_build_filter(const struct row *rows, size_t count, struct grafite_filter **filter)
{
	const struct grafite_options options = {
		.size = sizeof(options),
		.rate = RATE,
		.range = WINDOW_NS,
		.key_type = GRAFITE_KEY_TIME,
		.group_type = GRAFITE_GROUP_U64,
	};
	const size_t length = count * sizeof(*rows);
	const uint32_t crc = crc32_z(0, (const Bytef *)rows, length);
	struct grafite_builder *builder = NULL;
	int error = grafite_builder_new(&options, &builder);

	for (size_t i = 0; i < count && !error; i++) {
		if (i % ROWS_PER_FENCE == 0)
			error = grafite_builder_fence(builder, i * sizeof(*rows));
		if (!error)
			error = grafite_builder_add(builder, &rows[i].key, 1);
	}
	if (!error)
		error = grafite_builder_finish(builder, length, &crc, filter);
	grafite_builder_free(builder);
	return error;
}

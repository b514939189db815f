// SPDX-License-Identifier: MIT
#include "keys.h"

#include <endian.h>
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "bench/workload.h"

#define KEYS_PER_NAME 100
#define MAX_NAME 12
#define YEAR_START 1767225600000000ULL
#define YEAR_LENGTH (365 * 86400 * 1000000ULL)

static int compare(const void *a, const void *b)
{
	return grafite_compare_bytes(a, b);
}

void byte_set_sort(struct byte_set *set, size_t step)
{
	size_t kept = 0;

	if (!set->count)
		errx(EXIT_FAILURE, "there are no keys");
	qsort(set->keys, set->count, sizeof(*set->keys), compare);
	for (size_t i = 0; i < set->count; i += step)
		if (!kept || compare(&set->keys[kept - 1], &set->keys[i]))
			set->keys[kept++] = set->keys[i];
	set->count = kept;
}

struct byte_set byte_set_of_lines(const char *path, size_t step)
{
	FILE *file = fopen(path, "re");
	struct byte_set set = { .count = 0 };
	size_t room = 0, nr_lines = 0;
	char *text = NULL;

	if (!file || getdelim(&text, &room, '\0', file) < 0 || fclose(file))
		err(EXIT_FAILURE, "%s", path);
	for (const char *at = text; *at; at++)
		nr_lines += *at == '\n';
	set.bytes = text;
	set.keys = workload_alloc(nr_lines, sizeof(*set.keys));
	for (const char *end; (end = strchr(text, '\n')); text += end + 1 - text)
		set.keys[set.count++] = grafite_bytes_of(text, end - text);
	byte_set_sort(&set, step);
	return set;
}

static void put_big_endian(uint8_t *out, uint64_t number)
{
	number = htobe64(number);
	memcpy(out, &number, sizeof(number));
}

struct byte_set byte_set_new(size_t count, size_t longest)
{
	return (struct byte_set){ workload_alloc(count, sizeof(struct grafite_bytes)), 0,
				  workload_alloc(count, longest) };
}

struct byte_set byte_set_of_events(size_t count)
{
	const size_t longest = MAX_NAME + 1 + sizeof(uint64_t);
	struct byte_set set = byte_set_new(count, longest);
	uint64_t state = 1;

	for (size_t i = 0; i < count; i++) {
		uint8_t *key = (uint8_t *)set.bytes + i * longest;
		uint64_t name = i / KEYS_PER_NAME;
		const size_t length = 4 + workload_below(&name, MAX_NAME - 3);

		for (size_t at = 0; at < length; at++)
			key[at] = 'a' + workload_below(&name, 26);
		key[length] = '/';
		put_big_endian(key + length + 1, YEAR_START + workload_below(&state, YEAR_LENGTH));
		set.keys[set.count++] = grafite_bytes_of(key, length + 1 + sizeof(uint64_t));
	}
	byte_set_sort(&set, 1);
	return set;
}

struct byte_set byte_set_of_rows(size_t count)
{
	static const char table[16] = "accounts/orders/";
	struct byte_set set = byte_set_new(count, FIXED_KEY_LENGTH);
	uint64_t state = 1, row = 0;

	for (size_t i = 0; i < count; i++) {
		uint8_t *key = (uint8_t *)set.bytes + i * FIXED_KEY_LENGTH;

		row += 2 + workload_below(&state, 1 << 20);
		memcpy(key, table, sizeof(table));
		put_big_endian(key + 16, i / 1000);
		put_big_endian(key + 24, row);
		set.keys[set.count++] = grafite_bytes_of(key, FIXED_KEY_LENGTH);
	}
	return set;
}

void byte_set_free(struct byte_set *set)
{
	free(set->keys);
	free(set->bytes);
}

static int compare_to_range(const void *range, const void *key)
{
	return -grafite_compare_to_range(key, range);
}

bool byte_set_holds(const struct byte_set *set, const struct grafite_byte_range *range)
{
	return bsearch(range, set->keys, set->count, sizeof(*set->keys), compare_to_range);
}

struct grafite_filter *byte_set_build(const struct byte_set *set,
				      const struct grafite_options *options)
{
	struct grafite_filter *filter;
	int error = grafite_build_bytes(set->keys, set->count, options, &filter);

	if (error)
		errx(EXIT_FAILURE, "build: %s", grafite_strerror(error));
	return filter;
}

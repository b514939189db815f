/* SPDX-License-Identifier: MIT */
/* Sets of byte keys for benchmarks. These functions exit if they cannot go on. */
#ifndef BYTE_KEYS_H
#define BYTE_KEYS_H

#include <grafite.h>

#define FIXED_KEY_LENGTH 32

/* Sorted and distinct. The keys point into @bytes. */
struct byte_set {
	struct grafite_bytes *keys;
	size_t count;
	void *bytes;
};

/* With no key yet, and room for @count. */
struct byte_set byte_set_new(size_t count, size_t longest);

/* Sorts the keys, and keeps every @step-th unless it repeats. */
void byte_set_sort(struct byte_set *set, size_t step);

/* Every @step-th line of a file, in sorted order. */
struct byte_set byte_set_of_lines(const char *path, size_t step);

/* A name, a slash and a big-endian time: 100 keys to a name, at microseconds within a year. */
struct byte_set byte_set_of_events(size_t count);

/* Keys of FIXED_KEY_LENGTH bytes, back to back: 16 that all share, 8 of a tenant, 8 of a row. */
struct byte_set byte_set_of_rows(size_t count);

void byte_set_free(struct byte_set *set);

/* By binary search. */
bool byte_set_holds(const struct byte_set *set, const struct grafite_byte_range *range);

struct grafite_filter *byte_set_build(const struct byte_set *set,
				      const struct grafite_options *options);

#endif

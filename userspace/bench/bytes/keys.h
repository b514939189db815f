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

/* Every @step-th line of a file, in sorted order. */
struct byte_set byte_set_of_lines(const char *path, size_t step);

/* A name, a slash and a big-endian time: 100 keys to a name, at microseconds within a year. */
struct byte_set byte_set_of_events(size_t count);

/* Keys of FIXED_KEY_LENGTH bytes, back to back: 16 that all share, 8 of a tenant, 8 of a row. */
struct byte_set byte_set_of_rows(size_t count);

void byte_set_free(struct byte_set *set);

/* By binary search. */
bool byte_set_holds(const struct byte_set *set, const struct grafite_byte_range *range);

/* With a fixed seed. */
struct grafite_filter *byte_set_build(const struct byte_set *set, uint32_t bits,
				      const struct grafite_cut *cut);

#endif

/* SPDX-License-Identifier: MIT */
#ifndef ARRAY_H
#define ARRAY_H

#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#define ARRAY_SIZE(array) (sizeof(array) / sizeof(*(array)))

/* An array that grows. Start with zeros, and free() the items. */
struct array {
	void *items;
	size_t count;
	size_t capacity;
};

/* Makes room for @more items past the count. False if memory ran out. */
static inline bool array_reserve(struct array *array, size_t more, size_t item_size)
{
	size_t capacity = array->count + array->count / 2 + more;
	void *items;

	if (more <= array->capacity - array->count)
		return true;
	items = capacity < more ? NULL : reallocarray(array->items, capacity, item_size);
	if (!items)
		return false;
	array->items = items;
	array->capacity = capacity;
	return true;
}

static inline bool array_append(struct array *array, const void *item, size_t item_size)
{
	if (!array_reserve(array, 1, item_size))
		return false;
	memcpy((char *)array->items + array->count++ * item_size, item, item_size);
	return true;
}

/* For an array of bytes. With a @size of 0, @bytes may be NULL. */
static inline bool array_append_bytes(struct array *array, const void *bytes, size_t size)
{
	if (!array_reserve(array, size, 1))
		return false;
	if (size)
		memcpy((char *)array->items + array->count, bytes, size);
	array->count += size;
	return true;
}

/* Unlike qsort() and bsearch(), these two accept an array whose items are NULL. */
static inline void array_sort(struct array *array, size_t item_size,
			      int (*compare)(const void *, const void *))
{
	if (array->count)
		qsort(array->items, array->count, item_size, compare);
}

static inline void *array_find(const struct array *array, const void *key, size_t item_size,
			       int (*compare)(const void *, const void *))
{
	return array->count ? bsearch(key, array->items, array->count, item_size, compare) : NULL;
}

static inline int compare_u64(const void *left, const void *right)
{
	const uint64_t a = *(const uint64_t *)left, b = *(const uint64_t *)right;

	return (a > b) - (a < b);
}

/* For items that are, or start with, a pointer to a string. */
static inline int compare_strings(const void *left, const void *right)
{
	return strcmp(*(const char *const *)left, *(const char *const *)right);
}

#endif

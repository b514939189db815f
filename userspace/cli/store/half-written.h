/* SPDX-License-Identifier: MIT */
#ifndef HALF_WRITTEN_H
#define HALF_WRITTEN_H

#include <grafite/recipe.h>

/*
 * How many of a file's first @size bytes belong to a last row that its writer may yet finish.
 * Zero for a file that is at rest, or in gzip.
 */
uint64_t half_written_length(int fd, uint64_t size, enum grafite_format format);

#endif

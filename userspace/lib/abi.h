/* SPDX-License-Identifier: MIT */
/* Structs that begin with their size, and may be of another release than the library. */
#ifndef LIB_ABI_H
#define LIB_ABI_H

#include <grafite.h>

/*
 * Copies a caller's struct that begins with its size, or NULL, into ours. Fields
 * that one side lacks are zero, or must be.
 */
int gf_struct_in(void *ours, size_t size, const void *theirs);

/* The other way. */
int gf_struct_out(void *theirs, const void *ours, size_t size);

#endif

// SPDX-License-Identifier: MIT
/* The library's version, and structs that begin with their size. */
#include "abi.h"

#include <errno.h>
#include <string.h>
#include <sys/param.h>

const char *grafite_version(void)
{
	return GRAFITE_VERSION;
}

static int size_of(const void *theirs, uint32_t *size)
{
	memcpy(size, theirs, sizeof(*size));
	if (*size < 2 * sizeof(*size))
		return -EINVAL;
	return *size > GRAFITE_MAX_STRIDE ? -E2BIG : 0;
}

int gf_struct_in(void *ours, size_t size, const void *theirs)
{
	uint32_t given;
	int err;

	memset(ours, 0, size);
	if (!theirs)
		return 0;
	err = size_of(theirs, &given);
	if (err)
		return err;
	for (size_t i = size; i < given; i++)
		if (((const uint8_t *)theirs)[i])
			return -E2BIG;
	memcpy(ours, theirs, MIN(size, (size_t)given));
	return 0;
}

int gf_struct_out(void *theirs, const void *ours, size_t size)
{
	uint32_t given;
	int err = size_of(theirs, &given);

	if (err)
		return err;
	memset(theirs, 0, given);
	memcpy(theirs, ours, MIN(size, (size_t)given));
	memcpy(theirs, &given, sizeof(given));
	return 0;
}

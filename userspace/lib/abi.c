// SPDX-License-Identifier: MIT
/* What keeps programs working with other releases than the one they were built for. */
#include "abi.h"

#include "core/numbers/build.h"

/* The library hands arrays of the public structs to the core as they are. */
#define SAME_FIELD(theirs, ours, field)                                                        \
	_Static_assert(sizeof(struct theirs) == sizeof(struct ours) &&                         \
			       offsetof(struct theirs, field) == offsetof(struct ours, field), \
		       #ours)

SAME_FIELD(grafite_bytes, gf_bytes, length);
SAME_FIELD(grafite_byte_range, gf_byte_range, upper);
SAME_FIELD(grafite_byte_fence, gf_byte_fence, offset);
SAME_FIELD(grafite_cut, gf_cut, length);
_Static_assert((int)GF_KEY_BYTES == (int)GRAFITE_KEY_BYTES, "key types");
_Static_assert((int)GF_UPPER_PREFIX == (int)GRAFITE_UPPER_PREFIX, "upper bounds");
_Static_assert((int)GF_CUT_ALL == (int)GRAFITE_CUT_ALL && GF_MAX_CUTS == GRAFITE_MAX_CUTS, "cuts");
_Static_assert(GF_MAX_KEY_LENGTH == GRAFITE_MAX_KEY_LENGTH, "keys");
_Static_assert(GF_MAX_NOTE_SIZE == GRAFITE_MAX_NOTE_SIZE, "notes");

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
		if (((const u8 *)theirs)[i])
			return -E2BIG;
	memcpy(ours, theirs, min(size, (size_t)given));
	return 0;
}

int gf_struct_out(void *theirs, const void *ours, size_t size)
{
	uint32_t given;
	int err = size_of(theirs, &given);

	if (err)
		return err;
	memset(theirs, 0, given);
	memcpy(theirs, ours, min(size, (size_t)given));
	memcpy(theirs, &given, sizeof(given));
	return 0;
}

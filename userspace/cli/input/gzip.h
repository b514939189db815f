/* SPDX-License-Identifier: MIT */
/* Inflating gzip, with any number of members. Use it through input.h. */
#ifndef GZIP_H
#define GZIP_H

#include <zlib.h>

#include "cli/common/text.h"

#define GZIP_HEADER_SIZE 10

/* Start with zeros, and end with inflateEnd(). @stream has the bytes that come in and go out. */
struct gzip {
	z_stream stream;
	bool in_member;
};

/* Whether bytes start with a header of gzip. */
bool is_gzip(struct text start);

/* Inflates as much as it can. Returns Z_OK, Z_MEM_ERROR, or another error for damaged bytes. */
int gzip_inflate(struct gzip *gzip);

#endif

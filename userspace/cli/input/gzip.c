// SPDX-License-Identifier: MIT
#include "gzip.h"

#define GZIP_ONLY (16 + MAX_WBITS)

/* Binary keys can start with any bytes, so all of the header counts that is not arbitrary. */
bool is_gzip(struct text start)
{
	const unsigned char *header = (const unsigned char *)start.bytes;

	return start.length >= GZIP_HEADER_SIZE && text_starts(start, "\x1f\x8b\x08") &&
	       header[3] < 32 && header[8] <= 4 && (header[9] < 32 || header[9] == 255);
}

int gzip_inflate(struct gzip *gzip)
{
	z_stream *stream = &gzip->stream;
	int result = Z_OK;

	if (!gzip->in_member) {
		/* As for gzip(1), zeros after a member are padding. */
		for (; stream->avail_in && !*stream->next_in; stream->avail_in--)
			stream->next_in++;
		if (!stream->avail_in)
			return Z_OK;
		result = stream->state ? inflateReset(stream) : inflateInit2(stream, GZIP_ONLY);
	}
	if (result == Z_OK)
		result = inflate(stream, Z_NO_FLUSH);
	gzip->in_member = result != Z_STREAM_END;
	return result == Z_STREAM_END || result == Z_BUF_ERROR ? Z_OK : result;
}

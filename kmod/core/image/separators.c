// SPDX-License-Identifier: GPL-2.0 OR MIT
#include "separators.h"

int gf_separators_add(struct gf_separators *separators, struct grafite_bytes before,
		      struct grafite_bytes first, u64 offset)
{
	struct gf_disk_block block = { .offset = cpu_to_le64(offset) };
	u64 length = 0;

	if (separators->count)
		length = min((u64)gf_bytes_shared(before, first) + 1, first.length);
	if (separators->count == GRAFITE_MAX_FENCES || separators->bytes.size + length > U32_MAX)
		return -E2BIG;
	block.end = cpu_to_le32(separators->bytes.size + length);
	if (gf_buffer_append(&separators->bytes, gf_bytes_data(first), length) ||
	    gf_buffer_append(&separators->blocks, &block, sizeof(block)))
		return -ENOMEM;
	separators->count++;
	return 0;
}

void gf_separators_free(struct gf_separators *separators)
{
	gf_free(separators->blocks.bytes);
	gf_free(separators->bytes.bytes);
}

u64 gf_separators_size(const struct gf_separators *separators)
{
	return sizeof(__le32) + separators->blocks.size + separators->bytes.size;
}

void gf_separators_encode(const struct gf_separators *separators, u8 *out)
{
	put_unaligned_le32(separators->count, out);
	out += sizeof(__le32);
	memcpy(out, separators->blocks.bytes, separators->blocks.size);
	gf_bytes_put(gf_bytes_of(separators->bytes.bytes, separators->bytes.size),
		     out + separators->blocks.size);
}

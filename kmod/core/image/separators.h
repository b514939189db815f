/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * The fences of byte keys. Whole keys would take more room than the filter, so each block
 * has a separator: the shortest start of its first key that is above the key before. If
 * those two keys are equal, it is all of the key. The first block's is empty.
 */
#ifndef GF_SEPARATORS_H
#define GF_SEPARATORS_H

#include "core/basics/buffer.h"
#include "core/keys/bytes.h"

/* The section is a 32-bit count, that many of these, and then the separators' bytes. */
struct gf_disk_block {
	__le64 offset;
	__le32 end; /* of its separator, among those bytes */
} __packed;

/* Separators while a filter is being built. All zero is none. */
struct gf_separators {
	struct gf_buffer blocks;
	struct gf_buffer bytes;
	u32 count;
};

/**
 * gf_separators_add() - start the next block
 * @separators: those so far
 * @before: the last key of the block before, if there is one
 * @first: the first key of this one, which is not below that
 * @offset: where it starts in the run
 *
 * Context: may sleep.
 * Return: 0, -E2BIG or -ENOMEM.
 */
int gf_separators_add(struct gf_separators *separators, struct grafite_bytes before,
		      struct grafite_bytes first, u64 offset);

void gf_separators_free(struct gf_separators *separators);

/* The size of their section, and the section. There is at least one. */
u64 gf_separators_size(const struct gf_separators *separators);
void gf_separators_encode(const struct gf_separators *separators, u8 *out);

#endif

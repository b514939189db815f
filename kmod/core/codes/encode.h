/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* Writing a code set: plan it, which gives its size, and then encode it. */
#ifndef GF_CODES_ENCODE_H
#define GF_CODES_ENCODE_H

#include "codes.h"
#include "core/basics/buffer.h"

struct gf_planned_node;

struct gf_codes_plan {
	const u64 *codes;
	struct gf_planned_node *nodes;
	u32 nr_nodes;
	struct gf_buffer memory; /* that the nodes are in */
	u64 size; /* bytes */
};

/**
 * gf_codes_flat_bits() - estimate the size of a code set
 * @count: its codes
 * @width: the last less the first
 *
 * Return: the bits that it takes, without directory or children.
 */
u64 gf_codes_flat_bits(u64 count, u64 width);

/* The bytes of such a set in full, if none of its codes cluster. */
u64 gf_codes_flat_size(u64 count, u64 width);

/**
 * gf_codes_plan() - lay out a code set
 * @plan: gets the layout. Free it with gf_codes_plan_free().
 * @codes: sorted and distinct. They must outlive the plan.
 * @count: how many, at least one
 *
 * Context: may sleep.
 * Return: 0, -ENOMEM or -EINTR.
 */
int gf_codes_plan(struct gf_codes_plan *plan, const u64 *codes, u32 count);

void gf_codes_plan_free(struct gf_codes_plan *plan);

/**
 * gf_codes_encode() - write a code set
 * @plan: its layout
 * @out: room for the plan's size
 *
 * Context: may sleep.
 * Return: 0 or -EINTR.
 */
int gf_codes_encode(const struct gf_codes_plan *plan, u8 *out);

#endif

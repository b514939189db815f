/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* Checking and opening a code set that came from outside. */
#ifndef GF_CODES_LOAD_H
#define GF_CODES_LOAD_H

#include "codes.h"

/**
 * gf_codes_validate() - check that any probe of a code set stays within it
 * @bytes: the set
 * @size: its bytes
 *
 * Context: may sleep.
 * Return: 0, -EBADMSG or -EINTR.
 */
int gf_codes_validate(const u8 *bytes, u64 size);

/**
 * gf_codes_open() - use a code set in place
 * @codes: gets it
 * @bytes: a valid set
 * @size: its bytes
 */
void gf_codes_open(struct gf_codes *codes, const u8 *bytes, u64 size);

/**
 * gf_codes_sizes() - say where a code set's bytes go
 * @codes: the set
 * @streams: gets the bytes of the streams
 * @index: gets those of the nodes and their directories
 */
void gf_codes_sizes(const struct gf_codes *codes, u64 *streams, u64 *index);

#endif

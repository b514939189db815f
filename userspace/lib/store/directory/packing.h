/* SPDX-License-Identifier: MIT */
/* While gzip or gunzip works on a file, its rows are there twice, and the second time cut short. */
#ifndef DIRECTORY_PACKING_H
#define DIRECTORY_PACKING_H

#include "scan.h"

/*
 * NAME and NAME.gz are twins. One is a copy if it may still have its writer, and holds nothing but
 * the start of the other, which is no copy. Then it has no row of its own. Sets every member's
 * is_copy, and gives whether there are any.
 */
bool gf_mark_copies(struct gf_records *records, const struct gf_scan *scan);

/* Whether the member's twin is marked as a copy. */
bool gf_has_copy(const struct gf_records *records, const struct gf_member *member);

#endif

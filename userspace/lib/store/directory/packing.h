/* SPDX-License-Identifier: MIT */
/* While gzip works on a file, its rows are there twice, and the second time cut short. */
#ifndef DIRECTORY_PACKING_H
#define DIRECTORY_PACKING_H

#include "scan.h"

/*
 * Whether the member is NAME.gz, may still have its writer, and unpacks to nothing but the start
 * of the member NAME. Then it has no row of its own.
 */
bool gf_is_being_packed(const struct gf_directory *directory, const struct gf_scan *scan,
			const struct gf_member *member);

/* Whether a survey has found such a copy of this member. */
bool gf_has_copy(const struct gf_records *records, const struct gf_member *member);

#endif

/* SPDX-License-Identifier: MIT */
/* A sample of scans, as a builder takes it. */
#ifndef LIB_SCANS_H
#define LIB_SCANS_H

#include "filter.h"

/* For qsort(): orders ranges of byte keys by lo, then by hi, then by upper. */
int gf_compare_scans(const void *left, const void *right);

/* Gives @options a sorted copy of @scans, which may be NULL. free() it. 0 or -ENOMEM. */
int gf_scans_copy(struct grafite_scans *scans, struct gf_options *options);

#endif

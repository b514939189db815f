/* SPDX-License-Identifier: MIT */
/* Searching members without the module. A filter is touched only if its bounds meet the range. */
#ifndef DIRECTORY_SEARCH_H
#define DIRECTORY_SEARCH_H

#include "records.h"

/**
 * struct gf_search - the members that the module does not answer for; start with zeros
 * @shelf: their filters
 * @whole: a span for each that has no filter to ask
 * @tree: the others, by their first keys
 */
struct gf_search {
	struct gf_shelf *shelf;
	struct array whole;
	struct array tree;
};

/* The records must outlast it, unchanged. */
int gf_search_init(struct gf_search *search, const struct gf_records *records);
void gf_search_free(struct gf_search *search);

/* Appends the spans of one range to the result's. 0, -ENOMEM, or that of a bad range. */
int gf_search_range(const struct gf_search *search, struct gf_range_array ranges, uint32_t index,
		    struct gf_result *result);

#endif

/* SPDX-License-Identifier: MIT */
/* What a file and its filter must be for the records to say that the one describes the other. */
#ifndef DIRECTORY_ADMIT_H
#define DIRECTORY_ADMIT_H

#include <limits.h>

#include "edit.h"

/*
 * Opens a member to learn its bytes, and updates how it was seen. Gives the descriptor. -ETXTBSY
 * says that it has a writer or has just changed, and -ENOLCK that it can have no filter.
 */
int gf_admit_open(const struct gf_records *records, struct gf_member *member);

/* Once the bytes have been read: gives it the filter, or fails as above or with -EDOM. */
int gf_admit_filter(struct gf_edit *edit, struct gf_member *member, int fd,
		    const struct grafite_filter *filter);

/* Whether any types and any recipe would do. */
bool gf_is_blank(const struct gf_records *records);

/* The path of an open file from the directory, or -EXDEV if it is not below it. */
int gf_name_of(const struct gf_directory *directory, int fd, char name[PATH_MAX]);

#endif

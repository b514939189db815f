/* SPDX-License-Identifier: MIT */
/* Finding the files of added members that are no longer where they were. */
#ifndef DIRECTORY_RENAMES_H
#define DIRECTORY_RENAMES_H

#include "records.h"

/*
 * Looks for a member's file under another name in its own folder, and asks about no other file.
 * It may be elsewhere if this gives false.
 */
bool gf_find_new_name(const struct gf_directory *directory, const struct gf_member *member,
		      char name[PATH_MAX]);

/* Calls @found for each file in any subfolder that has the inode number of an added member. */
int gf_find_added(const struct gf_records *records, int (*found)(void *context, const char *path),
		  void *context);

#endif

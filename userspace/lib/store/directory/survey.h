/* SPDX-License-Identifier: MIT */
/* Bringing a copy of the records up to date with the files that are there. */
#ifndef DIRECTORY_SURVEY_H
#define DIRECTORY_SURVEY_H

#include "hold.h"
#include "records.h"

/*
 * Members follow their files through renames, matching files join and leave, and each member
 * learns whether its filter still describes it. That reads a file only if its size is right and
 * nothing else can tell. With a hold on the module's copy, it sets is_watched.
 */
int gf_survey(struct gf_records *records, struct gf_hold hold);

/* The error for a member that is missing or doubtful, and otherwise 0. */
int gf_check_member(const struct gf_directory *directory, const struct gf_member *member);

#endif

/* SPDX-License-Identifier: MIT */
/* Asking the module's copy of a keyspace, but only while it is that of the right records. */
#ifndef DIRECTORY_HOLD_H
#define DIRECTORY_HOLD_H

#include "directory.h"

/**
 * struct gf_hold - the copy that has some tag
 * @version: its version in the module; zero if there is no such copy to ask
 * @id: a hold on that version. Only the owner gets one. Without, each call checks the version.
 * @is_denied: there may be a copy, but this user cannot read all of its files
 */
struct gf_hold {
	uint64_t version;
	uint64_t id;
	bool is_denied;
};

struct gf_hold gf_hold(const struct gf_directory *directory, uint64_t tag);
void gf_release(const struct gf_directory *directory, struct gf_hold *hold);

/* The same with nothing to release. */
struct gf_hold gf_peek(const struct gf_directory *directory, uint64_t tag);

/* As the module's calls of these names. -EAGAIN if that version is not to be had any more. */
int gf_held_list(const struct gf_directory *directory, struct gf_hold hold,
		 struct grafite_listing **listing);
int gf_held_describe(const struct gf_directory *directory, struct gf_hold hold, uint64_t id,
		     struct grafite_description **description);
int gf_held_query(const struct gf_directory *directory, struct gf_hold hold,
		  struct gf_range_array ranges, struct grafite_result **result);
int gf_held_check(const struct gf_directory *directory, struct gf_hold hold,
		  const struct grafite_span *spans, size_t count);

/* For a negative errno of a query, with the module or without. */
int gf_fail_query(const struct gf_directory *directory, int err);

#endif

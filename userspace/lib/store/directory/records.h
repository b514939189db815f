/* SPDX-License-Identifier: MIT */
/* Reading a keyspace's records, into a copy that its reader is free to change. */
#ifndef DIRECTORY_RECORDS_H
#define DIRECTORY_RECORDS_H

#include "shelf.h"

/**
 * enum gf_records_state - what was found
 * @GF_RECORDS_NONE: the keyspace does not exist
 * @GF_RECORDS_WHOLE: it is known which files are members
 * @GF_RECORDS_OLD: likewise, from records of format 1. None has a filter yet.
 * @GF_RECORDS_DAMAGED: it exists, and its members are not known
 */
enum gf_records_state { GF_RECORDS_NONE, GF_RECORDS_WHOLE, GF_RECORDS_OLD, GF_RECORDS_DAMAGED };

/**
 * struct gf_records - one keyspace; start with zeros
 * @folder: where it is recorded
 * @state: what was found
 * @head: its head
 * @members: its struct gf_member, by id
 * @shelf: their filters, or NULL
 * @can_append: all three logs are sound
 * @is_changed: @head is not as it is recorded
 * @dropped: the uint64_t ids of recorded members that have been taken out of @members
 * @logs: the mapped logs of members and of bounds
 * @memory: a pointer to each allocation that @head and @members point into
 */
struct gf_records {
	struct gf_folder folder;
	enum gf_records_state state;
	struct gf_head head;
	struct array members;
	struct gf_shelf *shelf;
	bool can_append;
	bool is_changed;
	struct array dropped;
	struct grafite_bytes logs[GF_LOG_FILTERS];
	struct array memory;
};

/* NOLINTBEGIN(bugprone-macro-parentheses): @member is the name of a variable. */
#define gf_for_each_member(member, records)                                                    \
	for (struct gf_member *member = (records)->members.items;                              \
	     member &&                                                                         \
	     member < (struct gf_member *)(records)->members.items + (records)->members.count; \
	     member++)
/* NOLINTEND(bugprone-macro-parentheses) */

/* With the folder open: reads the head alone. Without a sound one, its version is zero. */
int gf_records_read_head(struct gf_records *records);

/* Reads all, in place of what was read before, and sets the state. */
int gf_records_read(struct gf_records *records);

/* For whole records: whether there has been no commit since they were read. */
bool gf_records_are_current(const struct gf_records *records);

/* Fails unless the state says which files are members. */
int gf_records_check(const struct gf_records *records);

/* Forgets all that was read. The folder stays open. */
void gf_records_clear(struct gf_records *records);
void gf_records_free(struct gf_records *records);

/* A copy that lives as long as the records, with a NUL behind it; or NULL. */
void *gf_records_keep(struct gf_records *records, const void *bytes, size_t size);

struct gf_member *gf_records_find(const struct gf_records *records, uint64_t id);
bool gf_records_have_name(const struct gf_records *records, const char *name);

/* Adds a member with this name, and with an id above all others unless one is given. */
int gf_records_add(struct gf_records *records, const char *name, const uint64_t *id,
		   struct gf_member **member);

/* Takes out the members that have GF_REMOVED. */
int gf_records_prune(struct gf_records *records);

/* Reads one record of format 1, into memory for the caller to free. */
int gf_records_read_old(struct gf_records *records, uint64_t id, struct gf_member *member,
			struct grafite_filter **filter, void **memory);

/* Gives the member the filter's note if that is a recipe, which is then the keyspace's too. */
int gf_records_take_recipe(struct gf_records *records, struct gf_member *member,
			   const struct grafite_filter *filter);

#endif

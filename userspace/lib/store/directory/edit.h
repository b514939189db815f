/* SPDX-License-Identifier: MIT */
/*
 * Changing a keyspace's records. What has changed is appended to the logs, and counts from the
 * moment at which a new head is renamed over the old one.
 */
#ifndef DIRECTORY_EDIT_H
#define DIRECTORY_EDIT_H

#include "records.h"

/**
 * struct gf_edit - a change under way
 * @records: the copy to change
 * @base_tag: the tag that they had, or zero if no copy with that tag can be built on
 * @logs: their descriptors, once @has_logs
 * @has_logs: see @logs
 * @is_anew: the logs are of a new epoch
 * @has_traces: it has written what no head tells of yet
 */
struct gf_edit {
	struct gf_records records;
	uint64_t base_tag;
	int logs[GF_NR_LOGS];
	bool has_logs;
	bool is_anew;
	bool has_traces;
};

/* Locks the folder, reads the records, and brings those of format 1 up to date. */
int gf_edit_begin(struct gf_edit *edit, struct gf_directory *directory, bool wait);

/* The same for records that were read into it with no lock. -EBUSY if they are out of date. */
int gf_edit_resume(struct gf_edit *edit);

/* Undoes what was not published, and unlocks. The records are still to be freed. */
void gf_edit_end(struct gf_edit *edit);

/* Whether a commit would change anything. */
bool gf_edit_is_needed(const struct gf_edit *edit);

/* Stores a filter that describes the member as it was seen. NULL takes its filter away. */
int gf_edit_set_filter(struct gf_edit *edit, struct gf_member *member,
		       const struct grafite_filter *filter);

/* Says that this placed file is to be deleted unless it is a member when the edit is over. */
int gf_edit_intend(struct gf_edit *edit, uint64_t number);

/* The two halves of a commit. The first does all that may fail for lack of room or rights. */
int gf_edit_prepare(struct gf_edit *edit);
int gf_edit_publish(struct gf_edit *edit);

/* Makes records that are damaged those of a keyspace that does not exist. No file is deleted. */
int gf_edit_start_afresh(struct gf_edit *edit);

/* In place of gf_edit_prepare(): the commit is to remove the keyspace. */
int gf_edit_prepare_removal(struct gf_edit *edit);

#endif

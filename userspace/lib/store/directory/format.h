/* SPDX-License-Identifier: MIT */
/* Heads and members as bytes. What is decoded points into those bytes. */
#ifndef DIRECTORY_FORMAT_H
#define DIRECTORY_FORMAT_H

#include "member.h"

/* The log of members starts with how much of it was committed, to expose an outdated head. */
#define GF_LOG_START sizeof(uint64_t)

/* Whether a path stays below the directory. */
bool gf_is_member_name(const char *name);

/* These append to arrays of bytes, and give false if memory ran out. */
bool gf_encode_head(const struct gf_head *head, uint32_t keyspace, struct array *bytes);
bool gf_encode_member(const struct gf_member *member, struct array *entries, struct array *bounds);

/* 0, -ENOMEM, -EBADMSG, or -EPROTONOSUPPORT for a later format. Free the stamps in any case. */
int gf_decode_head(struct grafite_bytes bytes, uint32_t keyspace, struct gf_head *head);

/* Fills an array with struct gf_member, by id. With no @bounds, none has a filter. */
int gf_decode_members(const struct gf_head *head, struct grafite_bytes entries,
		      struct grafite_bytes bounds, struct array *members);

/* For a log whose head is lost: whether any entry that can be read has GF_ADDED. */
bool gf_has_added_entry(struct grafite_bytes entries);

/* A record of format 1, which had a file for each member, with its image at the end. */
int gf_decode_old_record(struct grafite_bytes bytes, uint32_t keyspace, struct gf_head *head,
			 struct gf_member *member, struct grafite_bytes *name,
			 struct grafite_bytes *image);

#endif

/* SPDX-License-Identifier: MIT */
/*
 * The roster is the store's own record at the end of the data: which runs there are, and which
 * bytes the store has written. This file keeps its two heads, and knows its list only as bytes.
 * docs/metadata-format.md explains it.
 *
 * A change writes ahead of its commit, to the head that is not in force. The commit then puts that
 * one in force by giving the device its history, so no kill or crash can split the two.
 */
#ifndef STORE_DISK_ROSTER_H
#define STORE_DISK_ROSTER_H

#include <linux/dm-grafite.h>

#include "io.h"
#include "lib/array.h"

#define GF_MAX_CLAIMS 252

/**
 * enum gf_roster_flags - what a list may lack, of the keyspaces that the log has lost
 * @GF_ROSTER_BEHIND: what was committed past the store
 * @GF_ROSTER_PARTIAL: even runs that the store placed
 */
enum gf_roster_flags {
	GF_ROSTER_BEHIND = 1 << 0,
	GF_ROSTER_PARTIAL = 1 << 1,
};

struct gf_roster_claim {
	__le64 start;
	__le64 end;
};

struct gf_roster_head {
	__u8 magic[8];
	__le32 crc;
	__le32 flags;
	__le64 disk_id;
	__le64 serial;
	__le64 history;
	__le64 list_size;
	__le32 list_crc;
	__le32 half;
	__le32 nr_claims;
	__le32 reserved;
	struct gf_roster_claim claims[GF_MAX_CLAIMS];
};

/**
 * struct gf_roster - a roster, or the place for one
 * @io: its device
 * @start: its first byte
 * @end: the first byte behind it
 * @head: the head that is in force or else the latest, with the latest claims
 * @spare: the other head's number
 * @exists: the device has one. Otherwise @head is that of an empty one.
 * @is_current: @head has the device's history
 * @flags: enum gf_roster_flags
 */
struct gf_roster {
	struct gf_io *io;
	uint64_t start;
	uint64_t end;
	struct gf_roster_head head;
	unsigned int spare;
	bool exists;
	bool is_current;
	uint32_t flags;
};

/* Sets only @start and @end. They are equal if the device can have no roster. */
void gf_roster_locate(struct gf_roster *roster, uint64_t formatted_size);

/* Reads the heads of a roster that has been located. */
int gf_roster_open(struct gf_roster *roster, struct gf_io *io, uint64_t disk_id, uint64_t history);

/* Fills an empty array with the list. One that is damaged has no bytes, and sets both flags. */
int gf_roster_read(struct gf_roster *roster, struct array *list);

/* Notes that the store writes these bytes. If the claims are too many, the smallest goes. */
void gf_roster_claim(struct gf_roster *roster, uint64_t start, uint64_t end);

/* Writes the claims. */
int gf_roster_save(struct gf_roster *roster);

bool gf_roster_has_room(const struct gf_roster *roster, size_t more);

/* Adds to the list, for the time when the device has this history. */
int gf_roster_append(struct gf_roster *roster, const struct array *more, uint64_t history);

/* Durably replaces the list by one that is in force now. If it is too long, none is. */
int gf_roster_replace(struct gf_roster *roster, const struct array *list, uint64_t history,
		      uint32_t flags);

#endif

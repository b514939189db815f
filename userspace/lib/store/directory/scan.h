/* SPDX-License-Identifier: MIT */
/*
 * Which files a directory has: those that match the pattern, and those that have a member's name.
 */
#ifndef DIRECTORY_SCAN_H
#define DIRECTORY_SCAN_H

#include "records.h"

/**
 * struct gf_found - a regular file
 * @name: its path from the directory
 * @now: what it is
 * @device: its filesystem
 * @matches: it matches the pattern
 * @is_taken: for the caller: a member has this name
 * @is_claimed: for the caller: a member has this file, under any name
 */
struct gf_found {
	char *name;
	struct gf_identity now;
	dev_t device;
	bool matches;
	bool is_taken;
	bool is_claimed;
};

/**
 * struct gf_scan - what was found; start with zeros
 * @files: struct gf_found, by name
 * @by_inode: pointers to the same, by inode and then by name
 * @stamps: a struct gf_stamp for each folder that was looked at
 * @is_unstamped: the stamps may not tell of a file, as of one behind a symbolic link
 */
struct gf_scan {
	struct array files;
	struct gf_found **by_inode;
	struct array stamps;
	bool is_unstamped;
};

/* With @far, it also looks for the added members' files in all subfolders. Free it in any case. */
int gf_scan(struct gf_scan *scan, const struct gf_records *records, bool far);
void gf_scan_free(struct gf_scan *scan);

struct gf_found *gf_scan_find(const struct gf_scan *scan, const char *name);

/* Where the files with this inode number start in @by_inode. NULL follows the last of all. */
struct gf_found **gf_scan_find_inode(const struct gf_scan *scan, uint64_t inode);

/* Whether there are stamps, and no name in their folders has changed since. */
bool gf_stamps_hold(const struct gf_directory *directory, const struct array *stamps);

bool gf_matches(const char *pattern, const char *name);

#endif

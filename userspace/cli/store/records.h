/* SPDX-License-Identifier: MIT */
/*
 * The folder .grafite of a directory, with one file for each extent that add put there.
 * docs/files.md gives the format.
 */
#ifndef RECORDS_H
#define RECORDS_H

#include <sys/stat.h>

#include "cli/input/input.h"
#include "run.h"

struct records;

/* Which extent a record is of. */
struct record_name {
	uint32_t keyspace;
	uint64_t id;
};

/**
 * struct run_record - what is recorded of a run
 * @file: its name in the directory
 * @types: those of its keys
 * @inode: its inode number when it was sealed
 * @size: likewise its size
 * @changed: likewise its ctime
 * @recent: that ctime was so new that a later write might have got the same
 * @has_filter: otherwise it is "maybe" for every range
 * @image: that filter
 */
struct run_record {
	struct text file;
	struct key_types types;
	uint64_t inode;
	uint64_t size;
	struct timespec changed;
	bool recent;
	bool has_filter;
	struct text image;
};

/*
 * Opens and locks the folder of a directory, or makes it. Only its owner can read it, because
 * filters tell of keys. Close it even if this fails.
 */
enum status records_open(struct records **records, int directory, const char *name);
void records_close(struct records *records);

/* Fills an array with struct record_name, by keyspace and id. */
enum status records_list(const struct records *records, struct array *names);

/* The record points into @input, which the caller closes even if this fails. */
enum status records_read(const struct records *records, struct record_name name,
			 struct input *input, struct run_record *record);

/* Gives NULL, or what is wrong with the bytes. The image is not looked at. */
const char *record_parse(struct text bytes, struct record_name name, struct run_record *record);

/* These two are durable, and do all or nothing. */
enum status records_write(const struct records *records, struct record_name name,
			  const struct run_record *record);
enum status records_remove(const struct records *records, struct record_name name);

#endif

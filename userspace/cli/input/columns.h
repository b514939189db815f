/* SPDX-License-Identifier: MIT */
/* Which fields of a key file hold the key and the group, and whether a header names them. */
#ifndef COLUMNS_H
#define COLUMNS_H

#include "key-file.h"
#include "rows.h"

#define NO_COLUMN SIZE_MAX

/* Indexes from 0. One that is given by name is NO_COLUMN until the header is read. */
struct columns {
	size_t key;
	size_t group;
	bool named;
};

enum status columns_begin(struct columns *columns, const struct key_layout *layout);

/* Takes the file's first row, and tells whether it is a header. */
enum status columns_settle(struct columns *columns, const struct key_layout *layout,
			   const struct row *row, bool *header);

/* Prints a command that would sort the file, whose first lines stay as they are. */
void columns_advise_sort(const struct columns *columns, enum grafite_key_type type,
			 const char *path, char separator, uint64_t first_lines);

#endif

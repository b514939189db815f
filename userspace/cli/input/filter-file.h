/* SPDX-License-Identifier: MIT */
/* A filter from a file. */
#ifndef FILTER_FILE_H
#define FILTER_FILE_H

#include "input.h"
#include "cli/common/key.h"

struct filter_file {
	struct grafite_filter *filter;
	struct grafite_filter_info info;
	struct key_types types;
	struct input input;
};

/* Close it even if this fails. */
enum status filter_file_open(struct filter_file *file, const char *path);
void filter_file_close(struct filter_file *file);

#endif

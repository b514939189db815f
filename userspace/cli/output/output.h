/* SPDX-License-Identifier: MIT */
/* Writing a file so that it is either whole or as it was before. */
#ifndef OUTPUT_H
#define OUTPUT_H

#include <stddef.h>

#include "cli/common/message.h"

/* Finds the mistakes that can be found before the work, such as a missing folder. */
enum status output_check(const char *path, const char *input_path);

/*
 * "-" is standard output. That, a pipe or a character device is written in place. A file gets no
 * reader whom the mode of the open file @source keeps out.
 */
enum status output_write(const char *path, const void *bytes, size_t size, int source);

#endif

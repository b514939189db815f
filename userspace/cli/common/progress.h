/* SPDX-License-Identifier: MIT */
/* One line of progress on standard error, if that is a terminal and the work takes a while. */
#ifndef PROGRESS_H
#define PROGRESS_H

#include <stdint.h>

/* Call it as often as is handy. Both counts are bytes, and the total is 0 if unknown. */
void progress_update(const char *task, uint64_t done, uint64_t total);

/* Announces a step that cannot report on itself, and will take long. */
void progress_step(const char *task);

void progress_clear(void);

#endif

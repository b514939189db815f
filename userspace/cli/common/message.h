/* SPDX-License-Identifier: MIT */
/* Exit statuses, and messages on standard error. */
#ifndef MESSAGE_H
#define MESSAGE_H

#include <stdbool.h>
#include <stdint.h>

/* A function that returns anything but STATUS_OK has said why. */
enum status {
	STATUS_OK = 0,
	STATUS_INPUT = 1,
	STATUS_PERMISSION = 2,
	STATUS_MEMORY = 3,
	STATUS_DEVICE = 4,
	STATUS_BUSY = 5,
	STATUS_INCOMPLETE = 6,
};

/* A line of a file from 1, or with 0 all of it. With a NULL file, the command line. */
struct position {
	const char *file;
	uint64_t line;
};

/* Prints one line, with control characters escaped. The position may be NULL. */
void note_at(const struct position *position, const char *format, ...)
	__attribute__((format(printf, 2, 3)));

/* While it is set, nothing is printed: for a first try that may fail. */
extern bool notes_are_muted;

#define note(...) note_at(NULL, __VA_ARGS__)
#define fail(result, ...) (note(__VA_ARGS__), (enum status)(result))
#define fail_at(position, ...) (note_at(position, __VA_ARGS__), (enum status)STATUS_INPUT)
#define fail_memory() fail(STATUS_MEMORY, "out of memory")

static inline const char *plural(uint64_t count)
{
	return count == 1 ? "" : "s";
}

/* Reports errno for a file. */
enum status fail_file(const char *path);

#endif

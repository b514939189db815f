/* SPDX-License-Identifier: MIT */
/* What tests need of the guest's kernel besides dm. Whatever fails here ends the case. */
#ifndef SYSTEM_H
#define SYSTEM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>
#include <unistd.h>

#include "tap.h"

#define COUNT(array) (sizeof(array) / sizeof(*(array)))
#define MIB (UINT64_C(1) << 20)
#define PAGE 4096

double seconds_now(void);

/* The limit only turns a hang into a failure. */
#define WAIT_UNTIL(condition)                                                               \
	do {                                                                                \
		const double give_up = seconds_now() + setting("WAIT_SECONDS", 60);         \
                                                                                            \
		while (!(condition)) {                                                      \
			tap_check(seconds_now() < give_up, #condition, __FILE__, __LINE__); \
			usleep(2000);                                                       \
		}                                                                           \
	} while (0)

bool on_kernel(const char *flavour);
/* A number from the environment. */
uint64_t setting(const char *name, uint64_t otherwise);
void shell(const char *command);

/* The start of a file, until the thread's next call. */
const char *file_text(const char *path);
/* Its number at @index, counted from 0. */
uint64_t file_number(const char *path, unsigned int index);
void file_put(const char *path, const char *text);

/* Zero pages that a child shares, followed by one that faults. */
void *map_pages(size_t size);

/* Runs @function in a child that dies with its parent. */
pid_t spawn(void (*function)(void));
/* Requires that it ends well. */
void join(pid_t child);
/* Requires that it was still alive. */
void kill_and_join(pid_t child);
/* Whether it sleeps in the kernel, and ordinary signals would not wake it. */
bool is_blocked(pid_t child);

#define CGROUP "/sys/fs/cgroup/grafite-test"

/* Moves this process to CGROUP. */
void cgroup_enter(void);
void cgroup_remove(void);
/* Bytes of kernel memory that are charged to it. */
uint64_t cgroup_kernel_memory(void);

#endif

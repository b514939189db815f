/* SPDX-License-Identifier: MIT */
/* What the fuzz targets share. Each defines write_seeds() and LLVMFuzzerTestOneInput(). */
#ifndef FUZZ_H
#define FUZZ_H

#include <assert.h>
#include <limits.h>
#include <locale.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
int LLVMFuzzerInitialize(int *argc, char ***argv);
static void write_seeds(void);

int LLVMFuzzerInitialize(int *argc, char ***argv)
{
	setlocale(LC_CTYPE, "C.UTF-8");
	setvbuf(stderr, NULL, _IOLBF, 0);
	if (getenv("FUZZ_CORPUS"))
		write_seeds();
	return 0;
}

static inline void write_seed(const void *bytes, size_t size)
{
	static unsigned int count;
	char path[PATH_MAX];
	FILE *file;

	snprintf(path, sizeof(path), "%s/seed-%u", getenv("FUZZ_CORPUS"), count++);
	file = fopen(path, "w");
	if (!file || fwrite(bytes, 1, size, file) != size || fclose(file))
		abort();
}

#define WRITE_SEED(literal) write_seed(literal, sizeof(literal) - 1)

/* The path of a file that holds these bytes, until the next call. */
static inline const char *as_file(const void *bytes, size_t size)
{
	static char path[32];
	static int fd = -1;

	if (fd < 0) {
		fd = memfd_create("input", 0);
		snprintf(path, sizeof(path), "/proc/self/fd/%d", fd);
	}
	if (ftruncate(fd, 0) || pwrite(fd, bytes, size, 0) != (ssize_t)size)
		abort();
	return path;
}

#endif

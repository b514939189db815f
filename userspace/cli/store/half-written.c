// SPDX-License-Identifier: MIT
#include "half-written.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

/* How far back the start of the row is searched for. */
#define MAX_HALF_ROW 65536
/* Where no lease tells of a writer, a file is at rest once it has not changed for this long. */
#define REST_SECONDS 3600

/* A read lease is refused while the file is open for writing. Its signal is ignored by default. */
static bool is_at_rest(int fd, uint64_t size)
{
	const bool is_closed = !fcntl(fd, F_SETSIG, SIGURG) && !fcntl(fd, F_SETLEASE, F_RDLCK);
	const bool is_open = !is_closed && errno == EAGAIN;
	struct stat file;

	if (is_closed)
		fcntl(fd, F_SETLEASE, F_UNLCK);
	if (is_open || fstat(fd, &file) || (uint64_t)file.st_size != size)
		return false;
	return is_closed || time(NULL) - file.st_mtime > REST_SECONDS;
}

uint64_t half_written_length(int fd, uint64_t size, enum grafite_format format)
{
	const uint64_t count = MIN(size, MAX_HALF_ROW);
	static char end[MAX_HALF_ROW];
	char start[2] = "";

	if (is_at_rest(fd, size) || pread(fd, start, sizeof(start), 0) < 0 ||
	    !memcmp(start, "\x1f\x8b", sizeof(start)))
		return 0;
	if (format != GRAFITE_FORMAT_TEXT)
		return size % sizeof(uint64_t);
	if (pread(fd, end, count, (off_t)(size - count)) != (ssize_t)count)
		return 0;
	for (uint64_t at = count; at; at--)
		if (end[at - 1] == '\n' || end[at - 1] == '\r')
			return count - at;
	return count == size ? size : 0;
}

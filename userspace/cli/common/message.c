// SPDX-License-Identifier: MIT
#include "message.h"

#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "progress.h"
#include "text.h"

bool notes_are_muted;

void note_at(const struct position *position, const char *format, ...)
{
	char line[3 * PATH_MAX];
	va_list arguments;
	int used = 0;

	if (notes_are_muted)
		return;
	if (position && position->file && !position->line)
		used = snprintf(line, sizeof(line), "%.*s: ", PATH_MAX, position->file);
	else if (position && position->file)
		used = snprintf(line, sizeof(line), "%.*s: line %" PRIu64 ": ", PATH_MAX,
				position->file, position->line);
	va_start(arguments, format);
	vsnprintf(line + used, sizeof(line) - used, format, arguments);
	va_end(arguments);

	progress_clear();
	fputs("grafitectl: ", stderr);
	text_escape(stderr, text_of(line), "");
	fputc('\n', stderr);
}

enum status fail_file(const char *path)
{
	int error = errno;

	note("%s: %s", path, strerror(error));
	switch (error) {
	case EACCES:
	case EPERM:
	case EROFS:
		return STATUS_PERMISSION;
	case ENOMEM:
		return STATUS_MEMORY;
	case EBUSY:
		return STATUS_BUSY;
	case EDQUOT:
	case EFBIG:
	case EIO:
	case ENOSPC:
	case EPIPE:
		return STATUS_INCOMPLETE;
	default:
		return STATUS_INPUT;
	}
}

// SPDX-License-Identifier: MIT
#include "failure.h"

#include <grafite.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

/* Room for two paths and the words around them. */
#define SENTENCE_SIZE (2 * PATH_MAX + 512)

static _Thread_local char last_error[SENTENCE_SIZE];

const char *grafite_last_error(void)
{
	return last_error;
}

void gf_set_last_error(const char *format, ...)
{
	char sentence[SENTENCE_SIZE]; /* The new one may quote the old. */
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(sentence, sizeof(sentence), format, arguments);
	va_end(arguments);
	memcpy(last_error, sentence, strlen(sentence) + 1);
}

static const char *const advice[] = {
	[EACCES] =
		"no permission: run as root, or get read access to the device to query it and write access to change it",
	[EAGAIN] = "a run changed while it was read: try again",
	[EDQUOT] =
		"its filters would pass max_memory: build them with fewer --bits, or raise the cap with 'dmsetup reload', which keeps the extents",
	[ENODEV] = "not a grafite device: 'grafitectl status' shows those that are",
	[ENOMEM] = "out of memory",
	[ENOPKG] = "the dm-grafite module is not loaded: run 'modprobe dm-grafite'",
	[ENOPROTOOPT] =
		"the loaded dm-grafite module is older than this program: close its devices, and load the module again",
	[ENOTBLK] =
		"neither a directory nor a block device: give the NAME from 'grafitectl open'; for a filter's file, use probe or dump",
	[EPERM] = "no permission: run as root, on a device that is not read-only",
	[EPROTONOSUPPORT] = "the filter needs a later module: update dm-grafite",
	[EROFS] = "the device is read-only",
	[ESTALE] = "its table was replaced, which ended its catalog: try again",
};

int gf_fail_call(const char *name, int err)
{
	const unsigned int number = -err;

	if (number < sizeof(advice) / sizeof(*advice) && advice[number])
		return gf_fail(err, "%s: %s", name, advice[number]);
	return gf_fail(err, "%s: %s", name, grafite_strerror(err));
}

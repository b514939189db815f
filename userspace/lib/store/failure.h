/* SPDX-License-Identifier: MIT */
/*
 * The sentence behind grafite_last_error(). Its advice must be safe to follow blindly: dropping a
 * run, loading only some of them and moving one to another keyspace all hide rows.
 */
#ifndef STORE_FAILURE_H
#define STORE_FAILURE_H

#include <errno.h>

void gf_set_last_error(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Leaves the sentence, and is the negative errno @err. */
#define gf_fail(err, ...) (gf_set_last_error(__VA_ARGS__), (err))

#define gf_fail_memory() gf_fail(-ENOMEM, "out of memory")

/* For a system call on @name that has just failed. */
static inline int gf_fail_errno(const char *name)
{
	const int err = errno > 0 ? -errno : -EIO;

	return gf_fail(err, "%s: %m", name);
}

/* For a negative errno from a call of the module, on the store @name. Gives it back. */
int gf_fail_call(const char *name, int err);

#endif

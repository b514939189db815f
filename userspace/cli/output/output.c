// SPDX-License-Identifier: MIT
#include "output.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "lib/array.h"

static const int interrupts[] = { SIGHUP, SIGINT, SIGQUIT, SIGTERM };
static char temporary[PATH_MAX + 32];

static const char *folder_of(const char *path)
{
	static char copy[PATH_MAX];

	snprintf(copy, sizeof(copy), "%s", path);
	return dirname(copy);
}

enum status output_check(const char *path, const char *input_path)
{
	struct stat out, in;

	if (!strcmp(path, "-") && isatty(STDOUT_FILENO))
		return fail(STATUS_INPUT, "a filter is binary: give -o a file, or use a pipe");
	if (!strcmp(path, "-"))
		return STATUS_OK;
	if (stat(path, &out))
		return errno != ENOENT || access(folder_of(path), W_OK) ? fail_file(path) :
									  STATUS_OK;
	if (S_ISDIR(out.st_mode) || S_ISBLK(out.st_mode))
		return fail(STATUS_INPUT, "%s: is a %s: give -o a file", path,
			    S_ISDIR(out.st_mode) ? "folder" : "block device");
	if (S_ISREG(out.st_mode) &&
	    !(strcmp(input_path, "-") ? stat(input_path, &in) : fstat(STDIN_FILENO, &in)) &&
	    in.st_dev == out.st_dev && in.st_ino == out.st_ino)
		return fail(STATUS_INPUT,
			    "%s: is the input, and would be lost: give -o another file", path);
	return access(path, W_OK) ? fail_file(path) : STATUS_OK;
}

static bool write_all(int fd, const char *bytes, size_t size)
{
	while (size) {
		ssize_t written = write(fd, bytes, size);

		if (written < 0)
			return false;
		bytes += written;
		size -= written;
	}
	return true;
}

static void remove_and_die(int number)
{
	unlink(temporary);
	signal(number, SIG_DFL);
	raise(number);
}

/* Signals wait until the name is known, so that none can leave the file behind. */
static int create_temporary(const char *beside)
{
	sigset_t all, before;
	int fd;

	sigfillset(&all);
	sigprocmask(SIG_BLOCK, &all, &before);
	for (size_t i = 0; i < ARRAY_SIZE(interrupts); i++)
		if (signal(interrupts[i], remove_and_die) == SIG_IGN)
			signal(interrupts[i], SIG_IGN);
	snprintf(temporary, sizeof(temporary), "%s/.grafitectl-XXXXXX", folder_of(beside));
	fd = mkostemp(temporary, O_CLOEXEC);
	sigprocmask(SIG_SETMASK, &before, NULL);
	return fd;
}

static bool has_acl(int fd)
{
	return fgetxattr(fd, "system.posix_acl_access", NULL, 0) > 0;
}

/* The bits of a mode that let nobody read a new file who may not read its source. */
static mode_t bits_allowed(int fd, int source)
{
	struct stat from, to;

	if (fstat(source, &from) || fstat(fd, &to))
		return S_IRWXU;
	/* A pipe does not tell where its bytes come from. */
	if (!S_ISREG(from.st_mode) && !S_ISBLK(from.st_mode))
		return ACCESSPERMS;
	if (from.st_mode & S_IRGRP && from.st_mode & S_IROTH && !has_acl(source))
		return ACCESSPERMS;
	/* With an ACL, the group's bits speak for others than the group. */
	if (from.st_mode & S_IRGRP && !has_acl(source) && !has_acl(fd) &&
	    (from.st_gid == to.st_gid || !fchown(fd, -1, from.st_gid)))
		return S_IRWXU | S_IRWXG;
	return S_IRWXU;
}

static enum status replace(const char *path, mode_t mode, const void *bytes, size_t size,
			   int source)
{
	enum status status = STATUS_OK;
	int fd = create_temporary(path);

	if (fd < 0)
		return fail_file(path);
	/* Some file systems have no modes, and the file is of use without one. */
	fchmod(fd, mode & bits_allowed(fd, source));
	if (!write_all(fd, bytes, size) || fsync(fd) || rename(temporary, path)) {
		status = fail_file(path);
		unlink(temporary);
	}
	close(fd);
	return status;
}

static enum status write_in_place(const char *path, const void *bytes, size_t size)
{
	int fd = open(path, O_WRONLY | O_CLOEXEC);
	enum status status = fd >= 0 && write_all(fd, bytes, size) ? STATUS_OK : fail_file(path);

	if (fd >= 0)
		close(fd);
	return status;
}

enum status output_write(const char *path, const void *bytes, size_t size, int source)
{
	char target[PATH_MAX];
	mode_t mask = umask(0);
	struct stat st;

	umask(mask);
	if (!strcmp(path, "-"))
		return write_all(STDOUT_FILENO, bytes, size) ? STATUS_OK :
							       fail_file("standard output");
	if (stat(path, &st))
		return replace(path, 0666 & ~mask, bytes, size, source);
	if (!S_ISREG(st.st_mode))
		return write_in_place(path, bytes, size);
	/* A symbolic link stays one. */
	if (!realpath(path, target))
		return fail_file(path);
	return replace(target, st.st_mode & 0777, bytes, size, source);
}

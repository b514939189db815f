// SPDX-License-Identifier: MIT
#include "system.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>

double seconds_now(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec + now.tv_nsec / 1e9;
}

bool on_kernel(const char *flavour)
{
	return !strcmp(getenv("GUEST_KERNEL") ?: "", flavour);
}

uint64_t setting(const char *name, uint64_t otherwise)
{
	const char *text = getenv(name);
	uint64_t value;
	char *end;

	if (!text)
		return otherwise;
	value = strtoull(text, &end, 10);
	tap_check(*text && !*end, "a decimal value", name, 0);
	return value;
}

void shell(const char *command)
{
	tap_check(!system(command), "the command succeeds", command, 0);
}

const char *file_text(const char *path)
{
	static __thread char text[16384];
	FILE *file = fopen(path, "r");

	tap_check(!!file, "the file opens", path, 0);
	text[fread(text, 1, sizeof(text) - 1, file)] = 0;
	fclose(file);
	return text;
}

uint64_t file_number(const char *path, unsigned int index)
{
	char *next = (char *)file_text(path);

	while (index--)
		strtoull(next, &next, 10);
	return strtoull(next, NULL, 10);
}

void file_put(const char *path, const char *text)
{
	int fd = open(path, O_WRONLY | O_TRUNC);

	tap_check(write(fd, text, strlen(text)) == (ssize_t)strlen(text), text, path, 0);
	close(fd);
}

void *map_pages(size_t size)
{
	char *pages;

	size = (size + PAGE - 1) / PAGE * PAGE;
	pages = mmap(NULL, size + PAGE, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	CHECK(pages != MAP_FAILED && !mprotect(pages + size, PAGE, PROT_NONE));
	return pages;
}

pid_t spawn(void (*function)(void))
{
	pid_t child = fork();

	CHECK(child >= 0);
	if (child)
		return child;
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	function();
	_exit(EXIT_SUCCESS);
}

void join(pid_t child)
{
	int status;

	WAIT_UNTIL(waitpid(child, &status, WNOHANG) == child);
	CHECK_EQ(status, 0);
}

void kill_and_join(pid_t child)
{
	int status;

	kill(child, SIGKILL);
	WAIT_UNTIL(waitpid(child, &status, WNOHANG) == child);
	CHECK(WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL);
}

bool is_blocked(pid_t child)
{
	char path[64];

	snprintf(path, sizeof(path), "/proc/%d/stat", child);
	return strstr(file_text(path), ") D ");
}

void cgroup_enter(void)
{
	file_put("/sys/fs/cgroup/cgroup.subtree_control", "+memory");
	CHECK(!mkdir(CGROUP, 0755) || errno == EEXIST);
	file_put(CGROUP "/cgroup.procs", "0");
}

void cgroup_remove(void)
{
	WAIT_UNTIL(!rmdir(CGROUP) || errno == ENOENT);
}

uint64_t cgroup_kernel_memory(void)
{
	const char *line = strstr(file_text(CGROUP "/memory.stat"), "\nkernel ");

	CHECK(line);
	return strtoull(line + strlen("\nkernel "), NULL, 10);
}

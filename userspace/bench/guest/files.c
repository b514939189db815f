// SPDX-License-Identifier: MIT
/* Whether a reader of a directory pays for the files that its range does not meet. */
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "duel.h"
#include "mounts.h"

enum { CALLS = 100 };

struct directory {
	const char *path;
	uint64_t nr_files;
	int handle;
};

/* File i has the keys 100 * i and 100 * i + 50. */
static void fill(struct directory *directory)
{
	CHECK(!mkdir(directory->path, 0755) && !chdir(directory->path));
	directory->handle = bind_here();
	for (uint64_t id = 0; id < directory->nr_files; id++) {
		const uint64_t keys[] = { 100 * id, 100 * id + 50 };
		struct grafite_ioc_stage args = keys_args(id, 0, keys, COUNT(keys));
		char name[24];

		snprintf(name, sizeof(name), "%llu", args.id);
		args.length = 0;
		args.extent_flags = GRAFITE_EXTENT_WATCH;
		args.fd = open(name, O_RDONLY | O_CREAT, 0644);
		CHECK(!stage(directory->handle, args) && !close(args.fd));
	}
	CHECK_EQ(commit(directory->handle), 0);
}

static void ask(int handle, uint64_t file)
{
	struct grafite_ioc_hold peek = { .size = sizeof(peek), .flags = GRAFITE_HOLD_PEEK };

	CHECK_EQ(call(handle, GRAFITE_IOC_HOLD, &peek), 0);
	CHECK_EQ(count_spans(handle, 100 * file + 50, 100 * file + 50), 1);
}

static double ask_many(const struct directory *directory, bool bind_anew)
{
	double start;

	CHECK(!chdir(directory->path));
	start = seconds_now();
	for (uint64_t i = 0; i < CALLS; i++) {
		const int handle = bind_anew ? bind_here() : directory->handle;

		ask(handle, random() % directory->nr_files);
		if (bind_anew)
			close(handle);
	}
	return (seconds_now() - start) / CALLS;
}

static double as_a_lasting_reader(void *directory)
{
	return ask_many(directory, false);
}

static double as_a_new_reader(void *directory)
{
	return ask_many(directory, true);
}

static void measure(void)
{
	struct directory small = { .path = EXT4 "/small", .nr_files = 100 };
	struct directory large = { .path = EXT4 "/large", .nr_files = 10000 };

	mapper_set(STORE, STORE_TABLE DISK " 0 2 files on");
	shell("mkfs.ext4 -qF -b 4096 -N 12000 " STORE_PATH);
	mount_one(EXT4);
	fill(&small);
	fill(&large);

	duel_heading("Time among so many watched files", "100", "10,000");
	duel("HOLD and QUERY", (struct side){ as_a_lasting_reader, &small },
	     (struct side){ as_a_lasting_reader, &large }, "at most 2");
	become(STRANGER);
	duel("the same by another user, with BIND", (struct side){ as_a_new_reader, &small },
	     (struct side){ as_a_new_reader, &large }, "at most 2");
}

int main(void)
{
	setvbuf(stdout, NULL, _IOLBF, 0);
	join(spawn(measure));
	unmount_one(EXT4);
	store_cleanup();
	return 0;
}

// SPDX-License-Identifier: MIT
/* Who may use a directory: nobody learns the keys of a file that they cannot read. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "mounts.h"

/* Requires that all calls which tell of keys agree, and leaves the caller as OWNER. */
static bool may_ask(uid_t user)
{
	struct grafite_ioc_hold peek = { .size = sizeof(peek), .flags = GRAFITE_HOLD_PEEK };
	struct grafite_ioc_describe describe = { .size = sizeof(describe), .id = 1 };
	struct grafite_ioc_list list = list_args(NULL, 0);
	int handle, err;

	become(user);
	handle = bind_here();
	err = handle;
	if (handle >= 0) {
		err = call(handle, GRAFITE_IOC_LIST, &list);
		CHECK_EQ(call(handle, GRAFITE_IOC_HOLD, &peek), err);
		CHECK_EQ(call(handle, GRAFITE_IOC_DESCRIBE, &describe), err ?: -EMSGSIZE);
		CHECK_EQ(count_spans(handle, 10, 10) == -EACCES, !!err);
		close(handle);
	}
	CHECK(!err || err == -EACCES);
	become(OWNER);
	return !err;
}

static void try_modes(const char *root)
{
	const int handle = start_as_owner();
	struct grafite_ioc_hold hold = { .size = sizeof(hold) };
	struct grafite_ioc_mark mark = { .size = sizeof(mark), .id = 1, .version = 1 };
	int early;

	CHECK(!chmod("run", 0640) && !seal(handle, 1, "run"));
	CHECK(may_ask(OWNER) && may_ask(MEMBER) && !may_ask(STRANGER));
	CHECK(!chmod("run", 0644) && may_ask(STRANGER));

	become(STRANGER);
	early = bind_here();
	CHECK_EQ(watch(early, 2, "run"), -EACCES);
	CHECK_EQ(commit_to(early, 0, GRAFITE_COMMIT_REMOVE), -EACCES);
	CHECK_EQ(call(early, GRAFITE_IOC_HOLD, &hold), -EACCES);
	CHECK_EQ(call(early, GRAFITE_IOC_MARK, &mark), -EACCES);
	CHECK_EQ(count_spans(early, 10, 10), 1);
	become(OWNER);
	CHECK(!chmod("run", 0604) && !may_ask(MEMBER) && may_ask(OWNER));
	become(STRANGER);
	CHECK_EQ(count_spans(early, 10, 10), -EACCES);
	become(OWNER);
	CHECK(!chmod("run", 0644) && !chmod(".", 0754) && !may_ask(STRANGER) && !chmod(".", 0755));

	become(0);
	/* The test kernel's XFS has no ACLs. */
	if (!system("setfacl -m u:1002:- run 2>/dev/null"))
		CHECK(!may_ask(STRANGER));
	else
		CHECK(on_kernel("test") && !strcmp(root, XFS));
}

static void only_who_can_read_the_files_may_query(void)
{
	on_both(try_modes);
}

static void forget_cached_names(void)
{
	become(0);
	file_put("/proc/sys/vm/drop_caches", "2");
	become(OWNER);
}

static void try_moves(const char *root)
{
	const int handle = start_as_owner();

	(void)root;
	CHECK(!mkdir("inner", 0755) && !seal(handle, 1, "run"));
	CHECK(!rename("run", "run.1") && may_ask(STRANGER));
	CHECK(!rename("run.1", "inner/run") && !chmod("inner", 0700));
	CHECK(!may_ask(STRANGER) && !may_ask(MEMBER) && may_ask(OWNER));
	CHECK(!rename("inner/run", "run") && may_ask(STRANGER));

	/* A backup comes and goes. */
	CHECK(!link("run", "inner/backup"));
	forget_cached_names();
	CHECK(!unlink("inner/backup") && may_ask(STRANGER) && !is_stale(handle, 1));

	/* Only the backup is left, after an unlink and after a rename over the name. */
	CHECK(!link("run", "inner/backup") && !unlink("run") && !may_ask(STRANGER));
	CHECK(!rename("inner/backup", "run") && !link("run", "inner/backup") && may_ask(STRANGER));
	make_file("new", 'n');
	CHECK(!rename("new", "run") && !may_ask(STRANGER));

	/* A subfolder may be closed at any time, with no event for its files. */
	CHECK(!commit_drop(handle, 1) && !chmod("inner", 0755) && !seal(handle, 1, "inner/backup"));
	CHECK(!chmod("inner", 0700) && !may_ask(STRANGER) && may_ask(OWNER));
}

static void a_file_outside_the_directory_is_its_owners_alone(void)
{
	on_both(try_moves);
}

static void try_foreign_files(const char *root)
{
	const char *elsewhere = strcmp(root, EXT4) ? EXT4 "/run" : XFS "/run";
	int handle;

	make_file("roots", 'r');
	make_file(elsewhere, 'r');
	handle = start_as_owner();
	CHECK_EQ(seal(handle, 1, "roots"), -EPERM);
	CHECK_EQ(seal(handle, 1, elsewhere), -EXDEV);
	CHECK_EQ(seal(handle, 1, "."), -EINVAL);
	CHECK(!watch(handle, 1, "roots") && may_ask(OWNER));
	become(0);
	CHECK(!chmod("roots", 0600) && !may_ask(OWNER) && may_ask(0));
	CHECK(!commit_drop(handle, 1) && !seal(handle, 1, "run") && may_ask(OWNER));
}

static void the_file_of_another_may_be_watched_while_it_can_be_read(void)
{
	on_both(try_foreign_files);
}

static void try_stale_extents(const char *root)
{
	const int handle = start_as_owner();
	int stranger;

	(void)root;
	CHECK(!chmod("run", 0600) && !seal(handle, 1, "run"));
	CHECK_EQ(extent_of(handle, 1).bounds.hi.key, 20);
	CHECK(!unlink("run") && !add_file(handle, 0, 2, "gone", GRAFITE_EXTENT_STALE));
	become(STRANGER);
	stranger = bind_here();
	for (uint64_t id = 1; id <= 2; id++) {
		const struct grafite_extent extent = extent_of(stranger, id);

		CHECK(extent.flags && !extent.nr_keys);
		CHECK(!extent.bounds.lo.key && !extent.bounds.hi.key);
	}
	CHECK(count_spans(stranger, 10, 10) == 2 && count_spans(stranger, 99, 99) == 2);
}

static void a_stale_extent_tells_no_keys(void)
{
	on_both(try_stale_extents);
}

static void a_cursor_cannot_go_back_to_when_an_extent_was_fresh(void)
{
	const struct grafite_range range = grafite_range_of(0, 15, 15);
	struct grafite_ioc_hold hold = { .size = sizeof(hold) };
	struct grafite_span span;
	struct grafite_ioc_query query = query_args(&range, 1, &span, 1);
	int handle;

	CHECK(!chdir(EXT4) && !mkdir("forged", 0755) && !chdir("forged"));
	handle = start_as_owner();
	CHECK(!seal(handle, 1, "run") && !unlink("run") && !call(handle, GRAFITE_IOC_HOLD, &hold));
	query.hold = hold.hold;
	query.cursor = (struct grafite_cursor){ .within = 1, .next = 1, .stamp = 1 };
	CHECK_EQ(call(handle, GRAFITE_IOC_QUERY, &query), -EINVAL);
}

static void a_former_owner_has_no_rights(void)
{
	int handle;

	CHECK(!chdir(EXT4) && !mkdir("given", 0700) && !chdir("given"));
	handle = start_as_owner();
	CHECK_EQ(seal(handle, 1, "run"), 0);
	become(0);
	CHECK(!chown(".", STRANGER, STRANGER));
	become(OWNER);
	CHECK(commit_drop(handle, 1) == -EACCES && count_spans(handle, 10, 10) == -EACCES);
}

static void a_file_with_very_many_names_is_its_owners_alone(void)
{
	int handle;

	CHECK(!chdir(EXT4) && !mkdir("linked", 0755) && !chdir("linked"));
	handle = start_as_owner();
	CHECK(!mkdir("inner", 0755) && !seal(handle, 1, "run") && may_ask(STRANGER));
	for (int i = 0; i < 100; i++) {
		char name[32];

		snprintf(name, sizeof(name), "inner/%d", i);
		CHECK(!link("run", name));
	}
	CHECK(!may_ask(STRANGER) && may_ask(OWNER) && !is_stale(handle, 1));
}

static const struct tap_case cases[] = {
	TAP_CASE(only_who_can_read_the_files_may_query),
	TAP_CASE(a_file_outside_the_directory_is_its_owners_alone),
	TAP_CASE(the_file_of_another_may_be_watched_while_it_can_be_read),
	TAP_CASE(a_stale_extent_tells_no_keys),
	TAP_CASE(a_cursor_cannot_go_back_to_when_an_extent_was_fresh),
	TAP_CASE(a_former_owner_has_no_rights),
	TAP_CASE(a_file_with_very_many_names_is_its_owners_alone),
};

int main(int argc, char **argv)
{
	return mounts_main(argc, argv, cases, COUNT(cases));
}

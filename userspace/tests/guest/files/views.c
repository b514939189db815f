// SPDX-License-Identifier: MIT
/* A store's view for which the module answers alone must know when its copy falls short. */
#include <grafite.h>

#include "indexers.h"
#include "mounts.h"

static struct grafite_store *directory;
static struct grafite_result *result;

/* The one file has no filter, so it is in every answer. */
static void sync_a_log(void)
{
	const struct grafite_sync sync = { sizeof(sync), .match = "log*", .index = index_nothing };

	make_file("log", 1);
	CHECK_EQ(grafite_store_open(".", 0, GRAFITE_STORE_WRITE, &directory), 0);
	CHECK(grafite_store_device(directory));
	CHECK_EQ(grafite_store_sync(directory, &sync), 0);
}

static struct grafite_view *view_the_log(void)
{
	const struct grafite_range range = grafite_range_of(0, 1, 1);
	struct grafite_view *view;

	CHECK_EQ(grafite_view_begin(directory, &view), 0);
	CHECK_EQ(grafite_view_query(view, &range, 1, &result), 0);
	CHECK_EQ(result->nr_spans, 1);
	return view;
}

static void truncate_under_a_view(const char *root __attribute__((unused)))
{
	struct grafite_view *view;
	struct grafite_span span;

	sync_a_log();
	grafite_view_end(view_the_log());
	view = view_the_log();
	span = result->spans[0];
	CHECK(!truncate("log", 0));
	CHECK_EQ(grafite_view_open(view, &span), -EAGAIN);
	grafite_view_end(view);
	grafite_store_close(directory);
}

static void a_log_that_has_shrunk_is_read_again(void)
{
	on_both(truncate_under_a_view);
}

static const struct tap_case cases[] = {
	TAP_CASE(a_log_that_has_shrunk_is_read_again),
};

int main(int argc, char **argv)
{
	return mounts_main(argc, argv, cases, COUNT(cases));
}

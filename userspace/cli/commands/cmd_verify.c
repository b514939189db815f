// SPDX-License-Identifier: MIT
#include <errno.h>
#include <inttypes.h>

#include "commands.h"
#include "cli/output/report.h"
#include "cli/store/store.h"

static struct store store;
static struct table table = { .name = "extents" };
static enum status printed;
static uint64_t counts[GRAFITE_CHECKSUM_NONE + 1];

static const struct option_spec options[] = {
	{ "keyspace", "N", "only this set of extents (default: all)", option_keyspace, &store },
	JSON_OPTION,
	{},
};

static void print_result(void *context __attribute__((unused)), const struct grafite_extent *extent,
			 enum grafite_checksum checksum)
{
	static const char *const names[] = { "ok", "differs", "none" };
	const struct cell cells[] = {
		cell_count("keyspace", store.keyspace),
		cell_word("id", extent->id),
		cell_text("state", extent->flags & GRAFITE_SPAN_STALE ? "stale" : "ok"),
		cell_text("checksum", names[checksum]),
	};

	counts[checksum]++;
	printed = printed ?: table_add(&table, cells, ARRAY_SIZE(cells));
	if (checksum == GRAFITE_CHECKSUM_DIFFERS)
		note_differs(&store, extent->id);
}

static int verify_as(uint32_t flags)
{
	struct grafite_store *handle = NULL;
	int error = grafite_store_open(store.name, store.keyspace, flags, &handle);

	if (!error)
		error = grafite_store_verify(handle, print_result, NULL);
	grafite_store_close(handle);
	return error;
}

/* Whoever may only read can still find a difference, though not record it. */
static enum status verify(struct store *keyspace __attribute__((unused)))
{
	int error = verify_as(GRAFITE_STORE_WRITE);

	if (error == -EACCES || error == -EPERM || error == -EROFS)
		error = verify_as(0);
	return checked(error) ?: printed;
}

static enum status run(char **operands)
{
	enum status status = store_each_keyspace(&store, operands[0], 0, verify);
	const uint64_t nr_unchecked = counts[GRAFITE_CHECKSUM_NONE];

	if (nr_unchecked)
		note("%s: not checked, for lack of a checksum: %" PRIu64 " extent%s", store.name,
		     nr_unchecked, plural(nr_unchecked));
	status = table_end(&table, status, NULL, 0) ?: report_flush();
	return !status && counts[GRAFITE_CHECKSUM_DIFFERS] ? STATUS_INCOMPLETE : status;
}

const struct command cmd_verify = {
	.name = "verify",
	.summary = "read each extent back, and check its checksum",
	.usage = "STORE [--keyspace N] [--json]",
	.details = "Prints one line for each extent: keyspace, id, state, and its checksum as ok,\n"
		   "differs or none. This finds what nothing else can see, such as a write to the\n"
		   "backing device. An extent that differs is marked stale, and the command fails.",
	.example = "verify store",
	.options = options,
	.min_operands = 1,
	.max_operands = 1,
	.run = run,
};

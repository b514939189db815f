// SPDX-License-Identifier: MIT
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>

#include "commands.h"
#include "cli/output/report.h"
#include "cli/store/open.h"

static struct store store;
static bool one_keyspace;
static struct table table = { .name = "extents" };
static uint64_t nr_differing, nr_unchecked;

static const char *option_keyspace(const char *text, void *target)
{
	one_keyspace = true;
	return option_u32(text, target);
}

static const struct option_spec options[] = {
	{ "keyspace", "N", "only this set of extents (default: all)", option_keyspace,
	  &store.keyspace },
	JSON_OPTION,
	{},
};

static enum status print_result(const struct grafite_extent *extent, const char *checksum)
{
	const struct cell cells[] = {
		cell_count("keyspace", store.keyspace),
		cell_word("id", extent->id),
		cell_text("state", extent->flags & GRAFITE_SPAN_STALE ? "stale" : "ok"),
		cell_text("checksum", checksum),
	};

	return table_add(&table, cells, ARRAY_SIZE(cells));
}

/* Gives NULL if the extent has been dropped or replaced, which leaves nothing to check. */
static enum status describe(const struct grafite_extent *extent,
			    struct grafite_description **description)
{
	int error = grafite_describe(store.handle, store.keyspace, 0, extent->id, description);

	if (error && error != -ENOENT && error != -ENODATA)
		return store_fail(&store, error);
	if (!error && (*description)->details->extent.version == extent->version)
		return STATUS_OK;
	if (!error)
		grafite_description_free(*description);
	*description = NULL;
	return STATUS_OK;
}

static enum status report_difference(const struct grafite_extent *extent)
{
	struct grafite_description *after;
	enum status status = describe(extent, &after);

	if (status || !after)
		return status;
	nr_differing++;
	note("%s: extent %" PRIu64 " of keyspace %" PRIu32
	     " is not what its filter was built from: write its rows again or, to take them as they are, run 'grafitectl repair'",
	     store.name, (uint64_t)extent->id, store.keyspace);
	status = print_result(&after->details->extent, "differs");
	grafite_description_free(after);
	return status;
}

static enum status check_extent(const struct grafite_ioc_describe *details)
{
	struct grafite_span data = span_of(&details->extent);
	enum status status;
	bool matches;

	if (!details->has_data_crc) {
		nr_unchecked++;
		return print_result(&details->extent, "none");
	}
	data.length = details->data_length;
	status = store_check(&store, data, details->data_crc, &matches);
	if (status)
		return status;
	if (matches)
		return print_result(&details->extent, "ok");
	return report_difference(&details->extent);
}

static enum status check_keyspace(void)
{
	struct grafite_listing *listing = NULL;
	enum status status = store_list(&store, &listing);

	for (size_t i = 0; !status && i < listing->nr_extents; i++) {
		struct grafite_description *description = NULL;

		status = describe(&listing->extents[i], &description);
		if (!status && description)
			status = check_extent(description->details);
		grafite_description_free(description);
	}
	grafite_listing_free(listing);
	return status;
}

static enum status check_all(void)
{
	struct grafite_keyspace_list *list = NULL;
	enum status status = store_keyspaces(&store, &list);

	/* To have checked nothing is no clean bill. */
	if (!status && !list->nr_keyspaces)
		status = store_fail(&store, -ENODATA);
	for (size_t i = 0; !status && i < list->nr_keyspaces; i++) {
		store.keyspace = list->keyspaces[i].number;
		status = check_keyspace();
	}
	grafite_keyspace_list_free(list);
	return status;
}

static enum status run(char **operands)
{
	enum status status = store_open(&store, operands[0], O_RDONLY);

	if (!status)
		status = one_keyspace ? check_keyspace() : check_all();
	store_close(&store);
	if (nr_unchecked)
		note("%s: not checked, for lack of a checksum: %" PRIu64 " extent%s", store.name,
		     nr_unchecked, plural(nr_unchecked));
	status = table_end(&table, status, NULL, 0);
	if (!status)
		status = report_flush();
	if (!status && nr_differing)
		return STATUS_INCOMPLETE;
	return status;
}

const struct command cmd_verify = {
	.name = "verify",
	.summary = "read each extent back, and check its checksum",
	.usage = "STORE [--keyspace N] [--json]",
	.details =
		"Prints one line for each extent: keyspace, id, state, and its checksum as ok,\n"
		"differs or none. This finds what the module cannot see, such as a write to the\n"
		"backing device. It changes nothing, and fails if a checksum differs.",
	.example = "verify store",
	.options = options,
	.min_operands = 1,
	.max_operands = 1,
	.run = run,
};

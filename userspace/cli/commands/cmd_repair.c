// SPDX-License-Identifier: MIT
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/param.h>
#include <unistd.h>

#include "commands.h"
#include "cli/store/recipe.h"
#include "cli/store/open.h"

static struct store store;
static struct given_recipe given;
static struct optional_u64 length;
static bool unfiltered;

static const struct option_spec options[] = {
	{ "unfiltered", NULL, "read no rows: make the extents \"maybe\" for every range",
	  option_flag, &unfiltered },
	{ "length", "BYTES", "the size of the rows that are on the device now, for one ID",
	  option_size, &length },
	KEYSPACE_OPTION(store),
	BUILD_OPTIONS(given),
	{},
};

/* An extent as it was, and what takes its place. */
struct repair {
	struct grafite_extent old;
	struct run run;
};

static bool starts_an_extent(uint64_t offset)
{
	struct grafite_listing *listing = NULL;
	bool found = false;

	if (!store_list(&store, &listing))
		for (size_t i = 0; i < listing->nr_extents; i++)
			found |= listing->extents[i].offset == offset;
	grafite_listing_free(listing);
	return found;
}

/* add fills a run's last block with zeros. Anything else behind it may be appended rows. */
static enum status check_end(const struct run *run)
{
	const uint64_t end = run->place.offset + run->place.length;
	struct grafite_info info;
	enum status status = store_info(&store, &info);
	uint64_t next = 0;

	if (status)
		return status;
	if (pread(run->fd, &next, MIN(sizeof(next), info.block_size - end % info.block_size),
		  (off_t)end) < 0)
		return fail_file(store.name);
	if (!next || starts_an_extent(end))
		return STATUS_OK;
	return fail(STATUS_INPUT,
		    "%s: data goes on behind the %" PRIu64 " bytes of extent %" PRIu64
		    ": give --length, the size to the byte of the rows that are there",
		    store.name, run->place.length, run->place.id);
}

static enum status build_again(const struct grafite_description *extent, struct run *run)
{
	const struct label name = format_label("extent %" PRIu64, run->place.id);
	struct grafite_recipe recipe;
	enum status status = recipe_amend(extent, &given, &recipe);
	struct input rows;

	if (status)
		return status;
	input_open_part(&rows, name.text, run->fd, run->place.offset, run->place.length);
	if (recipe.format == GRAFITE_FORMAT_TEXT)
		status = input_trim_zeros(&rows);
	if (!status)
		status = build_from(&recipe, &rows, BUILD_ANY_ORDER | BUILD_NOTE, &run->built);
	input_close(&rows);
	if (status)
		note("%s: extent %" PRIu64
		     " stays as it is: give build's options for its rows, or write them again; --unfiltered needs none",
		     store.name, run->place.id);
	return status;
}

static enum status prepare(const struct grafite_description *extent, struct repair *repair)
{
	const struct grafite_ioc_describe *details = extent->details;
	struct grafite_span data = span_of(&details->extent);
	struct run *run = &repair->run;
	enum status status;

	repair->old = details->extent;
	/* Whatever is there now is wanted. */
	data.flags = GRAFITE_SPAN_STALE;
	if (length.given)
		data.length = length.value;
	if (store.is_directory) {
		run->file = strdup(grafite_bytes_data(extent->label));
		if (!run->file)
			return fail_memory();
	}
	status = store.ops->open_data(&store, &data, &run->fd);
	run->place = (struct grafite_place){ data.id, data.offset, data.length };
	run->types = (struct key_types){ details->key_type, details->group_type };
	if (!status && !length.given && !store.is_directory)
		status = check_end(run);
	if (!status && !unfiltered)
		status = build_again(extent, run);
	return status;
}

static enum status stage(struct grafite_transaction *transaction, uint64_t id,
			 struct repair *repair)
{
	struct grafite_description *extent;
	enum status status = store_describe(&store, id, &extent);

	if (status)
		return status;
	status = prepare(extent, repair);
	grafite_description_free(extent);
	if (!status)
		status = store_stage(&store, transaction, &repair->run);
	/* If this fails, so does the commit. */
	grafite_drop(transaction, id);
	return status;
}

/* Another run may have taken one of the ids, and to drop that would lose its rows. */
static enum status check_unchanged(const struct repair *repairs, size_t count, uint64_t *version)
{
	struct grafite_listing *listing = NULL;
	enum status status = store_list(&store, &listing);

	for (size_t i = 0; i < count && !status; i++) {
		const struct grafite_extent *now = listing_find(listing, repairs[i].old.id);

		if (!now || now->version != repairs[i].old.version)
			status = fail(STATUS_BUSY,
				      "%s: extent %" PRIu64
				      " was dropped or replaced meanwhile, so nothing was changed",
				      store.name, (uint64_t)repairs[i].old.id);
		*version = listing->version;
	}
	grafite_listing_free(listing);
	return status;
}

static enum status commit(struct grafite_transaction *transaction, const struct repair *repairs,
			  size_t count)
{
	int error;

	do {
		uint64_t version = 0;
		enum status status = check_unchanged(repairs, count, &version);

		if (status)
			return status;
		error = grafite_commit(transaction, GRAFITE_COMMIT_IF_VERSION, &version);
	} while (error == -ECANCELED);
	if (error)
		return store_fail_commit(&store, transaction, error);
	return STATUS_OK;
}

static void report(const struct repair *repair)
{
	const struct run *run = &repair->run;
	struct grafite_filter_info info = { .size = sizeof(info) };

	if (!run->built.filter) {
		note("%s: extent %" PRIu64 " is \"maybe\" for every range", store.name,
		     run->place.id);
		return;
	}
	grafite_filter_describe(run->built.filter, &info);
	note("%s: extent %" PRIu64 " has %" PRIu64 " key%s; its old filter had %" PRIu64,
	     store.name, run->place.id, info.nr_keys, plural(info.nr_keys),
	     (uint64_t)repair->old.nr_keys);
}

static enum status repair_all(const uint64_t *ids, struct repair *repairs, size_t count)
{
	struct grafite_transaction *transaction = NULL;
	enum status status = store_begin(&store, &transaction);

	for (size_t i = 0; i < count; i++) {
		repairs[i].run = (struct run)RUN_INIT;
		if (!status)
			status = stage(transaction, ids[i], &repairs[i]);
	}
	if (!status)
		status = commit(transaction, repairs, count);
	for (size_t i = 0; i < count; i++) {
		if (!status)
			status = store_record(&store, &repairs[i].run);
		if (!status)
			report(&repairs[i]);
		run_free(&repairs[i].run);
	}
	grafite_end(transaction);
	return status;
}

static enum status run(char **operands)
{
	struct repair *repairs = NULL;
	struct array ids = {};
	enum status status = ids_parse(operands + 1, &ids);

	if (!status && length.given && (ids.count > 1 || !length.value))
		status = fail_usage("--length takes a size above zero, and goes with one ID");
	if (!status)
		status = store_open(&store, operands[0], O_RDWR);
	if (!status)
		status = store_begin_change(&store);
	if (!status) {
		repairs = calloc(ids.count, sizeof(*repairs));
		status = repairs ? repair_all(ids.items, repairs, ids.count) : fail_memory();
	}
	free(repairs);
	free(ids.items);
	store_close(&store);
	return status;
}

const struct command cmd_repair = {
	.name = "repair",
	.summary = "build stale extents' filters again",
	.usage = "STORE ID... [OPTION...]",
	.details =
		"Builds each extent's filter from the rows that it holds now, and replaces them\n"
		"all in one commit. It writes no data. An extent from add knows its options;\n"
		"for any other, give all that build had, or --format text if it had none.",
	.example = "repair store 3\n"
		   "repair store 3 4 --unfiltered",
	.options = options,
	.min_operands = 2,
	.max_operands = INT_MAX,
	.run = run,
};

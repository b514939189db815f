// SPDX-License-Identifier: MIT
#include <inttypes.h>

#include "commands.h"
#include "cli/store/import.h"
#include "cli/store/recipe.h"
#include "cli/store/spans.h"

static struct store store;
static struct given_recipe given;
static struct sorted_file merged = { .rows.memory = DEFAULT_SORT_MEMORY };

static const struct option_spec options[] = {
	MEMORY_OPTION(merged.rows.memory),
	KEYSPACE_OPTION(store),
	{},
};

static void note_difference(void *context __attribute__((unused)),
			    const struct grafite_extent *extent, enum grafite_checksum checksum)
{
	if (checksum == GRAFITE_CHECKSUM_DIFFERS)
		note_differs(&store, extent->id);
}

/* The merged run gets a new checksum, which must not vouch for bytes that have gone bad. */
static enum status read_rows(const struct grafite_description *run)
{
	const struct grafite_ioc_describe *details = run->details;
	struct grafite_span all = { details->extent.id, details->extent.offset,
				    .length = details->data_length };
	const struct label name = format_label("extent %" PRIu64, (uint64_t)all.id);
	struct grafite_result unread = {};
	const struct spans spans = { .store = &store, .result = &unread };
	struct grafite_recipe recipe;
	struct input bytes;
	enum status status = recipe_for_run(run, &given, &recipe);
	int error;

	if (!status)
		status = checked(span_open(&spans, &all, name.text, &bytes));
	if (status)
		return status;
	bytes.wants_crc = true;
	status = sorted_file_add(&merged, &bytes, &recipe, true);
	error = span_close(&spans, &all, &bytes);
	if (error || (!status && bytes.crc == details->data_crc))
		return checked(error);
	/* Rows that no longer parse may have changed too. This marks the runs that differ. */
	error = grafite_store_verify(store.handle, note_difference, NULL);
	if (error || status)
		return checked(error) ?: status;
	return fail(STATUS_INCOMPLETE,
		    "%s: %s did not read as it was stored, so nothing was merged", store.name,
		    name.text);
}

static enum status take_run(uint64_t id)
{
	struct grafite_description *run = NULL;
	enum status status = checked(grafite_view_describe(store.view, id, &run));

	if (!status &&
	    (run->details->extent.flags || !recipe_is_recorded(run) || !run->details->has_data_crc))
		status = fail(
			STATUS_INCOMPLETE,
			"%s: extent %" PRIu64
			" is stale, or does not record how its rows are read: give it to 'grafitectl repair --keyspace %" PRIu32
			"' first",
			store.name, id, store.keyspace);
	if (!status)
		status = read_rows(run);
	grafite_description_free(run);
	return status;
}

static enum status list_all(struct array *ids)
{
	struct grafite_listing *listing = NULL;
	enum status status = checked(grafite_view_list(store.view, &listing));

	for (size_t i = 0; !status && i < listing->nr_extents; i++)
		if (!array_append(ids, &listing->extents[i].id, sizeof(uint64_t)))
			status = fail_memory();
	grafite_listing_free(listing);
	return status;
}

static enum status merge(struct grafite_change *change, struct array *ids)
{
	const uint64_t *id = ids->items;
	struct grafite_place place = {};
	enum status status = STATUS_OK;
	struct import import = {};
	struct grafite_recipe recipe;

	for (size_t i = 0; i < ids->count && !status; i++)
		status = take_run(id[i]);
	if (!status)
		status = recipe_for_new(&given, store.recipe ?: &merged.recipe, &recipe);
	if (!status)
		status = import_sorted(&import, &merged, &recipe, BUILD_ALLOW_EMPTY);
	if (!status)
		status = drop_all(change, ids);
	if (!status)
		status = checked(grafite_put_copy(change, import.fd, 0, import.built.filter, &place,
						  GRAFITE_PUT_AGAIN));
	if (!status)
		status = checked(grafite_change_commit(change));
	if (!status)
		note("%s: merged %zu extent%s into extent %" PRIu64 ", of %s", store.name,
		     ids->count, plural(ids->count), place.id, format_size(place.length).text);
	import_free(&import);
	return status;
}

static enum status run(char **operands)
{
	struct grafite_change *change = NULL;
	struct array ids = {};
	enum status status = ids_parse(operands + 1, &ids);

	if (!status)
		status = store_open(&store, operands[0], GRAFITE_STORE_WRITE);
	if (!status && grafite_store_is_directory(store.handle))
		status = fail(STATUS_INPUT, "%s: is a directory, whose files are yours to merge",
			      store.name);
	/* The change comes first, so that no other can replace a run while it is read. */
	if (!status)
		status = checked(grafite_change_begin(store.handle, 0, &change));
	if (!status)
		status = store_find_recipe(&store);
	if (!status)
		status = store_look(&store);
	if (!status && !ids.count)
		status = list_all(&ids);
	if (!status && ids.count > 1)
		status = merge(change, &ids);
	else if (!status && ids.count)
		status = operands[1] ? fail_usage("give two IDs or more, or none for all") :
				       STATUS_OK;
	grafite_change_end(change);
	sorted_file_free(&merged);
	store_close(&store);
	free(ids.items);
	return status;
}

const struct command cmd_compact = {
	.name = "compact",
	.summary = "merge runs of a device into one",
	.usage = "STORE [ID...] [OPTION...]",
	.details = "Merges these runs, or all of the keyspace, in one commit. It keeps every row.\n"
		   "The device needs room for the new run beside the old ones, which is then free.",
	.example = "compact store",
	.options = options,
	.min_operands = 1,
	.max_operands = INT_MAX,
	.run = run,
};

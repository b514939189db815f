// SPDX-License-Identifier: MIT
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

#include "commands.h"
#include "cli/output/report.h"
#include "cli/output/summary.h"
#include "cli/store/import.h"
#include "cli/store/recipe.h"
#include "cli/store/store.h"

static struct store store;
static struct given_recipe given;
static struct optional_u64 id, at;
static uint64_t memory = DEFAULT_SORT_MEMORY;
static struct array drops;
static bool again, allow_empty;

static const struct option_spec options[] = {
	{ "id", "N", "your name for the extent (default: above all others)", option_u64, &id },
	{ "at", "BYTES", "where on a device it goes (default: where there is room)", option_size,
	  &at },
	DROP_OPTION(drops),
	{ "again", NULL, "on a device, take rows that are a run already", option_flag, &again },
	ALLOW_EMPTY_OPTION(allow_empty),
	MEMORY_OPTION(memory),
	KEYSPACE_OPTION(store),
	BUILD_OPTIONS(given),
	JSON_OPTION,
	{},
};

struct added {
	struct grafite_place place;
	uint64_t nr_rows;
};

static enum status put(struct grafite_change *change, const char *path, const struct import *import,
		       struct grafite_place *place)
{
	const uint32_t flags = (id.given ? GRAFITE_PUT_ID : 0) | (at.given ? GRAFITE_PUT_AT : 0) |
			       (again ? GRAFITE_PUT_AGAIN : 0);
	const struct grafite_filter *filter = import->built.filter;

	*place = (struct grafite_place){ .id = id.value, .offset = at.value };
	if (grafite_store_is_directory(store.handle))
		return checked(grafite_put_file(change, path, filter, place, flags));
	return checked(grafite_put_copy(change, import->fd, import->start, filter, place, flags));
}

/* The first file with rows shows how those after it are read. */
static void learn_recipe(const struct built *built)
{
	size_t size;
	const void *note = grafite_filter_note(built->filter, &size);

	if (!store.recipe && built->nr_rows && !grafite_recipe_decode(note, size, &store.found))
		store.recipe = &store.found;
}

/* The change begins only once a file is ready, since other writers have to wait for it. */
static enum status add_file(const char *path, bool is_alone, struct grafite_change **change,
			    struct added *added)
{
	const bool stays = grafite_store_is_directory(store.handle);
	const unsigned int flags = (allow_empty ? BUILD_ALLOW_EMPTY : 0) |
				   (is_alone ? 0 : BUILD_QUIET);
	struct grafite_recipe recipe;
	struct import import = {};
	enum status status;
	struct stat file = {};

	if (stays &&
	    (at.given || !strcmp(path, "-") || (!stat(path, &file) && !S_ISREG(file.st_mode))))
		return fail_usage(
			"in a directory the run is a file that is there: give its path, and no --at");
	status = recipe_for_new(&given, store.recipe, &recipe);
	if (!status)
		status = import_file(&import, path, &recipe, stays ? 0 : memory, flags);
	if (!status && !*change)
		status = checked(grafite_change_begin(store.handle, 0, change)) ?:
				 drop_all(*change, &drops);
	if (!status)
		status = put(*change, path, &import, &added->place);
	if (!status)
		learn_recipe(&import.built);
	if (!status && is_alone)
		summary_note(import.built.filter, import.built.nr_rows, import.built.nr_cut);
	if (!status && stays && geteuid() && file.st_uid != geteuid())
		note("%s: is another user's, so only root can keep a filter for it: it will be searched whole",
		     path);
	added->nr_rows = import.built.nr_rows;
	import_free(&import);
	return status;
}

static enum status report(const struct added *added)
{
	const struct cell cells[] = {
		cell_count("keyspace", store.keyspace),	   cell_word("id", added->place.id),
		cell_count("offset", added->place.offset), cell_size("length", added->place.length),
		cell_count("rows", added->nr_rows),
	};

	note("%s: added extent %" PRIu64 ", of %s", store.name, added->place.id,
	     format_size(added->place.length).text);
	return report_json ? report_record(cells, ARRAY_SIZE(cells)) : STATUS_OK;
}

static enum status add_files(char *const *paths, size_t count)
{
	struct added *added = calloc(count, sizeof(*added));
	enum status status = added ? STATUS_OK : fail_memory();
	struct grafite_change *change = NULL;

	for (size_t i = 0; i < count && !status; i++)
		status = add_file(paths[i], count == 1, &change, &added[i]);
	if (!status)
		status = checked(grafite_change_commit(change));
	grafite_change_end(change);
	for (size_t i = 0; i < count && !status; i++)
		status = report(&added[i]);
	free(added);
	return status;
}

static enum status run(char **operands)
{
	enum status status;
	size_t count = 1;

	while (operands[1 + count])
		count++;
	if (count > 1 && (id.given || at.given))
		return fail_usage("--id and --at go with one FILE");
	status = store_open(&store, operands[0], GRAFITE_STORE_WRITE);
	if (!status)
		status = store_find_recipe(&store);
	if (!status)
		status = add_files(operands + 1, count);
	store_close(&store);
	free(drops.items);
	return status;
}

const struct command cmd_add = {
	.name = "add",
	.summary = "store files of rows, with their filters",
	.usage = "STORE FILE... [OPTION...]",
	.details =
		"Makes an extent of each file, all in one commit. On a device it sorts the rows\n"
		"if need be and finds room for them; FILE may be - for standard input. In a\n"
		"directory the file itself is the run. The keyspace keeps the options of its\n"
		"first add, so later ones need none.",
	.example = "add store orders.csv --key order_id\n"
		   "add store monday.csv tuesday.csv\n"
		   "add store corrected.csv --drop 2",
	.options = options,
	.min_operands = 2,
	.max_operands = INT_MAX,
	.run = run,
};

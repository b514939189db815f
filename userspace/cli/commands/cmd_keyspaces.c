// SPDX-License-Identifier: MIT
#include "commands.h"
#include "cli/output/report.h"
#include "cli/store/store.h"

static const struct option_spec options[] = { JSON_OPTION, {} };

static enum status print_keyspace(struct table *table, const struct grafite_keyspace *keyspace)
{
	const struct cell cells[] = {
		cell_count("keyspace", keyspace->number),
		cell_count("version", keyspace->version),
		cell_text("key_type", key_type_names[keyspace->key_type]),
		cell_text("group_type", group_type_names[keyspace->group_type]),
		cell_count("extents", keyspace->nr_extents),
		cell_count("stale", keyspace->nr_stale),
		cell_count("holds", keyspace->nr_holds),
		cell_size("memory", keyspace->memory),
		cell_count("queries", keyspace->queries),
		cell_count("ruled_out_by_bounds", keyspace->ruled_out_by_bounds),
		cell_count("ruled_out_by_filter", keyspace->ruled_out_by_filter),
		cell_count("passed", keyspace->passed),
		cell_size("bytes_read", keyspace->bytes_read),
		cell_text("state", keyspace->flags & GRAFITE_KEYSPACE_DAMAGED ? "damaged" : "ok"),
	};

	return table_add(table, cells, ARRAY_SIZE(cells));
}

static enum status run(char **operands)
{
	struct table table = { .name = "keyspaces" };
	struct grafite_keyspace_list *list = NULL;
	struct store store = {};
	enum status status = store_open(&store, operands[0], 0);

	if (!status)
		status = checked(grafite_store_keyspaces(store.handle, &list));
	for (size_t i = 0; !status && i < list->nr_keyspaces; i++)
		status = print_keyspace(&table, &list->keyspaces[i]);
	if (!status && !list->nr_keyspaces && !report_json)
		note("%s: has no keyspaces", store.name);
	grafite_keyspace_list_free(list);
	store_close(&store);
	return table_end(&table, status, NULL, 0);
}

const struct command cmd_keyspaces = {
	.name = "keyspaces",
	.summary = "show a store's keyspaces, and their counters",
	.usage = "STORE [--json]",
	.details = "Prints one line for each keyspace: its number, version, key_type, group_type,\n"
		   "extents, stale, holds, memory, queries, ruled_out_by_bounds,\n"
		   "ruled_out_by_filter, passed, bytes_read and state, which is ok or damaged.",
	.example = "keyspaces store",
	.options = options,
	.min_operands = 1,
	.max_operands = 1,
	.run = run,
};

// SPDX-License-Identifier: MIT
#include "model.h"

#define RECIPE " --key 1 --no-header --separator , --fences 64"

/* A run is where its first row is. */
static void locate_run(struct grafite_view *view, struct run *run)
{
	const uint64_t key = run->rows[0] / SERIALS;
	const struct grafite_range range = { .lo.key = key, .hi.key = key };
	struct grafite_description *found = NULL;
	struct grafite_result *result = NULL;
	char text[ROW_SIZE + 1];

	spell_rows(run->rows, 1, text);
	succeed(grafite_view_read(view, &range, 1, &result));
	for (size_t i = 0; i < result->nr_spans && !found; i++) {
		const struct grafite_span *span = &result->spans[i];
		const char *bytes = result->data + span->buffer_offset;
		const char *row = memmem(bytes, span->length, text, ROW_SIZE);

		if (!row)
			continue;
		must(!grafite_view_describe(view, span->id, &found));
		run->id = span->id;
		run->offset = span->offset + (row - bytes);
	}
	if (!found)
		die("no span has the first row of %s", run->name);
	if (place != DEVICE)
		snprintf(run->name, sizeof(run->name), "%s",
			 (const char *)grafite_bytes_data(found->label));
	grafite_description_free(found);
	grafite_result_free(result);
}

void locate(uint32_t set)
{
	struct grafite_view *view;

	if (!(set & RUNS))
		return;
	succeed(grafite_view_begin(kept_store(), &view));
	gf_for_each_run(run, set)
		locate_run(view, &model.runs[run]);
	grafite_view_end(view);
}

/* Names up to @count runs in the command, and gives all that have their ids. */
static uint32_t name_runs(struct command *command, uint32_t count)
{
	uint32_t named = 0;

	locate(model.stored);
	for (int first; count && (first = pick(model.stored & ~named)) >= 0; count--) {
		command->ids[command->nr_ids++] = model.runs[first].id;
		gf_for_each_run(run, model.stored)
			named |= model.runs[run].id == model.runs[first].id ? BIT(run) : 0;
	}
	reserved |= named;
	return named;
}

static void plan_add(struct command *command)
{
	if (one_in(3))
		command->drops = name_runs(command, 1 + below(2));
	for (int count = 1 + below(3), run; count && (run = new_run("csv")) >= 0; count--)
		command->adds |= BIT(run) | EXISTS;
	if (!command->adds)
		command->verb = DROP;
	if (command->way == LIBRARY && place == MODULE && one_in(2))
		command->way = TRANSACTION;
	else
		command->puts_bytes = command->way != TOOL && (place == DEVICE || one_in(3));
	if (command->puts_bytes)
		gf_for_each_run(run, command->adds)
			remove_files(&model.runs[run]);
}

/* Only a process of its own can be paused. In a guest, to start the tool takes long. */
enum way choose_way(bool is_alone)
{
	if (one_in(place == DIRECTORY ? 3 : 8))
		return TOOL;
	if (is_alone && !one_in(3))
		return KEPT;
	return place == MODULE && one_in(4) ? EMBEDDED : LIBRARY;
}

void plan(struct command *command, bool is_alone)
{
	static const enum verb verbs[] = { ADD,	 ADD,  ADD,  ADD,    DROP,   DROP, SYNC,
					   SYNC, SYNC, READ, REPAIR, VERIFY, READ, DROP_ALL };
	const enum way way = choose_way(is_alone);
	enum verb verb = verbs[below(ARRAY_SIZE(verbs))];

	if (verb == DROP_ALL && (reserved || one_in(2)))
		verb = DROP;
	if (!(model.stored & EXISTS) && (verb != SYNC || place == DEVICE))
		verb = ADD;
	*command = (struct command){ .verb = verb, .way = way };
	if (verb == ADD) {
		plan_add(command);
	} else if (verb == DROP) {
		command->drops = name_runs(command, 1 + below(3));
	} else if (verb == DROP_ALL) {
		command->drops = reserved = UINT32_MAX;
	} else if (verb == SYNC && place == DEVICE) {
		*command = (struct command){ .verb = COMPACT, .way = TOOL };
		name_runs(command, 2 + below(4));
	} else if (verb == SYNC && !(model.stored & PATTERN)) {
		command->adds = PATTERN | EXISTS;
	}
	if (verb == READ || (command->verb == DROP && !command->nr_ids) ||
	    (command->verb == COMPACT && command->nr_ids < 2))
		plan_read(command, way);
}

void spell_command(const struct command *command, FILE *words)
{
	static const char *const verbs[] = { "read",	"add",	"drop",	  "drop",
					     "compact", "sync", "repair", "verify" };

	fprintf(words, "grafitectl %s %s", verbs[command->verb], store_path);
	gf_for_each_run(run, command->adds)
		fprintf(words, " %s", path_of(model.runs[run].name));
	for (uint32_t i = 0; i < command->nr_ids; i++)
		fprintf(words, "%s%" PRIu64,
			command->verb != ADD ? " " :
			i		     ? "," :
					       " --drop ",
			command->ids[i]);
	if (command->verb == READ)
		fputs(" --rows --ranges -", words);
	if (command->verb == DROP_ALL || command->verb == REPAIR)
		fputs(" --all", words);
	if (command->adds & PATTERN)
		fputs(" --match *.log*", words);
	if (command->adds)
		fputs(RECIPE, words);
}

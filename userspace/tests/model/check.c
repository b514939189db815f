// SPDX-License-Identifier: MIT
#include "model.h"

static void ask_for(struct command *read, uint64_t lo, uint64_t hi)
{
	read->ranges[read->nr_ranges++] = (struct grafite_range){ .lo.key = lo, .hi.key = hi };
}

/*
 * An outdated filter lacks a run's latest row. The tool searches each span for all ranges, so a
 * range of all keys would hide that, and it gets one only now and then.
 */
void plan_read(struct command *read, enum way way)
{
	*read = (struct command){ .verb = READ, .way = way };
	gf_for_each_run(index, RUNS) {
		const struct run *run = &model.runs[index];
		uint64_t latest = 0;

		for (uint32_t i = 0; i < run->nr_rows; i++)
			if (run->rows[i] % SERIALS >= latest % SERIALS)
				latest = run->rows[i];
		ask_for(read, latest / SERIALS, latest / SERIALS);
		latest = run->rows[below(run->nr_rows ?: 1)] / SERIALS;
		if (one_in(4))
			ask_for(read, latest, latest + below(100000));
	}
	if (way != TOOL || one_in(2))
		ask_for(read, 0, UINT64_MAX);
}

static size_t expect(const struct command *read, const struct model *state, uint64_t *rows)
{
	size_t count = 0;

	gf_for_each_run(index, visible(state)) {
		const struct run *run = &state->runs[index];

		for (const uint64_t *row = run->rows; row < run->rows + run->nr_rows; row++)
			for (size_t i = 0; i < read->nr_ranges; i++)
				if (*row / SERIALS >= read->ranges[i].lo.key &&
				    *row / SERIALS <= read->ranges[i].hi.key)
					rows[count++] = *row;
	}
	qsort(rows, count, sizeof(*rows), compare_u64);
	return count;
}

bool agrees(struct client *reader, const struct model *state)
{
	uint64_t rows[MAX_ANSWER];
	size_t count, same = 0;

	if (!(state->stored & EXISTS))
		return reader->state == FAILED && strstr(reader->said, "does not mean \"empty\"");
	gf_for_each_run(run, reader->command->way == STRANGER ? visible(state) : 0)
		if (state->runs[run].is_private)
			return reader->state == FAILED && strstr(reader->said, strerror(EACCES));
	if (reader->state != SUCCEEDED)
		return false;
	count = expect(reader->command, state, rows);
	qsort(reader->rows, reader->nr_rows, sizeof(*rows), compare_u64);
	while (same < count && same < reader->nr_rows && rows[same] == reader->rows[same])
		same++;
	if (same == count && same == reader->nr_rows)
		return true;
	say("  %zu rows, and set %#" PRIx32 " has %zu", reader->nr_rows, state->stored, count);
	gf_for_each_run(run, same < count ? RUNS : 0)
		if (memmem(state->runs[run].rows, sizeof(state->runs->rows), &rows[same], 8))
			say("  they differ at or before a row of %s", state->runs[run].name);
	return false;
}

static const char *read_by(enum way way, uint32_t other)
{
	static struct client reader;
	static struct command read;
	struct model changed = model;

	plan_read(&read, way);
	start(&reader, &read, false);
	finish(&reader, false);
	changed.stored = other;
	if (agrees(&reader, &model))
		return NULL;
	if (other != model.stored && agrees(&reader, &changed)) {
		model.stored = other;
		return NULL;
	}
	if (reader.state == SUCCEEDED)
		die("a read has given wrong rows");
	return reader.said;
}

/* The owner's read records what it finds. Another user's lets the changes of several steps meet. */
const char *try_check(uint32_t other, bool may_look_only)
{
	const char *error;

	if (may_look_only && other == model.stored && place != DEVICE && !geteuid() && one_in(2))
		return read_by(STRANGER, other);
	error = read_by(choose_way(true), other);
	return error ?: other != model.stored || one_in(4) ? read_by(KEPT, model.stored) : NULL;
}

void check(uint32_t other)
{
	if (try_check(other, true))
		die("a read has failed, with no damage done");
}

/* A store that searched everything whole would pass all the other checks. */
void check_filters_are_used(void)
{
	struct grafite_listing *listing;
	struct grafite_view *view;

	close_writer();
	perform(&(struct command){ .verb = REPAIR, .way = KEPT });
	must(!grafite_view_begin(kept_store(), &view) && !grafite_view_list(view, &listing));
	for (size_t i = 0; i < listing->nr_extents; i++)
		if (listing->extents[i].flags)
			die("extent %" PRIu64 " stays stale", (uint64_t)listing->extents[i].id);
	grafite_listing_free(listing);
	grafite_view_end(view);
}

// SPDX-License-Identifier: MIT
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "bench/workload.h"
#include "layouts.h"

static void spell(const struct layout *layout, struct draft *draft)
{
	draft->length = 0;
	layout->spell(draft);
}

static void append(struct byte_set *set, const uint8_t *bytes, size_t length)
{
	const struct grafite_bytes last = set->count ? set->keys[set->count - 1] :
						       grafite_bytes_of(set->bytes, 0);
	uint8_t *end = (uint8_t *)grafite_bytes_data(last) + last.length;

	set->keys[set->count++] = grafite_bytes_of(memcpy(end, bytes, length), length);
}

/* Keeps NR_QUESTIONS of those that are offered, each with the same chance. */
struct reservoir {
	struct byte_set *set;
	uint64_t offered;
	uint64_t state;
};

static void offer(struct reservoir *reservoir, const void *bytes, size_t length)
{
	struct byte_set *set = reservoir->set;
	const uint64_t place = set->count < NR_QUESTIONS ?
				       set->count++ :
				       workload_below(&reservoir->state, reservoir->offered + 1);
	uint8_t *room = (uint8_t *)set->bytes + place * MAX_LAYOUT_KEY;

	reservoir->offered++;
	length = length < MAX_LAYOUT_KEY ? length : MAX_LAYOUT_KEY;
	if (place < NR_QUESTIONS)
		set->keys[place] = grafite_bytes_of(memcpy(room, bytes, length), length);
}

static void begin(struct trial *trial, struct reservoir *reservoirs)
{
	for (enum question kind = 0; kind < NR_KINDS_OF_QUESTION; kind++) {
		trial->questions[kind] = byte_set_new(NR_QUESTIONS, MAX_LAYOUT_KEY);
		reservoirs[kind] = (struct reservoir){ .set = &trial->questions[kind] };
	}
}

struct grafite_byte_range trial_range(const struct trial *trial, enum question kind, size_t index)
{
	const struct grafite_bytes key = trial->questions[kind].keys[index];

	return grafite_byte_range_of(
		key, key, kind == LOOKUP ? GRAFITE_UPPER_INCLUDED : GRAFITE_UPPER_PREFIX);
}

static void keep_empty_questions(struct trial *trial)
{
	const struct byte_set *keys = &trial->keys;

	for (enum question kind = 0; kind < NR_KINDS_OF_QUESTION; kind++) {
		struct byte_set *set = &trial->questions[kind];
		uint64_t state = 1;
		size_t kept = 0;

		for (size_t i = 0; i < set->count; i++) {
			const struct grafite_byte_range range = trial_range(trial, kind, i);
			size_t place;

			if (byte_set_holds(keys, &range) ||
			    grafite_compare_to_range(&keys->keys[0], &range) > 0 ||
			    grafite_compare_to_range(&keys->keys[keys->count - 1], &range) < 0)
				continue;
			place = workload_below(&state, kept + 1);
			set->keys[kept++] = set->keys[place];
			set->keys[place] = range.lo;
		}
		set->count = kept;
	}
}

/* At least 1. The rest is lognormal, so that a few draws are many times the @mean. */
static uint64_t skewed(uint64_t *state, unsigned int mean)
{
	double sum = -6;

	for (int i = 0; i < 12; i++)
		sum += (double)workload_random(state) * 0x1p-64;
	return 1 +
	       (uint64_t)((mean - 1) * exp(sum - 0.5) + (double)workload_random(state) * 0x1p-64);
}

struct trial trial_of_layout(const struct layout *layout, size_t count, unsigned int rows)
{
	struct trial trial = { .keys = byte_set_new(count, MAX_LAYOUT_KEY) };
	struct reservoir asked[NR_KINDS_OF_QUESTION];
	struct draft draft = { .outer = 0 };
	uint64_t state = count + rows;

	begin(&trial, asked);
	for (; trial.keys.count < count; draft.outer++) {
		const uint64_t nr_inner = skewed(&state, layout->fanout);
		const bool absent = layout->fanout < 100 && !workload_below(&state, 4);

		for (draft.inner = 0; draft.inner < nr_inner; draft.inner++) {
			const uint64_t nr_rows = skewed(&state, rows);

			if (absent || workload_below(&state, 2)) {
				spell(layout, &draft);
				offer(&asked[INNER_SCAN], draft.bytes, draft.inner_end);
				continue;
			}
			/* Keys have the even rows. */
			for (draft.row = 0; draft.row < 2 * nr_rows && trial.keys.count < count;
			     draft.row++) {
				spell(layout, &draft);
				if (draft.row % 2)
					offer(&asked[LOOKUP], draft.bytes, draft.length);
				else
					append(&trial.keys, draft.bytes, draft.length);
			}
		}
		offer(&asked[OUTER_SCAN], draft.bytes, draft.outer_end);
	}
	/* A few long prefixes would leave hardly any scans. Those out of bounds are dropped. */
	for (draft.inner = 0; asked[INNER_SCAN].offered < NR_QUESTIONS / 20; draft.outer++) {
		spell(layout, &draft);
		offer(&asked[INNER_SCAN], draft.bytes, draft.inner_end);
	}
	byte_set_sort(&trial.keys, 1);
	keep_empty_questions(&trial);
	return trial;
}

struct trial trial_of_lines(const char *path, char delimiter, size_t most)
{
	struct trial trial = { .keys = byte_set_of_lines(path, 1) };
	struct reservoir asked[NR_KINDS_OF_QUESTION];
	const size_t count = trial.keys.count;
	uint64_t scanned = 0;

	begin(&trial, asked);
	trial.keys.count = 0;
	for (size_t i = 0; i < count && trial.keys.count < most; i++) {
		const struct grafite_bytes line = trial.keys.keys[i];
		const char *text = grafite_bytes_data(line);
		const char *last = delimiter ? memrchr(text, delimiter, line.length) : NULL;
		const size_t end = last ? (size_t)(last + 1 - text) : line.length;
		const uint64_t name = grafite_encode_name(text, end);
		uint64_t state = name, other = i;

		if (workload_below(&state, 2)) {
			if (name != scanned)
				offer(&asked[INNER_SCAN], text, end);
			scanned = name;
		} else if (!workload_below(&other, 8)) {
			offer(&asked[LOOKUP], text, line.length);
		} else {
			trial.keys.keys[trial.keys.count++] = line;
		}
	}
	keep_empty_questions(&trial);
	return trial;
}

void trial_free(struct trial *trial)
{
	byte_set_free(&trial->keys);
	for (enum question kind = 0; kind < NR_KINDS_OF_QUESTION; kind++)
		byte_set_free(&trial->questions[kind]);
}

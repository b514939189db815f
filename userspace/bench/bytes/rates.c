// SPDX-License-Identifier: MIT
/*
 * Usage: bytes-rates WORDS PATHS
 *
 * How often filters of byte keys say "maybe" to empty questions that lie next to keys.
 * Each file has a key on each line. Fails on a wrong "empty".
 */
#include <endian.h>
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "bench/workload.h"
#include "keys.h"

#define NR_QUESTIONS 500000
#define NR_EVENTS 1000000
#define WINDOW 32

/* A question in the making: it starts as a lookup of a copy of some key. */
struct draft {
	uint8_t lo[GRAFITE_MAX_KEY_LENGTH];
	uint8_t hi[GRAFITE_MAX_KEY_LENGTH];
	size_t length;
	struct grafite_byte_range range;
	uint64_t state;
};

struct question {
	const char *name;
	void (*shape)(struct draft *draft);
};

static void change_letter(struct draft *draft, size_t at)
{
	draft->lo[at] = 'a' + workload_below(&draft->state, 26);
}

static void make_prefix(struct draft *draft, size_t length)
{
	const struct grafite_bytes prefix = grafite_bytes_of(draft->lo, length);

	draft->range = grafite_byte_range_of(prefix, prefix, GRAFITE_UPPER_PREFIX);
}

static void other_last_byte(struct draft *draft)
{
	change_letter(draft, draft->length - 1);
}

/* One of the key's directories, with the last letter of its name changed. */
static void other_directory(struct draft *draft)
{
	size_t slash = 0, seen = 0;

	for (size_t i = 1; i < draft->length; i++)
		if (draft->lo[i] == '/' && !workload_below(&draft->state, ++seen))
			slash = i;
	if (!slash)
		return;
	change_letter(draft, slash - 1);
	make_prefix(draft, slash + 1);
}

static void other_last_letter(struct draft *draft)
{
	const size_t length = 1 + workload_below(&draft->state, draft->length);

	change_letter(draft, length - 1);
	make_prefix(draft, length);
}

static void other_letter(struct draft *draft)
{
	const size_t length = 1 + workload_below(&draft->state, draft->length);

	change_letter(draft, workload_below(&draft->state, length));
	make_prefix(draft, length);
}

static void add_to_time(uint8_t *key, size_t length, uint64_t more)
{
	uint64_t time;

	memcpy(&time, key + length - sizeof(time), sizeof(time));
	time = htobe64(be64toh(time) + more);
	memcpy(key + length - sizeof(time), &time, sizeof(time));
}

static void window_after(struct draft *draft)
{
	memcpy(draft->hi, draft->lo, draft->length);
	add_to_time(draft->lo, draft->length, 1);
	add_to_time(draft->hi, draft->length, WINDOW);
	draft->range.hi = grafite_bytes_of(draft->hi, draft->length);
}

/* Questions that hold a key check the filter, and those that the bounds answer do not count. */
static double measure(const struct byte_set *set, const struct grafite_filter *filter,
		      const struct question *question)
{
	static struct draft draft;
	size_t asked = 0, wrong = 0;

	draft.state = 1;
	for (size_t tries = 0; asked < NR_QUESTIONS; tries++) {
		struct grafite_bytes key = set->keys[workload_below(&draft.state, set->count)];
		int maybe;

		if (tries > 100UL * NR_QUESTIONS)
			errx(EXIT_FAILURE, "these keys leave no %s empty", question->name);
		if (!key.length)
			continue;
		draft.length = key.length;
		key = grafite_bytes_of(memcpy(draft.lo, grafite_bytes_data(key), key.length),
				       key.length);
		draft.range = grafite_byte_range_of(key, key, GRAFITE_UPPER_INCLUDED);
		question->shape(&draft);

		maybe = grafite_probe_bytes(filter, &draft.range);
		if (maybe < 0)
			errx(EXIT_FAILURE, "probe: %s", grafite_strerror(maybe));
		if (byte_set_holds(set, &draft.range)) {
			if (!maybe)
				errx(EXIT_FAILURE, "the filter gave a wrong \"empty\"");
		} else if (grafite_compare_to_range(&set->keys[0], &draft.range) < 0 &&
			   grafite_compare_to_range(&set->keys[set->count - 1], &draft.range) > 0) {
			asked++;
			wrong += maybe;
		}
	}
	return (double)wrong / (double)asked;
}

struct named_cut {
	const char *name;
	const struct grafite_cut *cut;
};

static void report(const char *keys, const struct byte_set *set, uint32_t bits,
		   struct named_cut cut, const struct question *question)
{
	struct grafite_filter_info info = { .size = sizeof(info) };
	const struct grafite_options options = {
		.size = sizeof(options),
		.flags = GRAFITE_BUILD_SEED,
		.bits = bits,
		.seed = 1,
		.cuts = cut.cut,
		.nr_cuts = cut.cut != NULL,
	};
	struct grafite_filter *filter = byte_set_build(set, &options);

	grafite_filter_describe(filter, &info);
	printf("%-10s %8zu %4u %-4s %7.2f %6.2f  %-24s %8.4f%%\n", keys, set->count, bits, cut.name,
	       (double)info.nr_units / (double)set->count,
	       8 * (double)info.image_bytes / (double)set->count, question->name,
	       100 * measure(set, filter, question));
	grafite_filter_free(filter);
}

int main(int argc, char **argv)
{
	const struct named_cut none = { "-", NULL };
	const struct named_cut slash = { "/",
					 &(struct grafite_cut){ GRAFITE_CUT_DELIMITER, '/', 0 } };
	const struct named_cut time = { "/+8",
					&(struct grafite_cut){ GRAFITE_CUT_DELIMITER, '/', 8 } };
	const struct named_cut all = { "all", &(struct grafite_cut){ GRAFITE_CUT_ALL, 0, 0 } };
	const struct question lookup = { "lookup", other_last_byte };
	const struct question directory = { "directory", other_directory };
	const struct question last_letter = { "prefix, last letter off", other_last_letter };
	const struct question any_letter = { "prefix, any letter off", other_letter };
	const struct question window = { "32 values after a key", window_after };
	struct byte_set set;

	if (argc != 3)
		errx(EXIT_FAILURE, "run this through `make bench-bytes`");
	puts("keys          count bits cut  entries   size  empty question              maybe");

	for (size_t step = 1; step <= 2; step++) {
		set = byte_set_of_lines(argv[1], step);
		report("words", &set, 16, none, &lookup);
		report("words", &set, 24, all, &lookup);
		report("words", &set, 24, all, &any_letter);
		report("words", &set, 24, all, &last_letter);
		report("words", &set, 32, all, &last_letter);
		byte_set_free(&set);
	}

	set = byte_set_of_lines(argv[2], 1);
	report("paths", &set, 16, none, &lookup);
	report("paths", &set, 16, slash, &lookup);
	report("paths", &set, 16, slash, &directory);
	byte_set_free(&set);

	set = byte_set_of_events(NR_EVENTS);
	report("name/time", &set, 16, none, &lookup);
	report("name/time", &set, 16, time, &window);
	byte_set_free(&set);

	set = byte_set_of_events(NR_EVENTS / 10);
	report("name/time", &set, 16, time, &window);
	byte_set_free(&set);
	return EXIT_SUCCESS;
}

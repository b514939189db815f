// SPDX-License-Identifier: MIT
#include <errno.h>
#include <grafite.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "tap.h"

#define NS INT64_C(1000000000)
#define NOON (1775217600 * NS) /* 2026-04-03T12:00:00Z */

/* From a copy with no NUL after it, so that the sanitizer sees a read past the end. */
static int encode(const char *text, int64_t *ns)
{
	size_t length = strlen(text);
	char *copy = memcpy(malloc(length), text, length);
	uint64_t key = 0;
	int error = grafite_encode_time(copy, length, &key);

	free(copy);
	*ns = grafite_decode_i64(key);
	return error;
}

static void check_time(const char *text, int want_error, int64_t want)
{
	int64_t ns;
	int error = encode(text, &ns);

	if (error != want_error || (!error && ns != want))
		printf("# %s\n", text);
	CHECK_EQ(error, want_error);
	if (!error)
		CHECK_EQ(ns, want);
}

static void spellings_of_a_time_agree(void)
{
	static const char *const noon[] = {
		"2026-04-03T12:00:00Z",	     "2026-04-03t12:00:00z",	  "2026-04-03 12:00:00",
		"2026-04-03 12:00",	     "2026-04-03T12:00:00.000Z",  "2026-04-03T12:00:00,0",
		"2026-04-03T14:00:00+02:00", "2026-04-03 06:30:00 -0530", "2026-04-04T01:00+13",
		"2026-04-03 12:00:00 UTC",   "20260403T120000Z",	  "2026/4/3 9:00-03:00",
	};

	for (size_t i = 0; i < sizeof(noon) / sizeof(*noon); i++)
		check_time(noon[i], 0, NOON);
	check_time("2026-04-03", 0, NOON - 43200 * NS);
	check_time("2026-04-03T24:00:00", 0, NOON + 43200 * NS);
	check_time("2026-04-03T12:00:00.25", 0, NOON + NS / 4);
	check_time("2026-04-03T12:00:00.123456789999", 0, NOON + 123456789);
	check_time("1969-12-31T23:59:59.75Z", 0, -NS / 4);
	check_time("2026-04-03T11:59:60.5Z", 0, NOON - 1);
}

static void other_text_is_no_time(void)
{
	static const char *const wrong[] = {
		"",
		"2026",
		"20260403",
		"1775217600",
		"03/04/2026",
		"26-04-03",
		"2026-04/03",
		"2026-13-01",
		"2026-02-29",
		"2100-02-29",
		"2026-04-00",
		"2026-04-03T",
		"2026-04-03T12",
		"2026-04-03T25:00",
		"2026-04-03T24:00:01",
		"2026-04-03T12:60",
		"2026-04-03T12:00:61",
		"2026-04-03T12:00:00.",
		"2026-04-03T12:00.5",
		"2026-04-03 1:00:00 PM",
		"2026-04-03 12:00:00 CET",
		"2026-04-03T12:00+24:00",
		"2026-04-03T12:00+02:",
		"2026-04-03T12:00Zx",
	};

	for (size_t i = 0; i < sizeof(wrong) / sizeof(*wrong); i++)
		check_time(wrong[i], -EINVAL, 0);
}

static void times_reach_both_ends(void)
{
	check_time("2262-04-11T23:47:16.854775807Z", 0, INT64_MAX);
	check_time("2262-04-11T23:47:16.854775808Z", -ERANGE, 0);
	check_time("1677-09-21T00:12:43.145224192Z", 0, INT64_MIN);
	check_time("1677-09-21T00:12:43.145224191Z", -ERANGE, 0);
	check_time("0000-01-01", -ERANGE, 0);
	check_time("9999-12-31", -ERANGE, 0);
}

static void every_day_agrees_with_libc(void)
{
	for (time_t second = -9223372036; second < 9223372036; second += 86399) {
		struct tm parts;
		char text[32];

		strftime(text, sizeof(text), "%FT%TZ", gmtime_r(&second, &parts));
		check_time(text, 0, second * NS);
	}
}

static void strings_keep_their_order(void)
{
	unsigned int seed = 1;

	for (int round = 0; round < 100000; round++) {
		char text[2][21] = {};
		struct grafite_key key[2];
		int order;

		for (int side = 0; side < 2; side++) {
			int length = rand_r(&seed) % 21;

			for (int i = 0; i < length; i++)
				text[side][i] = rand_r(&seed) % 16 ? 'a' : '\xe9';
			key[side] = grafite_encode_string(text[side], length);
		}
		order = strncmp(text[0], text[1], 16);
		CHECK_EQ(!order, key[0].group == key[1].group && key[0].key == key[1].key);
		CHECK_EQ(order < 0, key[0].group != key[1].group ? key[0].group < key[1].group :
								   key[0].key < key[1].key);
	}
	CHECK_EQ(grafite_encode_string(NULL, 0).group, 0);
}

/* FNV-1a's published values. Stored filters depend on them. */
static void names_never_change(void)
{
	CHECK(grafite_encode_name("", 0) == 0xcbf29ce484222325);
	CHECK(grafite_encode_name("a", 1) == 0xaf63dc4c8601ec8c);
	CHECK(grafite_encode_name("foobar", 6) == 0x85944171f73967e8);
}

/* Stored filters depend on these values too, and not only on their order. */
static void strings_never_change(void)
{
	const struct grafite_key key = grafite_encode_string("abcdefghij\xe9", 11);

	CHECK(key.group == 0x6162636465666768);
	CHECK(key.key == 0x696ae90000000000);
}

static const struct tap_case cases[] = {
	TAP_CASE(spellings_of_a_time_agree), TAP_CASE(other_text_is_no_time),
	TAP_CASE(times_reach_both_ends),     TAP_CASE(every_day_agrees_with_libc),
	TAP_CASE(strings_keep_their_order),  TAP_CASE(names_never_change),
	TAP_CASE(strings_never_change),
};

TAP_MAIN(cases, NULL)

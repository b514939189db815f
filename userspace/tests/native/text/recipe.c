// SPDX-License-Identifier: MIT
#include <errno.h>
#include <grafite/recipe.h>
#include <string.h>

#include "cli/input/build-settings.h"
#include "cli/input/key-reader.h"
#include "tap.h"

#define DECODE(note, recipe) decode_note(note, sizeof(note) - 1, recipe)

/* From a copy of the exact size, so that the sanitizer sees a read past the end. */
static int decode_note(const char *note, size_t size, struct grafite_recipe *recipe)
{
	char *copy = memcpy(malloc(size + !size), note, size);
	int error;

	recipe->size = sizeof(*recipe);
	error = grafite_recipe_decode(copy, size, recipe);
	free(copy);
	return error;
}

/* The keys of a text, each followed by '|'; or "refused". The recipe is left as it was settled. */
static struct sentence keys_of(const char *text, struct grafite_recipe *recipe)
{
	static struct key_reader reader;
	struct sentence keys = { "" };
	const struct key_row *row;
	struct input input;

	input_open_memory(&input, "rows", text_of(text));
	key_reader_begin(&reader, &input, recipe, true);
	while ((row = key_reader_next(&reader)))
		sentence_add(&keys, "%s|", show_key(&row->key, reader.types).text);
	*recipe = reader.recipe;
	key_reader_end(&reader);
	input_close(&input);
	return reader.status ? (struct sentence){ "refused" } : keys;
}

#define CHECK_KEYS(rows, recipe, want) CHECK(!strcmp(keys_of(rows, recipe).text, want))

static void the_stored_form_stays_as_it_is(void)
{
	static const char stored[] = "GRCP\1\0\1\1\2\1\2\5\1,\6\1\1\7\1\2\10\3day\25\2\0\20";
	const struct grafite_recipe recipe = {
		.size = sizeof(recipe),
		.reading = GRAFITE_READ_HEADER,
		.key_type = GRAFITE_KEY_TIME,
		.separator = ',',
		.key = { 1, "day" },
		.key_last = 2,
		.block_size = 4096,
	};
	char note[GRAFITE_MAX_RECIPE_SIZE];
	size_t size;

	CHECK_EQ(grafite_recipe_encode(&recipe, note, &size), 0);
	CHECK_EQ(size, sizeof(stored) - 1);
	CHECK(!memcmp(note, stored, size));
}

static void every_member_comes_back(void)
{
	struct grafite_recipe full, back;
	char note[GRAFITE_MAX_RECIPE_SIZE];
	size_t size;

	memset(&full, 'x', sizeof(full));
	full.size = sizeof(full);
	CHECK_EQ(grafite_recipe_encode(&full, note, &size), -EINVAL);
	full.reading = full.format = full.key_type = full.group_type = full.encoding = 2;
	full.separator = full.key.number = full.key_last = full.group.number = 9;
	full.nr_cuts = GRAFITE_MAX_CUTS;
	full.key.name[sizeof(full.key.name) - 1] = full.group.name[sizeof(full.key.name) - 1] = 0;
	full.time_format[sizeof(full.time_format) - 1] = 0;
	CHECK_EQ(grafite_recipe_encode(&full, note, &size), 0);
	CHECK_EQ(decode_note(note, size, &back), 0);
	CHECK(!memcmp((const char *)&full, (const char *)&back, sizeof(full)));
}

static void other_notes_are_refused(void)
{
	struct grafite_recipe recipe;

	CHECK_EQ(DECODE("", &recipe), -ENOMSG);
	CHECK_EQ(DECODE("a daemon's own", &recipe), -ENOMSG);
	CHECK_EQ(DECODE("GRCP\2", &recipe), -EOPNOTSUPP);
	CHECK_EQ(DECODE("GRCP\1\177\1\1", &recipe), -EOPNOTSUPP);
	CHECK_EQ(DECODE("GRCP\1\0\4\0\0\0\1", &recipe), -EOPNOTSUPP);
	CHECK_EQ(DECODE("GRCP\1\2", &recipe), -EBADMSG);
	CHECK_EQ(DECODE("GRCP\1\2\2\1", &recipe), -EBADMSG);
	CHECK_EQ(DECODE("GRCP\1\2\1\6", &recipe), -EBADMSG);
	CHECK_EQ(DECODE("GRCP\1\2\1\1\2\1\1", &recipe), -EBADMSG);
	CHECK_EQ(DECODE("GRCP\1\2\5\1\0\0\0\0", &recipe), -EBADMSG);
	CHECK_EQ(DECODE("--format=text", &recipe), -EBADMSG);
	CHECK_EQ(DECODE("--format=text\0--type=float\0", &recipe), -EBADMSG);
	CHECK_EQ(DECODE("--format=text\0--sorted\0", &recipe), -EBADMSG);
}

static void words_give_the_filters_options(void)
{
	struct grafite_options options = { .size = sizeof(options) };
	struct grafite_recipe recipe;

	CHECK_EQ(DECODE("--format=text\0--type=bytes\0--bits=7.250\0--seed=5\0--fences=4096\0"
			"--cut=12\0--cut=\\x2b+8\0--cut=/\0--cut=all\0",
			&recipe),
		 0);
	CHECK_EQ(grafite_recipe_options(&recipe, &options), 0);
	CHECK(options.bits == 7 && options.millibits == 250 && recipe.block_size == 4096);
	CHECK(options.flags == GRAFITE_BUILD_SEED && options.seed == 5 && options.nr_cuts == 4);
	CHECK(!memcmp(options.cuts,
		      (struct grafite_cut[]){ { GRAFITE_CUT_FIXED, 0, 12 },
					      { GRAFITE_CUT_DELIMITER, '+', 8 },
					      { GRAFITE_CUT_DELIMITER, '/', 0 },
					      { GRAFITE_CUT_ALL, 0, 0 } },
		      4 * sizeof(*options.cuts)));
	CHECK_EQ(
		DECODE("--format=u64le\0--type=time\0--fpr=0.25\0--range=5min\0--resolution=1 ms\0",
		       &recipe),
		0);
	CHECK(recipe.rate == 0.25 && recipe.range == 300000000000 && recipe.resolution == 1000000);
	CHECK(!strcmp(recipe.time_format, "ns"));
	CHECK_EQ(DECODE("--format=text\0--range=0x10\0--resolution=4KiB\0", &recipe), 0);
	CHECK(recipe.range == 16 && recipe.resolution == 4096);
}

static void rows_under_words_read_as_they_did(void)
{
	static const char rows[] = "id, name\n1, ann\n# 2,bob\n3,C\\\\d\n";
	const struct given_recipe none = {};
	struct grafite_recipe old, new;

	CHECK_EQ(
		DECODE("--format=text\0--type=bytes\0--encoding=raw\0--key=2\0--separator=,\0--header\0",
		       &old),
		0);
	CHECK_EQ(recipe_resolve(&none, &old, &new), STATUS_OK);
	CHECK_KEYS(rows, &old, " ann|C\\\\d|");
	CHECK_KEYS(rows, &new, "refused");
	CHECK_EQ(
		DECODE("--format=text\0--type=time\0--key=1\0--separator= \0--no-header\0--ragged\0",
		       &old),
		0);
	CHECK_KEYS("2026-04-03 14:36:25 a \"b\n2026-04-04 c\"\n", &old, "2026-04-03T00:00:00Z|");
	CHECK_EQ(DECODE("--format=text\0--encoding=escaped\0--key=2\0--separator=\t\0--no-header\0",
			&old),
		 0);
	CHECK_KEYS("a\\\t1\n", &old, "1|");
	CHECK_EQ(DECODE("--format=text\0--key=1\0--group=2\0--group-type=u64\0--separator=,\0"
			"--header\0--ragged\0",
			&old),
		 0);
	CHECK_KEYS("id\n1,7\n", &old, "7:1|");
}

/* The keys of a later file of the keyspace, for which the user gives no option. */
static void check_later(const struct grafite_recipe *keyspace, const char *text, const char *want)
{
	struct grafite_recipe recipe;

	CHECK_EQ(recipe_resolve(&(struct given_recipe){}, keyspace, &recipe), STATUS_OK);
	CHECK_KEYS(text, &recipe, want);
	CHECK(!strcmp(want, "refused") || !grafite_recipe_conflict(keyspace, &recipe));
}

static void each_file_has_a_header_or_not(void)
{
	struct grafite_recipe names = { .size = sizeof(names), .key.number = 1 }, numbers = names;
	struct grafite_recipe list = { .size = sizeof(list), .key_type = GRAFITE_KEY_STRING };

	names.key_type = GRAFITE_KEY_BYTES;
	names.reading = list.reading = GRAFITE_READ_HEADER;
	CHECK_KEYS("name,v\nann,1\n", &names, "ann|");
	check_later(&names, "Name,v\ncarl,3\n", "carl|");
	check_later(&names, "carl,3\ndan,4\n", "refused");
	check_later(&names, "v,name\n3,carl\n", "refused");
	check_later(&names, "name,v\n", "");
	check_later(&names, "", "");
	CHECK_KEYS("name\nann\n", &list, "ann|");
	check_later(&list, "name\nbob\n", "bob|");
	CHECK_KEYS("order_id,customer\n100,1\n", &numbers, "100|");
	check_later(&numbers, "200,2\n", "200|");
	check_later(&numbers, "customer,order_id\n2,2000\n", "refused");
}

static void a_run_must_agree_with_its_keyspace(void)
{
	const struct grafite_recipe keyspace = {
		.size = sizeof(keyspace),
		.reading = GRAFITE_READ_HEADER,
		.separator = ',',
		.key = { 2, "id" },
	};
	struct grafite_recipe runs[9], alike = keyspace;

	for (size_t i = 0; i < ARRAY_SIZE(runs); i++)
		runs[i] = keyspace;
	runs[0].key_type = GRAFITE_KEY_I64;
	runs[1].group_type = GRAFITE_GROUP_U64;
	runs[2].format = GRAFITE_FORMAT_U64LE;
	runs[3].key.number = 1;
	runs[4].key_last = 3;
	runs[5].key.name[0] = 'a';
	runs[6].separator = ';';
	runs[7].encoding = GRAFITE_ENCODING_HEX;
	runs[8].time_format[0] = 's';
	for (size_t i = 0; i < ARRAY_SIZE(runs); i++)
		CHECK(grafite_recipe_conflict(&keyspace, &runs[i]));

	alike.reading = GRAFITE_READ_NO_HEADER;
	alike.key = (struct grafite_column){ .number = 2 };
	alike.key_last = 2;
	alike.encoding = GRAFITE_ENCODING_RAW;
	alike.millibits = 8000;
	CHECK(!grafite_recipe_conflict(&keyspace, &alike));
}

static const struct tap_case cases[] = {
	TAP_CASE(the_stored_form_stays_as_it_is),
	TAP_CASE(every_member_comes_back),
	TAP_CASE(other_notes_are_refused),
	TAP_CASE(words_give_the_filters_options),
	TAP_CASE(rows_under_words_read_as_they_did),
	TAP_CASE(each_file_has_a_header_or_not),
	TAP_CASE(a_run_must_agree_with_its_keyspace),
};

TAP_MAIN(cases, NULL)

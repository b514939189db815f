// SPDX-License-Identifier: MIT
/*
 * A stored recipe is MAGIC, a version byte, and an item for each member that is not zero: a tag,
 * a length, and the member's little-endian bytes less the zeros at their end. The tags rise.
 * docs/recipe-format.md has the table.
 */
#include <endian.h>
#include <errno.h>
#include <grafite/recipe.h>
#include <strings.h>

#include "lib/abi.h"
#include "lib/array.h"
#include "recipe-words.h"

#define MAGIC "GRCP"
#define MAGIC_SIZE (sizeof(MAGIC) - 1)
#define VERSION 1

#define KNOWN_READING (2 * GRAFITE_READ_PADDED - 1)
#define SIZE_OF(name) sizeof(((struct grafite_recipe *)NULL)->name)

/* clang-format off */
#define MEMBER(name) { offsetof(struct grafite_recipe, name), SIZE_OF(name) }
/* A string's last byte is always NUL, so it is never stored. */
#define STRING(name) { offsetof(struct grafite_recipe, name), SIZE_OF(name) - 1 }

/* A member's tag is its place here, so new ones go at the end. */
static const struct member {
	uint16_t offset;
	uint8_t size;
} members[] = {
	MEMBER(reading), MEMBER(format), MEMBER(key_type), MEMBER(group_type), MEMBER(encoding),
	MEMBER(separator), MEMBER(key.number), MEMBER(key_last), STRING(key.name),
	MEMBER(group.number), STRING(group.name), STRING(time_format), MEMBER(flags),
	MEMBER(millibits), MEMBER(tail), MEMBER(nr_cuts), MEMBER(cuts), MEMBER(resolution),
	MEMBER(seed), MEMBER(rate), MEMBER(range), MEMBER(block_size),
};
/* clang-format on */

_Static_assert(MAGIC_SIZE + 1 + 2 * ARRAY_SIZE(members) + sizeof(struct grafite_recipe) <=
		       GRAFITE_MAX_RECIPE_SIZE,
	       "the longest recipe");

/* Between the machine's byte order and little-endian, either way. Only numbers are this short. */
static void swap_numbers(struct grafite_recipe *recipe)
{
	for (size_t tag = 0; tag < ARRAY_SIZE(members); tag++) {
		void *member = (char *)recipe + members[tag].offset;

		if (members[tag].size == sizeof(uint32_t))
			*(uint32_t *)member = htole32(*(uint32_t *)member);
		else if (members[tag].size == sizeof(uint64_t))
			*(uint64_t *)member = htole64(*(uint64_t *)member);
	}
	for (size_t i = 0; i < GRAFITE_MAX_CUTS; i++)
		recipe->cuts[i].length = htole16(recipe->cuts[i].length);
}

/* Zeroes what follows a string's end, so that equal recipes are equal bytes. */
static bool tidy_string(char *string, size_t size)
{
	const size_t length = strnlen(string, size);

	memset(string + length, 0, size - length);
	return length < size;
}

static bool tidy_column(struct grafite_column *column)
{
	return column->number <= GRAFITE_MAX_COLUMNS &&
	       tidy_string(column->name, sizeof(column->name));
}

/* False if a member is out of its range. The builder checks the filter's options. */
static bool tidy(struct grafite_recipe *recipe)
{
	if (recipe->reading & ~KNOWN_READING || recipe->format > GRAFITE_FORMAT_SOSD ||
	    recipe->key_type > GRAFITE_KEY_IP || recipe->group_type > GRAFITE_GROUP_NAME ||
	    recipe->encoding > GRAFITE_ENCODING_ESCAPED || recipe->separator > 127 ||
	    recipe->nr_cuts > GRAFITE_MAX_CUTS)
		return false;
	if (recipe->key_last && (!recipe->key.number || recipe->key_last < recipe->key.number ||
				 recipe->key_last > GRAFITE_MAX_COLUMNS))
		return false;
	memset(recipe->cuts + recipe->nr_cuts, 0,
	       (GRAFITE_MAX_CUTS - recipe->nr_cuts) * sizeof(*recipe->cuts));
	return tidy_column(&recipe->key) && tidy_column(&recipe->group) &&
	       tidy_string(recipe->time_format, sizeof(recipe->time_format));
}

static int take_recipe(struct grafite_recipe *ours, const struct grafite_recipe *theirs)
{
	int err = gf_struct_in(ours, sizeof(*ours), theirs);

	return err ?: tidy(ours) ? 0 : -EINVAL;
}

int grafite_recipe_encode(const struct grafite_recipe *recipe, void *note, size_t *size)
{
	struct grafite_recipe ours;
	int err = take_recipe(&ours, recipe);
	uint8_t *end;

	if (err)
		return err;
	swap_numbers(&ours);
	end = mempcpy(note, MAGIC, MAGIC_SIZE);
	*end++ = VERSION;
	for (size_t tag = 0; tag < ARRAY_SIZE(members); tag++) {
		const char *bytes = (const char *)&ours + members[tag].offset;
		uint8_t length = members[tag].size;

		while (length && !bytes[length - 1])
			length--;
		if (!length)
			continue;
		*end++ = tag;
		*end++ = length;
		end = mempcpy(end, bytes, length);
	}
	*size = end - (uint8_t *)note;
	return 0;
}

static int read_items(const uint8_t *note, size_t size, struct grafite_recipe *recipe)
{
	size_t at = MAGIC_SIZE + 1, least_tag = 0;

	if (note[MAGIC_SIZE] != VERSION)
		return -EOPNOTSUPP;
	while (at < size) {
		uint8_t tag, length;

		if (size - at < 2)
			return -EBADMSG;
		tag = note[at++];
		length = note[at++];
		/* To pass over an item could be to read other keys than the filter has. */
		if (tag >= ARRAY_SIZE(members))
			return -EOPNOTSUPP;
		if (tag < least_tag || length > members[tag].size || length > size - at)
			return -EBADMSG;
		memcpy((char *)recipe + members[tag].offset, note + at, length);
		at += length;
		least_tag = tag + 1;
	}
	swap_numbers(recipe);
	return recipe->reading & ~KNOWN_READING ? -EOPNOTSUPP : 0;
}

int grafite_recipe_decode(const void *note, size_t size, struct grafite_recipe *recipe)
{
	struct grafite_recipe ours = { .size = sizeof(ours) };
	int err;

	if (size > MAGIC_SIZE && !memcmp(note, MAGIC, MAGIC_SIZE))
		err = read_items(note, size, &ours);
	else
		err = gf_recipe_from_words(note, size, &ours);
	if (err)
		return err;
	return tidy(&ours) ? gf_struct_out(recipe, &ours, sizeof(ours)) : -EBADMSG;
}

static bool known_to_differ(uint32_t a, uint32_t b)
{
	return a && b && a != b;
}

static uint32_t number_of(const struct grafite_column *column)
{
	return column->number ?: !*column->name;
}

static bool names_differ(const struct grafite_column *a, const struct grafite_column *b)
{
	return *a->name && *b->name && strcasecmp(a->name, b->name) != 0;
}

static uint32_t further_key_columns(const struct grafite_recipe *recipe)
{
	return recipe->key_last ? recipe->key_last - recipe->key.number : 0;
}

const char *grafite_recipe_conflict(const struct grafite_recipe *keyspace,
				    const struct grafite_recipe *run)
{
	struct grafite_recipe a, b;

	if (take_recipe(&a, keyspace) || take_recipe(&b, run))
		return "a member that is out of its range";
	if (a.key_type != b.key_type)
		return "the keys' type";
	if (a.group_type != b.group_type)
		return "the groups' type";
	if (a.format != b.format)
		return "the format";
	if (known_to_differ(number_of(&a.key), number_of(&b.key)) ||
	    further_key_columns(&a) != further_key_columns(&b))
		return "the key's column";
	if (names_differ(&a.key, &b.key))
		return "the name of the key's column";
	if (known_to_differ(a.group.number, b.group.number))
		return "the group's column";
	if (names_differ(&a.group, &b.group))
		return "the name of the group's column";
	if (known_to_differ(a.separator, b.separator))
		return "the separator";
	if ((a.encoding ?: GRAFITE_ENCODING_RAW) != (b.encoding ?: GRAFITE_ENCODING_RAW))
		return "the encoding";
	return strcmp(a.time_format, b.time_format) ? "the time format" : NULL;
}

int grafite_recipe_options(const struct grafite_recipe *recipe, struct grafite_options *options)
{
	struct grafite_options built;
	struct grafite_recipe ours;
	int err = take_recipe(&ours, recipe);

	if (err)
		return err;
	built = (struct grafite_options){
		.flags = ours.flags,
		.bits = ours.millibits / GRAFITE_MILLIBITS,
		.millibits = ours.millibits % GRAFITE_MILLIBITS,
		.key_type = ours.key_type,
		.group_type = ours.group_type,
		.resolution = ours.resolution,
		.seed = ours.seed,
		.rate = ours.rate,
		.range = ours.range,
		.tail = ours.tail,
		.cuts = ours.nr_cuts ? recipe->cuts : NULL,
		.nr_cuts = ours.nr_cuts,
	};
	return gf_struct_out(options, &built, sizeof(built));
}

// SPDX-License-Identifier: MIT
/*
 * These spellings are a stored format. They stay as they are, whatever the tool's options become.
 */
#include "recipe-words.h"

#include <ctype.h>
#include <errno.h>
#include <locale.h>
#include <strings.h>

#include "lib/array.h"

#define FIRST_WORD "--format="

/* The place of a word in a list that ends with NULL, or the list's length. */
static uint32_t find(const char *word, const char *const *list)
{
	uint32_t i = 0;

	while (list[i] && strcmp(word, list[i]) != 0)
		i++;
	return i;
}

#define FIND(word, ...) find(word, (const char *const[]){ __VA_ARGS__, NULL })

/* Returns what follows the number, or NULL. */
static const char *take_number(const char *text, uint64_t *value)
{
	char *end;

	text += strspn(text, " \t+");
	if (!isdigit((unsigned char)*text))
		return NULL;
	errno = 0;
	*value = strtoull(text, &end, strncasecmp(text, "0x", 2) ? 10 : 16);
	return errno ? NULL : end + strspn(end, " \t");
}

static bool read_u64(const char *text, uint64_t *value)
{
	text = take_number(text, value);
	return text && !*text;
}

static bool read_u32(const char *text, uint32_t *value)
{
	uint64_t wide = 0;
	const bool valid = read_u64(text, &wide) && wide <= UINT32_MAX;

	*value = wide;
	return valid;
}

/* The program's locale may have a decimal comma. */
static bool read_real(const char *text, double *value)
{
	const locale_t plain = newlocale(LC_ALL_MASK, "C", NULL);
	char *end;

	if (!plain)
		return false;
	*value = strtod_l(text, &end, plain);
	freelocale(plain);
	return !*end && *value > 0 && *value <= GRAFITE_MAX_BITS;
}

/* A distance stands as it was typed: 5min for times, and 4K or 1GiB for other keys. */
static bool read_distance(const char *text, enum grafite_key_type type, uint64_t *distance)
{
	static const uint64_t ns[] = {
		1,	     1000,	    1000000,	    1000000000, 60000000000,
		60000000000, 3600000000000, 86400000000000, 0
	};
	static const char prefixes[] = "BKMGTPE";
	const char *unit = take_number(text, distance), *prefix;
	uint64_t scale = 0;

	if (!unit || !*unit)
		return unit;
	prefix = strchr(prefixes, toupper((unsigned char)*unit));
	if (type == GRAFITE_KEY_TIME)
		scale = ns[FIND(unit, "ns", "us", "ms", "s", "m", "min", "h", "d")];
	else if (prefix && (!unit[1] || !strcasecmp(unit + 1, "iB")))
		scale = UINT64_C(1) << 10 * (prefix - prefixes);
	return scale && !__builtin_mul_overflow(*distance, scale, distance);
}

/* "all", a length, or a delimiter as itself or as \xNN, which "+N" may follow. */
static bool read_cut(const char *text, struct grafite_cut *cut)
{
	uint32_t length = 0;

	if (!strcmp(text, "all")) {
		cut->kind = GRAFITE_CUT_ALL;
		return true;
	}
	cut->kind = isdigit((unsigned char)*text) ? GRAFITE_CUT_FIXED : GRAFITE_CUT_DELIMITER;
	if (!strncmp(text, "\\x", 2) && isxdigit((unsigned char)text[2]) &&
	    isxdigit((unsigned char)text[3])) {
		cut->delimiter = strtoul((char[]){ text[2], text[3], '\0' }, NULL, 16);
		text += 4;
	} else if (cut->kind == GRAFITE_CUT_DELIMITER && *text) {
		cut->delimiter = *text++;
	}
	if (*text && !read_u32(text, &length))
		return false;
	cut->length = length;
	return length <= UINT16_MAX;
}

static bool read_flag(const char *word, struct grafite_recipe *recipe)
{
	static const struct {
		const char *word;
		uint32_t reading;
		uint32_t flags;
	} flags[] = {
		{ "--header", GRAFITE_READ_HEADER, 0 },
		{ "--no-header", GRAFITE_READ_NO_HEADER, 0 },
		{ "--quotes", GRAFITE_READ_QUOTES, 0 },
		{ "--no-quotes", GRAFITE_READ_NO_QUOTES, 0 },
		{ "--comments", GRAFITE_READ_COMMENTS, 0 },
		{ "--no-comments", GRAFITE_READ_NO_COMMENTS, 0 },
		{ "--ragged", GRAFITE_READ_RAGGED, 0 },
		{ "--bucketing", 0, GRAFITE_BUILD_BUCKETING },
		{ "--hash", 0, GRAFITE_BUILD_HASH },
		{ "--fit", 0, GRAFITE_BUILD_FIT },
		{ "--exact", 0, GRAFITE_BUILD_EXACT },
	};

	for (size_t i = 0; i < ARRAY_SIZE(flags); i++) {
		if (!strcmp(word, flags[i].word)) {
			recipe->reading |= flags[i].reading;
			recipe->flags |= flags[i].flags;
			return true;
		}
	}
	return false;
}

/* Steps past the name, if the word starts with it. */
static bool take_name(const char **word, const char *name)
{
	if (strncmp(*word, name, strlen(name)) != 0)
		return false;
	*word += strlen(name);
	return true;
}

static bool read_filter_word(const char *word, struct grafite_recipe *recipe)
{
	double bits;

	if (take_name(&word, "--fpr="))
		return read_real(word, &recipe->rate);
	if (take_name(&word, "--range="))
		return read_distance(word, recipe->key_type, &recipe->range);
	if (take_name(&word, "--resolution="))
		return read_distance(word, recipe->key_type, &recipe->resolution);
	if (take_name(&word, "--fences="))
		return read_u64(word, &recipe->block_size);
	if (take_name(&word, "--cut="))
		return recipe->nr_cuts < GRAFITE_MAX_CUTS &&
		       read_cut(word, &recipe->cuts[recipe->nr_cuts++]);
	if (take_name(&word, "--tail=")) {
		recipe->flags |= GRAFITE_BUILD_TAIL;
		return read_u32(word, &recipe->tail);
	}
	if (take_name(&word, "--seed=")) {
		recipe->flags |= GRAFITE_BUILD_SEED;
		return read_u64(word, &recipe->seed);
	}
	if (!take_name(&word, "--bits="))
		return read_flag(word, recipe);
	if (!read_real(word, &bits))
		return false;
	recipe->millibits = (uint32_t)(bits * GRAFITE_MILLIBITS + 0.5);
	return true;
}

/* A name that is in no list gives a value past its enum's last. */
static bool read_word(const char *word, struct grafite_recipe *recipe)
{
	if (take_name(&word, FIRST_WORD))
		recipe->format = FIND(word, "text", "u64le", "sosd");
	else if (take_name(&word, "--type="))
		recipe->key_type = FIND(word, "u64", "i64", "time", "string", "bytes", "ip");
	else if (take_name(&word, "--group-type="))
		recipe->group_type = FIND(word, "none", "u64", "name");
	/* "raw" was stored whether or not it was asked for. */
	else if (take_name(&word, "--encoding="))
		recipe->encoding = FIND(word, "raw", "raw", "hex", "escaped");
	else if (take_name(&word, "--key="))
		return read_u32(word, &recipe->key.number);
	else if (take_name(&word, "--group="))
		return read_u32(word, &recipe->group.number);
	else if (!strcmp(word, "--separator=none"))
		recipe->separator = GRAFITE_NO_SEPARATOR;
	else if (take_name(&word, "--separator=") && strlen(word) == 1)
		recipe->separator = (unsigned char)*word;
	else
		return read_filter_word(word, recipe);
	return true;
}

int gf_recipe_from_words(const char *words, size_t size, struct grafite_recipe *recipe)
{
	if (size < strlen(FIRST_WORD) || memcmp(words, FIRST_WORD, strlen(FIRST_WORD)) != 0)
		return -ENOMSG;
	if (words[size - 1])
		return -EBADMSG;
	for (const char *word = words; word < words + size; word += strlen(word) + 1)
		if (!read_word(word, recipe))
			return -EBADMSG;
	recipe->reading |= GRAFITE_READ_LENIENT;
	if (recipe->format != GRAFITE_FORMAT_TEXT && recipe->key_type == GRAFITE_KEY_TIME)
		strcpy(recipe->time_format, "ns");
	return 0;
}

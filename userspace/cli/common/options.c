// SPDX-License-Identifier: MIT
#include "options.h"

#include <assert.h>
#include <ctype.h>
#include <getopt.h>
#include <grafite.h>

#define MAX_OPTIONS 64
#define FIRST_LONG_OPTION 256

static const struct command *running;
static struct option_spec specs[MAX_OPTIONS + 1];

const char *option_flag(const char *text __attribute__((unused)), void *target)
{
	*(bool *)target = true;
	return NULL;
}

const char *option_bit(const char *text __attribute__((unused)), void *target)
{
	const struct option_bit *flag = target;

	*flag->word |= flag->bit;
	return NULL;
}

const char *option_string(const char *text, void *target)
{
	*(const char **)target = text;
	return *text ? NULL : "is empty";
}

const char *option_text(const char *text, void *target)
{
	*(const char **)target = text;
	return NULL;
}

const char *option_choice(const char *text, void *target)
{
	static struct label why;
	struct choice *choice = target;

	why = format_label("is not one of:");
	for (unsigned int i = 0; choice->names[i]; i++) {
		if (text_is(text_of(text), choice->names[i])) {
			choice->value = i;
			return NULL;
		}
		why = format_label("%s %s", why.text, choice->names[i]);
	}
	return why.text;
}

const char *option_u32(const char *text, void *target)
{
	uint64_t value;

	if (parse_u64(text_of(text), &value) || value > UINT32_MAX)
		return "is not a whole number from 0 to 4294967295";
	*(uint32_t *)target = value;
	return NULL;
}

const char *option_bits(const char *text, void *target)
{
	double *bits = target;
	char *end;

	*bits = strtod(text, &end);
	if (!*end && *bits >= GRAFITE_MIN_BITS && *bits <= GRAFITE_MAX_BITS)
		return NULL;
	return "is not a number from 3 to 64, such as 16 or 7.5";
}

const char *option_u64(const char *text, void *target)
{
	struct optional_u64 *number = target;

	number->given = true;
	return parse_u64(text_of(text), &number->value);
}

const char *option_size(const char *text, void *target)
{
	struct optional_u64 *size = target;

	size->given = true;
	return parse_size(text_of(text), &size->value);
}

static void print_lines(FILE *stream, const char *prefix, const char *lines)
{
	while (*lines) {
		int length = (int)strcspn(lines, "\n");

		fprintf(stream, "  grafitectl %s%.*s\n", prefix, length, lines);
		lines += length + !!lines[length];
	}
}

static void print_usage(FILE *stream)
{
	fputs("Usage:\n", stream);
	print_lines(stream, format_label("%s ", running->name).text, running->usage);
}

static void print_help(void)
{
	print_usage(stdout);
	printf("\n%s\n\nOptions:\n", running->details);
	for (const struct option_spec *spec = specs; spec->name; spec++)
		printf("  %-22s %s\n",
		       format_label("%s--%s %s", strcmp(spec->name, "output") ? "" : "-o, ",
				    spec->name, spec->value ?: "")
			       .text,
		       spec->help);
	printf("  %-22s %s\n\nExample:\n", "-h, --help", "show this help");
	print_lines(stdout, "", running->example);
}

enum status fail_usage(const char *mistake)
{
	note("%s: %s", running->name, mistake);
	print_usage(stderr);
	fprintf(stderr, "See 'grafitectl %s --help'.\n", running->name);
	return STATUS_INPUT;
}

/* By the whole name only: getopt would take --key for --keyspace. */
static const struct option_spec *find_option(const char *name)
{
	const size_t length = strcspn(name, "=");

	for (const struct option_spec *spec = specs; spec->name; spec++)
		if (strlen(spec->name) == length && !strncmp(spec->name, name, length))
			return spec;
	return NULL;
}

static enum status store_value(const struct option_spec *spec, const char *value)
{
	static const char *earlier[MAX_OPTIONS];
	const char **before = &earlier[spec - specs];
	const bool adds_up = !strcmp(spec->name, "cut") || !strcmp(spec->name, "drop");
	const char *why;

	/* The user may mean both, and would miss the rows of the first. */
	if (*before && !adds_up && strcmp(*before, value) != 0)
		return fail(STATUS_INPUT, "--%s takes one value, and was given '%s' and '%s'",
			    spec->name, *before, value);
	*before = value;
	why = spec->parse(value, spec->target);
	return why ? fail(STATUS_INPUT, "--%s: '%s' %s", spec->name, value, why) : STATUS_OK;
}

/* Takes what getopt_long() made of one word. */
static enum status store_option(int found, const char *word)
{
	const struct option_spec *spec = find_option(word[1] == 'o' ? "output" : word + 2);

	if (isdigit((unsigned char)word[1]))
		return fail_usage(
			format_label("put -- before negative bounds such as %.40s", word).text);
	if (!spec || (word[1] != '-' && word[1] != 'o'))
		return fail_usage(format_label("unknown option '%.80s'", word).text);
	if (found == ':' || found == '?')
		return fail_usage(
			format_label("--%s takes %s value", spec->name, spec->value ? "a" : "no")
				.text);
	return store_value(spec, optarg);
}

/* Flattens the table into specs[], after the first @count. Returns their number. */
static size_t gather_specs(const struct option_spec *spec, size_t count)
{
	for (; spec->target; spec++) {
		assert(count < MAX_OPTIONS);
		if (spec->name)
			specs[count++] = *spec;
		else
			count = gather_specs(spec->target, count);
	}
	return count;
}

enum status command_run(const struct command *command, int argc, char **argv)
{
	struct option table[MAX_OPTIONS + 2] = { { "help", no_argument, NULL, 'h' } };
	int count = 0;

	running = command;
	gather_specs(command->options, 0);
	for (int i = 0; specs[i].name; i++)
		table[i + 1] = (struct option){ specs[i].name, !!specs[i].value, NULL,
						FIRST_LONG_OPTION + i };

	/* Operands gather at the start of argv, over words that have been parsed. */
	for (;;) {
		const char *word = argv[optind];
		int found = getopt_long(argc, argv, "-:ho:", table, NULL);

		if (found == -1)
			break;
		if (found == 'h') {
			print_help();
			return STATUS_OK;
		}
		if (found == 1)
			argv[count++] = optarg;
		else if (store_option(found, word))
			return STATUS_INPUT;
	}
	while (optind < argc)
		argv[count++] = argv[optind++];
	argv[count] = NULL;

	if (count < command->min_operands)
		return fail_usage("too few arguments");
	if (count > command->max_operands)
		return fail_usage(format_label("'%.80s' is one argument too many",
					       argv[command->max_operands])
					  .text);
	return command->run(argv);
}

/* SPDX-License-Identifier: MIT */
/* Commands and their options, as tables from which both parsing and --help come. */
#ifndef OPTIONS_H
#define OPTIONS_H

#include <limits.h>

#include "lib/array.h"
#include "message.h"
#include "number.h"

/**
 * struct option_spec - one option
 * @name: its name, without the dashes
 * @value: what --help calls its value; NULL if it takes none
 * @help: one line about it
 * @parse: stores the value in @target, or says what is wrong as in number.h
 * @target: where. With no @name, a further table of options, to be taken in at this place.
 */
struct option_spec {
	const char *name;
	const char *value;
	const char *help;
	const char *(*parse)(const char *text, void *target);
	void *target;
};

/**
 * struct command - one command
 * @name: its name
 * @summary: one line about it
 * @usage: what follows its name, with one line for each form
 * @details: a paragraph for --help
 * @example: command lines, less "grafitectl"
 * @options: its options, ended by an empty one
 * @min_operands: how many operands it takes at least
 * @max_operands: and at most
 * @run: runs it, with its options stored. NULL follows the last operand.
 */
struct command {
	const char *name;
	const char *summary;
	const char *usage;
	const char *details;
	const char *example;
	const struct option_spec *options;
	int min_operands;
	int max_operands;
	enum status (*run)(char **operands);
};

/* Parses the arguments, of which the first is the command's name, and runs it. */
enum status command_run(const struct command *command, int argc, char **argv);

/* Reports a mistake in the arguments of the command that is running. */
enum status fail_usage(const char *mistake);

struct optional_u64 {
	uint64_t value;
	bool given;
};

/* One of the names, which end with NULL. The value starts as the default. */
struct choice {
	const char *const *names;
	unsigned int value;
};

/* A flag that is one bit of a word. */
struct option_bit {
	uint32_t *word;
	uint32_t bit;
};

/* clang-format off */
#define BIT_OPTION(name, help, word, bit) \
	{ name, NULL, help, option_bit, &(struct option_bit){ &(word), bit } }
/* clang-format on */

/* Parsers, each with the type of its target. */
const char *option_flag(const char *text, void *target); /* bool */
const char *option_bit(const char *text, void *target); /* struct option_bit */
const char *option_string(const char *text, void *target); /* const char * */
const char *option_text(const char *text, void *target); /* the same, but it may be empty */
const char *option_choice(const char *text, void *target); /* struct choice */
const char *option_u32(const char *text, void *target); /* uint32_t */
const char *option_bits(const char *text, void *target); /* double */
const char *option_u64(const char *text, void *target); /* struct optional_u64 */
const char *option_size(const char *text, void *target); /* struct optional_u64 */

#endif

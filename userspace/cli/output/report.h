/* SPDX-License-Identifier: MIT */
/*
 * Results on standard output, from the same cells in three forms: aligned for a
 * terminal, separated by tabs for a pipe, or JSON.
 */
#ifndef REPORT_H
#define REPORT_H

#include "cli/common/options.h"

extern bool report_json;

/* clang-format off */
#define JSON_OPTION { "json", NULL, "print JSON", option_flag, &report_json }
/* clang-format on */

enum cell_type { CELL_NONE, CELL_TEXT, CELL_COUNT, CELL_SIZE, CELL_WORD, CELL_REAL };

struct cell {
	const char *name;
	enum cell_type type;
	union {
		struct text text;
		uint64_t number;
		double real;
	};
};

static inline struct cell cell_bytes(const char *name, struct text text)
{
	return (struct cell){ .name = name, .type = CELL_TEXT, .text = text };
}

/* NULL is no value: "-", or null in JSON. */
static inline struct cell cell_text(const char *name, const char *text)
{
	return text ? cell_bytes(name, text_of(text)) : (struct cell){ name, CELL_NONE, {} };
}

static inline struct cell cell_count(const char *name, uint64_t count)
{
	return (struct cell){ .name = name, .type = CELL_COUNT, .number = count };
}

/* Bytes, which a terminal gets rounded. */
static inline struct cell cell_size(const char *name, uint64_t bytes)
{
	return (struct cell){ .name = name, .type = CELL_SIZE, .number = bytes };
}

/* A number that may use all 64 bits. JSON has it as a string, which no reader rounds. */
static inline struct cell cell_word(const char *name, uint64_t word)
{
	return (struct cell){ .name = name, .type = CELL_WORD, .number = word };
}

static inline struct cell cell_real(const char *name, double real)
{
	return (struct cell){ .name = name, .type = CELL_REAL, .real = real };
}

/* The cell if the condition holds, and otherwise no value. */
static inline struct cell cell_if(bool condition, struct cell cell)
{
	return condition ? cell : cell_text(cell.name, NULL);
}

/* One thing: a line for each cell, or a JSON object. */
enum status report_record(const struct cell *cells, size_t count);

/**
 * struct table - many things; set the first two members and zero the rest
 * @name: JSON is an object, in which this member is the array of rows
 * @as_records: outside JSON, print each row as a record, with blank lines between
 * @rows: private
 * @aligned: private
 */
struct table {
	const char *name;
	bool as_records;
	uint64_t rows;
	struct libscols_table *aligned;
};

/* Every row has the same cells. Only a terminal gets a heading. */
enum status table_add(struct table *table, const struct cell *cells, size_t count);

/*
 * Ends the table, and passes on the status of the work. After a failure the JSON
 * stays unfinished, so that it cannot pass for a whole answer. Only JSON has the
 * cells, as further members.
 */
enum status table_end(struct table *table, enum status status, const struct cell *cells,
		      size_t count);

/* Fails if anything that was printed could not be written. */
enum status report_flush(void);

#endif

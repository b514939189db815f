// SPDX-License-Identifier: MIT
#include "separator.h"

#define SAMPLE_BYTES (64 << 10)

struct tally {
	size_t votes[128]; /* for each character, the rows that have it */
	size_t rows;
	uint64_t lines_before; /* the first of them */
	bool starts_with_bar;
	bool has_whole_row; /* one that is no comment, and that the sample does not cut short */
};

/* A wrong quote is for the reader to report, so here it counts as a character. */
static void survey(struct rows *rows, struct text text, bool found[128])
{
	const bool quotes = rows->dialect.quotes && text.bytes[strspn(text.bytes, " \t")] != '#';

	if (split_survey(&rows->splitter, text, quotes, found))
		split_survey(&rows->splitter, text, false, found);
}

static void count_votes(struct rows *rows, struct text rest, const char *candidates,
			struct tally *tally)
{
	*tally = (struct tally){};
	while (rest.length) {
		const struct text line = text_trim(first_line(rest));
		bool found[128] = {};

		survey(rows, text_from(rest, first_line(rest).bytes - rest.bytes), found);
		rest = rows->splitter.rest;
		rest = text_from(rest, line_end_length(rest));
		/* A row may start with '#', but "# " and "##" say little about the rows. */
		if (!line.length || (line.bytes[0] == '#' && !rows->no_comments &&
				     (line.length == 1 || strchr("# \t", line.bytes[1])))) {
			tally->lines_before += !tally->rows;
			continue;
		}
		tally->starts_with_bar |= !tally->rows && found['|'];
		/* The sample's last row may be cut short of its separator. */
		if (rest.length || tally->rows < 2)
			tally->rows++;
		tally->has_whole_row |= rest.length && line.bytes[0] != '#';
		for (const char *c = candidates; *c; c++)
			tally->votes[(size_t)*c] += found[(size_t)*c];
	}
}

/* The sample is a copy of fixed size, so that a pipe and a file give the same answer. */
static enum status take_sample(struct rows *rows, const char *candidates, struct tally *tally)
{
	for (size_t size = SAMPLE_BYTES;; size *= 2) {
		enum status status = input_want(rows->input, size);
		char *sample;
		bool is_all;

		if (status)
			return status;
		sample = strndup(rows->input->window.bytes, size);
		if (!sample)
			return fail_memory();
		count_votes(rows, text_of(sample), candidates, tally);
		is_all = strlen(sample) < size;
		free(sample);
		if (is_all || tally->has_whole_row || size >= MAX_ROW_BYTES)
			return STATUS_OK;
	}
}

enum status separator_of_file(struct rows *rows, const char *candidates,
			      struct separator_guess *guess)
{
	struct tally tally = {};
	enum status status = take_sample(rows, candidates, &tally);
	size_t most = 0;

	*guess = (struct separator_guess){
		.best = GRAFITE_NO_SEPARATOR,
		.rival = GRAFITE_NO_SEPARATOR,
		.starts_with_bar = tally.starts_with_bar,
		.first = { rows->input->name, rows->lines + tally.lines_before + 1 },
	};
	for (const char *c = candidates; *c && !status; c++) {
		const size_t votes = tally.votes[(size_t)*c];

		if (votes > most) {
			guess->best = *c;
			guess->rival = GRAFITE_NO_SEPARATOR;
			guess->unanimous = votes >= tally.rows;
			most = votes;
		} else if (votes && votes == most && guess->best != '\t') {
			/* Fields hardly ever hold a tab, so it has no rival. */
			guess->rival = *c;
		}
	}
	return status;
}

char separator_of_row(struct rows *rows, struct text text)
{
	const char *mark = text.bytes + strcspn(text.bytes, "\t,;\r\n");
	const bool has_comma_first = *mark == ',';
	bool found[128] = {};

	/* Most lines need no survey. */
	if (!*mark || *mark == '\r' || *mark == '\n')
		return GRAFITE_BLANKS;
	if (has_comma_first && !text_has_any(first_line(text), "\t\""))
		return ',';
	survey(rows, text, found);
	for (const char *c = "\t,;"; *c; c++)
		if (found[(size_t)*c])
			return *c;
	return GRAFITE_BLANKS;
}

// SPDX-License-Identifier: MIT
#include <zlib.h>

#include "model.h"

#define FIRST_KEY 10000000
#define NR_KEYS 90000000

struct model model;
uint32_t reserved;
static uint32_t serial;

uint32_t visible(const struct model *state)
{
	return (state->stored & RUNS) | (state->stored & PATTERN ? state->logs : 0);
}

int pick(uint32_t set)
{
	uint32_t left = set & RUNS & ~reserved;

	if (!left)
		return -1;
	for (uint32_t skip = below(__builtin_popcount(left)); skip; skip--)
		left &= left - 1;
	return __builtin_ctz(left);
}

/* Some keys come from a small pool, so that runs share them. */
uint64_t new_row(void)
{
	const uint64_t key = FIRST_KEY + (one_in(8) ? below(50) * (NR_KEYS / 50) : below(NR_KEYS));

	return key * SERIALS + ++serial % SERIALS;
}

int new_run(const char *suffix)
{
	const int index = pick(~(model.stored | model.logs));
	struct run *run;

	if (index < 0)
		return -1;
	run = &model.runs[index];
	remove_files(run);
	*run = (struct run){ .nr_rows = 1 + below(MAX_ROWS - 8) };
	for (uint32_t i = 0; i < run->nr_rows; i++)
		run->rows[i] = new_row();
	if (!one_in(4))
		qsort(run->rows, run->nr_rows, sizeof(*run->rows), compare_u64);
	sprintf(run->name, "%sr%" PRIu32 ".%s", !strcmp(suffix, "csv") && one_in(4) ? "sub/" : "",
		below(SERIALS) * NR_RUNS + index, suffix);
	write_run(run);
	reserved |= BIT(index);
	return index;
}

size_t spell_rows(const uint64_t *rows, size_t count, char *text)
{
	for (size_t i = 0; i < count; i++)
		sprintf(text + i * ROW_SIZE, "%" PRIu64 ",%06" PRIu64 "\n", rows[i] / SERIALS,
			rows[i] % SERIALS);
	return count * ROW_SIZE;
}

size_t parse_rows(const void *bytes, size_t size, uint64_t *rows)
{
	static char plain[MAX_TEXT];
	const char *text = bytes;

	if (size && *text == '\x1f') {
		z_stream stream = { (Bytef *)bytes, size, .next_out = (Bytef *)plain,
				    .avail_out = sizeof(plain) };

		must(!inflateInit2(&stream, MAX_WBITS + 16) &&
		     inflate(&stream, Z_FINISH) == Z_STREAM_END && !inflateEnd(&stream));
		text = plain;
		size = stream.total_out;
	}
	for (size_t i = 0; i * ROW_SIZE < size; i++, text += ROW_SIZE) {
		if (size % ROW_SIZE || text[8] != ',' || text[ROW_SIZE - 1] != '\n')
			die("%zu bytes that are no rows", size);
		rows[i] = strtoull(text, NULL, 10) * SERIALS + strtoull(text + 9, NULL, 10);
	}
	return size / ROW_SIZE;
}

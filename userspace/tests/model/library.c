// SPDX-License-Identifier: MIT
#include <zlib.h>

#include "model.h"

static const struct grafite_recipe recipe = {
	.size = sizeof(recipe),
	.reading = GRAFITE_READ_NO_HEADER,
	.separator = ',',
	.key.number = 1,
};

struct grafite_filter *filter_of(const void *bytes, size_t size)
{
	char note[GRAFITE_MAX_RECIPE_SIZE];
	struct grafite_options options = {
		.size = sizeof(options),
		.data_length = size,
		.has_data_crc = true,
		.data_crc = crc32(0, bytes, size),
		.note = note,
	};
	uint64_t keys[NR_RUNS * MAX_ROWS];
	const size_t count = parse_rows(bytes, size, keys);
	struct grafite_filter *filter;

	for (size_t i = 0; i < count; i++)
		keys[i] /= SERIALS;
	qsort(keys, count, sizeof(*keys), compare_u64);
	must(!grafite_recipe_encode(&recipe, note, &options.note_size) &&
	     !grafite_build(keys, count, &options, &filter));
	return filter;
}

static int index_rows(void *context __attribute__((unused)), const struct grafite_rows *rows,
		      struct grafite_filter **filter)
{
	char bytes[MAX_TEXT];

	if (rows->length > sizeof(bytes) ||
	    pread(rows->fd, bytes, rows->length, (off_t)rows->offset) != (ssize_t)rows->length)
		return -EIO;
	*filter = filter_of(bytes, rows->length);
	return 0;
}

static int change_store(const struct command *command, struct grafite_store *store)
{
	struct grafite_change *change = NULL;
	int err = grafite_change_begin(store, command->verb == DROP_ALL ? GRAFITE_COMMIT_REMOVE : 0,
				       &change);

	for (uint32_t i = 0; i < command->nr_ids && !err; i++)
		err = grafite_change_drop(change, command->ids[i]);
	gf_for_each_run(index, command->adds) {
		const struct run *run = &model.runs[index];
		char text[MAX_TEXT];
		struct grafite_filter *filter =
			filter_of(text, spell_rows(run->rows, run->nr_rows, text));

		if (!err && command->puts_bytes)
			err = grafite_put(change, text, filter, NULL, 0);
		else if (!err)
			err = grafite_put_file(change, path_of(run->name), filter, NULL, 0);
		grafite_filter_free(filter);
	}
	err = err ?: grafite_change_commit(change);
	grafite_change_end(change);
	return err;
}

/* As a program does that knows only the module's own calls. It runs in a process of its own. */
static int commit_transaction(const struct command *command, struct grafite_device *device)
{
	struct grafite_transaction *transaction;
	int err = grafite_begin(device, 0, &transaction);

	for (uint32_t i = 0; i < command->nr_ids && !err; i++)
		err = grafite_drop(transaction, command->ids[i]);
	gf_for_each_run(index, err ? 0 : command->adds) {
		const struct run *run = &model.runs[index];
		char text[MAX_TEXT];
		const struct grafite_place where = {
			.id = run->rows[0],
			.length = spell_rows(run->rows, run->nr_rows, text),
		};

		grafite_attach_file(transaction, open(path_of(run->name), O_RDONLY), run->name);
		err = grafite_add(transaction, &where, filter_of(text, where.length), 0);
	}
	return err ?: grafite_commit(transaction, 0, NULL);
}

/* A row counts only for the range whose span has it, so no range hides another's "empty". */
static void print_rows(const struct command *command, const struct grafite_result *result,
		       FILE *out)
{
	for (size_t i = 0; i < result->nr_spans; i++) {
		const struct grafite_span *span = &result->spans[i];
		const struct grafite_range *range = &command->ranges[span->range];
		uint64_t rows[NR_RUNS * MAX_ROWS];
		const size_t count = parse_rows(result->data + span->buffer_offset, span->length,
						rows);
		char text[ROW_SIZE + 1];

		for (size_t k = 0; k < count; k++)
			if (rows[k] / SERIALS >= range->lo.key &&
			    rows[k] / SERIALS <= range->hi.key)
				fwrite(text, 1, spell_rows(&rows[k], 1, text), out);
	}
}

static int read_store(const struct command *command, struct grafite_store *store, FILE *out)
{
	struct grafite_result *result = NULL;
	int err = -EAGAIN;

	/* The other client makes one change, which its own view may follow with a second. */
	for (int attempt = 0; attempt < 3 && err == -EAGAIN; attempt++) {
		struct grafite_view *view = NULL;

		err = grafite_view_begin(store, &view) ?:
			      grafite_view_read(view, command->ranges, command->nr_ranges, &result);
		grafite_view_end(view);
	}
	if (!err)
		print_rows(command, result, out);
	grafite_result_free(result);
	return err;
}

static void count_differing(void *count, const struct grafite_extent *run,
			    enum grafite_checksum checksum)
{
	*(int *)count += checksum == GRAFITE_CHECKSUM_DIFFERS && !run->flags;
}

int call_library(const struct command *command, struct grafite_store *store, FILE *out)
{
	const struct grafite_repair repair = { .size = sizeof(repair), .index = index_rows };
	const struct grafite_sync sync = {
		.size = sizeof(sync),
		.match = command->adds ? "*.log*" : NULL,
		.recipe = command->adds ? &recipe : NULL,
		.index = index_rows,
	};
	int nr_differing = 0;

	if (command->way == TRANSACTION)
		return commit_transaction(command, grafite_store_device(store));
	switch (command->verb) {
	case READ:
		return read_store(command, store, out);
	case SYNC:
		return grafite_store_sync(store, &sync);
	case REPAIR:
		return grafite_store_repair(store, &repair);
	case VERIFY:
		return grafite_store_verify(store, count_differing, &nr_differing) ?:
			       nr_differing					   ? -EILSEQ :
										     0;
	default:
		return change_store(command, store);
	}
}

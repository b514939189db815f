// SPDX-License-Identifier: MIT
#include "build.h"

#include <errno.h>
#include <inttypes.h>

#include "cli/common/progress.h"
#include "key-reader.h"

/* From this many keys, building takes long enough to be announced. */
#define MANY_KEYS 2000000

/* Keys go to the library this many at a time. */
#define PENDING_KEYS 256

struct build {
	const struct grafite_recipe *recipe;
	unsigned int flags;
	struct built *built;
	struct grafite_builder *builder;
	struct grafite_key pending[PENDING_KEYS];
	size_t nr_pending;
	uint64_t nr_fences;
	uint64_t next_fence;
	struct key last; /* kept only while the order is checked */
	char last_bytes[GRAFITE_MAX_KEY_LENGTH];
	struct key_reader reader;
};

static enum status refuse_cuts(const struct build *build)
{
	uint64_t keys = 0, entries = 0, needed;

	grafite_builder_count(build->builder, &keys, &entries);
	if (!keys)
		return fail(STATUS_INPUT,
			    "each key and each of its cuts needs %d bits: raise --bits",
			    GRAFITE_MIN_BITS);
	needed = (GRAFITE_MIN_BITS * entries + keys - 1) / keys;
	return fail(STATUS_INPUT,
		    "with these cuts a key has %.1f entries, and each needs %d bits, so %" PRIu64
		    " in all: %s",
		    (double)entries / (double)keys, GRAFITE_MIN_BITS, needed,
		    needed > GRAFITE_MAX_BITS ? "that is past the limit of 64, so cut less often" :
						"raise --bits, or cut less often");
}

static enum status explain(const struct build *build, int error)
{
	const struct grafite_recipe *recipe = build->recipe;
	const bool bytes = build->recipe->key_type == GRAFITE_KEY_BYTES;

	if (error == -ENOMEM)
		return fail(STATUS_MEMORY, "out of memory for %" PRIu64 " keys: split the file",
			    build->reader.nr_rows);
	if (error == -ERANGE && recipe->range)
		return fail(
			STATUS_INPUT,
			"a rate of %g for ranges of %s is out of reach for these keys: raise --fpr, narrow --range, or %s",
			recipe->rate, format_distance(recipe->range, recipe->key_type).text,
			bytes ? "cut less often" : "give a --resolution");
	if (error == -ERANGE && bytes)
		return refuse_cuts(build);
	if (error == -ERANGE && recipe->flags & GRAFITE_BUILD_BUCKETING)
		return fail(
			STATUS_INPUT,
			"with so few keys the bits do not pay for a filter's header: raise --bits, or leave out --bucketing");
	if (error == -EINVAL && recipe->flags & GRAFITE_BUILD_BUCKETING)
		return fail(
			STATUS_INPUT,
			"--bucketing needs keys of one group, or that share their first 8 bytes: give --fit instead");
	if (error == -E2BIG)
		return fail(
			STATUS_INPUT,
			"the filter would pass a limit, of 2 GiB or of %u keys and cuts: split the file, or lower --bits",
			GRAFITE_MAX_KEYS);
	return fail(STATUS_INPUT, "cannot build the filter: %s", grafite_strerror(error));
}

/* Only once the reader has settled the recipe, which the note records. */
static int begin_builder(struct build *build)
{
	const struct grafite_recipe *settled = &build->reader.recipe;
	struct grafite_options options = { .size = sizeof(options) };
	char note[GRAFITE_MAX_RECIPE_SIZE];
	int error = grafite_recipe_options(settled, &options);

	if (!error && build->flags & BUILD_NOTE) {
		options.note = note;
		error = grafite_recipe_encode(settled, note, &options.note_size);
	}
	return error ?: grafite_builder_new(&options, &build->builder);
}

static int flush_keys(struct build *build)
{
	const size_t count = build->nr_pending;

	build->nr_pending = 0;
	return count ? grafite_builder_add(build->builder, build->pending, count) : 0;
}

static int add_key(struct build *build, const struct key *key)
{
	if (build->recipe->key_type == GRAFITE_KEY_BYTES) {
		const struct grafite_bytes bytes = bytes_of_text(key->bytes);

		return grafite_builder_add_bytes(build->builder, &bytes, 1);
	}
	build->built->nr_cut += key->bytes.length > sizeof(key->words);
	build->pending[build->nr_pending++] = key->words;
	return build->nr_pending == PENDING_KEYS ? flush_keys(build) : 0;
}

static enum status refuse_order(const struct build *build, const struct key_row *row)
{
	const struct key_reader *reader = &build->reader;
	const struct position position = { reader->input->name, row->line };
	const struct label key = show_key(&row->key, reader->types);
	const struct label last = show_key(&build->last, reader->types);

	if (!row->line)
		return fail_at(&position,
			       "byte %" PRIu64
			       ": key %s is below %s before it, and --fences needs sorted keys",
			       row->offset, key.text, last.text);
	return fail_at(
		&position,
		"key '%s' is below '%s' before it, and --fences needs sorted keys: sort the file, or let 'grafitectl add' do so",
		key.text, last.text);
}

/* Strings need be in order only as far as their keys go. */
static enum status check_order(struct build *build, const struct key_row *row)
{
	const bool bytes = build->recipe->key_type == GRAFITE_KEY_BYTES;
	struct key *last = &build->last;

	if (key_below(row->key.words, last->words) ||
	    (bytes && text_compare(row->key.bytes, last->bytes) < 0))
		return refuse_order(build, row);
	last->words = row->key.words;
	last->bytes.length = row->key.bytes.length;
	if (last->bytes.length > sizeof(build->last_bytes))
		last->bytes.length = sizeof(build->last_bytes);
	if (last->bytes.length)
		memcpy(build->last_bytes, row->key.bytes.bytes, last->bytes.length);
	return STATUS_OK;
}

static enum status take_row(struct build *build, const struct key_row *row)
{
	/* No reader can start in the middle of compressed bytes. */
	const uint64_t block = build->reader.input->compressed ? 0 : build->recipe->block_size;
	int error = 0;

	if (build->flags & BUILD_DIGEST)
		build->built->digest += key_digest(&row->key);
	if (block && !(build->flags & BUILD_ANY_ORDER) && check_order(build, row))
		return STATUS_INPUT;
	if (block && row->offset >= build->next_fence) {
		if (build->nr_fences++ == GRAFITE_MAX_FENCES)
			return fail(STATUS_INPUT,
				    "more than %u fences, the limit: give a larger --fences",
				    GRAFITE_MAX_FENCES);
		build->next_fence = (row->offset / block + 1) * block;
		error = flush_keys(build);
		if (!error)
			error = grafite_builder_fence(build->builder, row->offset);
	}
	if (!error)
		error = add_key(build, &row->key);
	return error ? explain(build, error) : STATUS_OK;
}

static enum status take_rows(struct build *build)
{
	struct key_reader *reader = &build->reader;
	const struct key_row *row = key_reader_next(reader);
	int error = reader->status ? 0 : begin_builder(build);

	if (error)
		return explain(build, error);
	for (; row; row = key_reader_next(reader)) {
		enum status status = take_row(build, row);

		if (status)
			return status;
	}
	return reader->status;
}

static enum status finish(struct build *build)
{
	const struct input *input = build->reader.input;
	struct built *built = build->built;
	int error = flush_keys(build);
	size_t size;

	built->nr_rows = build->reader.nr_rows;
	if (built->nr_rows >= MANY_KEYS)
		progress_step(
			format_label("building the filter of %" PRIu64 " keys", built->nr_rows)
				.text);
	if (!error)
		error = grafite_builder_finish(build->builder, input->length,
					       input->wants_crc ? &input->crc : NULL,
					       &built->filter);
	progress_clear();
	if (error)
		return explain(build, error);
	grafite_filter_image(built->filter, &size);
	if (size <= GRAFITE_MAX_IMAGE_SIZE)
		return STATUS_OK;
	grafite_filter_free(built->filter);
	built->filter = NULL;
	return explain(build, -E2BIG);
}

enum status build_from(const struct grafite_recipe *recipe, struct input *input, unsigned int flags,
		       struct built *built)
{
	const bool named = recipe->group_type == GRAFITE_GROUP_NAME;
	struct build *build;
	enum status status;

	*built = (struct built){};
	if (named && recipe->block_size && !(flags & BUILD_ANY_ORDER))
		return fail(
			STATUS_INPUT,
			"--fences does not go with --group-type name, because hashed names lose their order: join name and key into one of --type bytes");
	build = calloc(1, sizeof(*build));
	if (!build)
		return fail_memory();
	build->recipe = recipe;
	build->flags = flags;
	build->built = built;
	build->last.bytes.bytes = build->last_bytes;
	input->task = "reading keys";
	input->wants_crc = recipe->block_size;

	status = key_reader_begin(&build->reader, input, recipe, flags & BUILD_QUIET);
	if (!status)
		status = take_rows(build);
	if (!status && !(flags & BUILD_ALLOW_EMPTY))
		status = key_reader_need_rows(&build->reader);
	if (!status)
		status = finish(build);
	key_reader_end(&build->reader);
	grafite_builder_free(build->builder);
	free(build);
	return status;
}

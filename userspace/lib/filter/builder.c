// SPDX-License-Identifier: MIT
/* Building a filter from a stream of keys. */
#include "filter.h"
#include "key-log.h"
#include "lib/array.h"

struct grafite_builder {
	struct gf_options options;
	void *note;
	int error; /* of the first call that failed */
	bool counted; /* by a finish that succeeded, or had too few bits */
	bool block_starts; /* with the next key */
	u64 block_offset;

	/* Byte keys. They wait in the log if their cuts are yet to be chosen. */
	struct gf_key_log *log;
	struct gf_entries entries;
	struct gf_separators separators;

	/* Other keys */
	struct array keys;
	struct array fences;
	struct grafite_key previous;
	bool grouped;
	bool unsorted;
};

static int append(struct array *array, const void *item, size_t size, size_t limit)
{
	if (array->count == limit)
		return -E2BIG;
	return array_append(array, item, size) ? 0 : -ENOMEM;
}

static bool is_bytes(const struct grafite_builder *builder)
{
	return builder->options.types.key == GRAFITE_KEY_BYTES;
}

/* A filter that lacks some of the keys would give a wrong "empty", so errors stick. */
static int outcome(struct grafite_builder *builder, int err)
{
	if (!builder->error)
		builder->error = err;
	return builder->error;
}

int grafite_builder_note(struct grafite_builder *builder, const void *note, size_t size)
{
	void *copy = size <= GRAFITE_MAX_NOTE_SIZE ? malloc(size + 1) : NULL;

	if (!copy)
		return outcome(builder, size > GRAFITE_MAX_NOTE_SIZE ? -E2BIG : -ENOMEM);
	gf_bytes_put(gf_bytes_of(note, size), copy);
	free(builder->note);
	builder->note = copy;
	builder->options.note = gf_bytes_of(copy, size);
	return builder->error;
}

static int start(struct grafite_builder *builder, const struct grafite_options *given)
{
	struct gf_options *options = &builder->options;
	const struct gf_run *run = &options->run;
	int err = gf_options_in(options, given);

	if (err)
		return err;
	if (!gf_options_valid(options) || run->nr_fences || run->data.length || run->data.has_crc)
		return -EINVAL;
	options->run = (struct gf_run){ .nr_fences = 0 };

	err = grafite_builder_note(builder, gf_bytes_data(options->note), options->note.length);
	if (err)
		return err;

	if (!is_bytes(builder)) {
		builder->grouped = gf_types_valid(options->types,
						  (struct grafite_key){ .group = 1 });
		if (options->nr_cuts || gf_wants(options, AUTO_CUTS) ||
		    gf_wants(options, SCANS_ONLY))
			return -EINVAL;
		return 0;
	}
	if (!gf_byte_options_valid(options))
		return -EINVAL;
	if (gf_wants(options, AUTO_CUTS)) {
		builder->log = gf_key_log_new(options);
		return builder->log ? 0 : -ENOMEM;
	}
	err = gf_entries_init(&builder->entries, options);
	options->cuts = builder->entries.cuts.list;
	options->nr_cuts = builder->entries.cuts.count;
	return err;
}

int grafite_builder_new(const struct grafite_options *options, struct grafite_builder **out)
{
	struct grafite_builder *builder = calloc(1, sizeof(*builder));
	int err;

	if (!builder)
		return -ENOMEM;
	err = start(builder, options);
	if (err) {
		grafite_builder_free(builder);
		return err;
	}
	*out = builder;
	return 0;
}

void grafite_builder_free(struct grafite_builder *builder)
{
	if (!builder)
		return;
	gf_key_log_free(builder->log);
	gf_free(builder->options.scans);
	gf_entries_free(&builder->entries);
	gf_separators_free(&builder->separators);
	free(builder->keys.items);
	free(builder->fences.items);
	free(builder->note);
	free(builder);
}

static int add_key(struct grafite_builder *builder, struct grafite_key key)
{
	if (builder->block_starts) {
		const struct grafite_fence fence = { key, builder->block_offset };
		int err = append(&builder->fences, &fence, sizeof(fence), GRAFITE_MAX_FENCES);

		if (err)
			return err;
		builder->block_starts = false;
	}
	if (builder->keys.count && gf_key_equal(key, builder->previous))
		return 0;
	builder->unsorted |= gf_key_less(key, builder->previous);
	builder->previous = key;

	if (builder->grouped)
		return append(&builder->keys, &key, sizeof(key), GRAFITE_MAX_KEYS);
	if (key.group)
		return -EINVAL;
	return append(&builder->keys, &key.key, sizeof(key.key), GRAFITE_MAX_KEYS);
}

int grafite_builder_add(struct grafite_builder *builder, const struct grafite_key *keys,
			size_t count)
{
	if (is_bytes(builder))
		return outcome(builder, -EDOM);
	for (size_t i = 0; i < count && !builder->error; i++)
		builder->error = add_key(builder, keys[i]);
	return builder->error;
}

static int add_bytes(struct grafite_builder *builder, const struct grafite_bytes *keys,
		     size_t count)
{
	struct gf_entries *entries = &builder->entries;
	struct gf_key_log *log = builder->log;
	int err = 0;

	if (keys[0].length > GRAFITE_MAX_KEY_LENGTH)
		return -E2BIG;
	if (builder->block_starts)
		err = gf_separators_add(&builder->separators,
					log ? gf_key_log_latest(log) : entries->previous, keys[0],
					builder->block_offset);
	builder->block_starts = false;
	if (err)
		return err;
	if (log)
		return gf_key_log_add(log, keys, count);
	return gf_entries_add(entries, keys, count, NULL) ?: gf_entries_keep(entries);
}

int grafite_builder_add_bytes(struct grafite_builder *builder, const struct grafite_bytes *keys,
			      size_t count)
{
	if (!is_bytes(builder))
		return outcome(builder, -EDOM);
	if (count && !builder->error)
		builder->error = add_bytes(builder, keys, count);
	return builder->error;
}

int grafite_builder_fence(struct grafite_builder *builder, uint64_t offset)
{
	const bool has_keys = builder->keys.count || builder->entries.nr_keys ||
			      (builder->log && gf_key_log_count(builder->log));
	const bool has_fences = builder->fences.count || builder->separators.count;

	if (has_keys && !has_fences)
		return outcome(builder, -EINVAL);
	/* A block with no key is part of the next. */
	if (!builder->block_starts)
		builder->block_offset = offset;
	builder->block_starts = true;
	return builder->error;
}

int grafite_builder_count(struct grafite_builder *builder, uint64_t *nr_keys, uint64_t *nr_entries)
{
	if (!is_bytes(builder))
		return -EDOM;
	if (builder->log && !builder->counted)
		return builder->error ?: -EAGAIN;
	if (!builder->error)
		builder->error = gf_entries_count(&builder->entries);
	if (builder->error && !builder->counted)
		return builder->error;
	*nr_keys = builder->entries.nr_keys;
	*nr_entries = builder->entries.nr_entries;
	return 0;
}

static int build(struct grafite_builder *builder, struct gf_filter *filter)
{
	const struct gf_keys keys = { builder->keys.items, builder->keys.count, builder->grouped };
	struct gf_options *options = &builder->options;

	if (builder->log)
		return gf_key_log_build(builder->log, &builder->separators, options, filter);
	if (is_bytes(builder)) {
		if (!builder->entries.sorted)
			builder->separators.count = 0;
		return gf_build_from_entries(filter, &builder->entries, &builder->separators,
					     options);
	}
	if (!builder->unsorted && options->types.group != GRAFITE_GROUP_NAME) {
		options->run.fences = builder->fences.items;
		options->run.nr_fences = builder->fences.count;
	}
	return gf_build(filter, &keys, options);
}

int grafite_builder_finish(struct grafite_builder *builder, uint64_t data_length,
			   const uint32_t *data_crc, struct grafite_filter **filter)
{
	struct gf_data data = { .length = data_length };
	struct gf_filter core;
	int err;

	if (builder->error)
		return builder->error;
	builder->error = -EINVAL;
	if (data_crc)
		data = (struct gf_data){ data_length, *data_crc, true };
	builder->options.run.data = data;
	err = build(builder, &core);
	builder->counted = !err || (err == -ERANGE && !builder->log);
	if (err)
		return err;
	builder->entries.nr_keys = core.shape.nr_keys;
	builder->entries.nr_entries = core.shape.nr_units;
	return gf_filter_wrap(&core, true, filter);
}

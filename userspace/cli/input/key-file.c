// SPDX-License-Identifier: MIT
#include "key-file.h"

#include "key-reader.h"

static bool keep_key(struct key_file *file, const struct key *key)
{
	if (is_text_type(file->types.key)) {
		struct text copy = key->bytes;
		struct grafite_bytes bytes;

		if (!text_store_keep(&file->store, &copy))
			return false;
		bytes = bytes_of_text(copy);
		if (!array_append(&file->texts, &bytes, sizeof(bytes)))
			return false;
	}
	if (file->types.key == GRAFITE_KEY_BYTES)
		return true;
	if (file->wide)
		return array_append(&file->keys, &key->words, sizeof(key->words));
	return array_append(&file->keys, &key->words.key, sizeof(key->words.key));
}

static enum status keep_keys(struct key_file *file, struct key_reader *reader)
{
	for (;;) {
		const struct key_row *row = key_reader_next(reader);

		if (!row)
			return reader->status;
		if (!keep_key(file, &row->key))
			return fail_memory();
	}
}

enum status key_file_read(struct key_file *file, const char *path,
			  const struct grafite_recipe *recipe)
{
	const struct key_types types = recipe_types(recipe);
	struct key_reader reader;
	struct input input;
	enum status status = input_open(&input, path);

	*file = (struct key_file){ .types = types, .wide = types.group || is_wide_type(types.key) };
	input.task = "reading keys";
	if (!status) {
		status = key_reader_begin(&reader, &input, recipe, false);
		if (!status)
			status = keep_keys(file, &reader);
		key_reader_end(&reader);
	}
	input_close(&input);
	return status;
}

void key_file_free(struct key_file *file)
{
	free(file->keys.items);
	free(file->texts.items);
	text_store_clear(&file->store);
}

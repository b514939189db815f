// SPDX-License-Identifier: MIT
#include "key-file.h"

#include <ctype.h>

#include "rows.h"

const char *const key_format_names[] = { "text", "u64le", "sosd", NULL };

const char *option_separator(const char *text, void *target)
{
	char *separator = target;

	if (!strcmp(text, "tab") || !strcmp(text, "\\t") || !strcmp(text, "\t"))
		*separator = '\t';
	else if (!strcmp(text, "space") || !strcmp(text, " "))
		*separator = ' ';
	else if (!strcmp(text, "none"))
		*separator = NO_SEPARATOR;
	else if (strlen(text) == 1 && ispunct((unsigned char)*text) && !strchr("\"#", *text))
		*separator = *text;
	else
		return "is not tab, space, none, or one punctuation mark other than \" and #";
	return NULL;
}

static const char *find_conflict(const struct key_layout *layout)
{
	bool strings = layout->type.value == GRAFITE_KEY_STRING;

	if (layout->header && layout->no_header)
		return "give only one of --header and --no-header";
	if (layout->comments && layout->no_comments)
		return "give only one of --comments and --no-comments";
	if (layout->group_type.given && !layout->group_column)
		return "--group-type needs --group COL";
	if (layout->group_type.value == GRAFITE_GROUP_NONE)
		return "--group-type is u64 or name: for no groups, leave out --group";
	if (layout->group_column && !layout->key_column)
		return "--group needs --key COL";
	if (layout->group_column && strings)
		return "--group does not go with --type string, because a string fills the whole key";
	if (layout->fence_bytes && layout->group_type.value == GRAFITE_GROUP_NAME)
		return "--fences does not go with --group-type name, because hashed names lose their order";
	if (layout->format.value != FORMAT_TEXT &&
	    (strings || layout->key_column || layout->header || layout->separator))
		return "binary keys are bare numbers: they have no columns, header or strings";
	return NULL;
}

enum status key_file_read(struct key_file *file, const char *path, const struct key_layout *layout)
{
	const char *conflict = find_conflict(layout);
	struct input input;
	enum status status;

	*file = (struct key_file){
		.types.key = layout->type.value,
		.types.group = layout->group_column ? layout->group_type.value : GRAFITE_GROUP_NONE,
		.wide = layout->group_column || layout->type.value == GRAFITE_KEY_STRING,
		.fence_bytes = layout->fence_bytes,
	};
	if (conflict)
		return fail(STATUS_INPUT, "%s", conflict);

	status = input_open(&input, path);
	input.task = "reading keys";
	input.wants_crc = layout->fence_bytes;
	if (!status && layout->format.value == FORMAT_TEXT)
		status = key_file_read_text(file, &input, layout);
	else if (!status)
		status = key_file_read_binary(file, &input, layout->format.value);
	file->length = input.offset;
	file->crc = input.crc;
	input_close(&input);
	return status;
}

void key_file_free(struct key_file *file)
{
	free(file->keys.items);
	free(file->fences.items);
}

static enum status add_fence(struct key_file *file, struct grafite_key key, uint64_t offset)
{
	struct grafite_fence fence = { key, offset };

	if (file->fences.count == GRAFITE_MAX_FENCES)
		return fail(STATUS_INPUT, "more than %u fences, the limit: give a larger --fences",
			    GRAFITE_MAX_FENCES);
	file->next_fence = (offset / file->fence_bytes + 1) * file->fence_bytes;
	return array_append(&file->fences, &fence, sizeof(fence)) ? STATUS_OK : fail_memory();
}

enum status key_file_add(struct key_file *file, struct grafite_key key, uint64_t offset)
{
	if (file->keys.count == GRAFITE_MAX_KEYS)
		return fail(STATUS_INPUT,
			    "more than %u keys, the limit of a filter: split the file",
			    GRAFITE_MAX_KEYS);
	if (!(file->wide ? array_append(&file->keys, &key, sizeof(key)) :
			   array_append(&file->keys, &key.key, sizeof(key.key))))
		return fail_memory();
	file->last = key;
	if (file->fence_bytes && offset >= file->next_fence)
		return add_fence(file, key, offset);
	return STATUS_OK;
}

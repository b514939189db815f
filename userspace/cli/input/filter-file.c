// SPDX-License-Identifier: MIT
#include "filter-file.h"

#include <errno.h>

static enum status read_image(struct input *input)
{
	const size_t limit = GRAFITE_MAX_IMAGE_SIZE;
	enum status status = input->size > limit ? STATUS_OK : input_want(input, limit + 1);

	if (!status && !input->ended)
		return fail(STATUS_INPUT, "%s: is not a filter: it has 2 GiB or more", input->name);
	return status;
}

enum status filter_file_open(struct filter_file *file, const char *path)
{
	struct input *input = &file->input;
	const char *why = NULL;
	enum status status;
	int error;

	*file = (struct filter_file){ .info.size = sizeof(file->info) };
	status = input_open(input, path) ?: read_image(input);
	if (status)
		return status;
	error = grafite_filter_open(input->window.bytes, input->window.length, &file->filter, &why);
	if (!error)
		error = grafite_filter_describe(file->filter, &file->info);
	if (error == -ENOMEM)
		return fail_memory();
	if (error)
		return fail(STATUS_INPUT, "%s: cannot be used as a filter: %s; %s", input->name,
			    why ?: grafite_strerror(error),
			    error == -EPROTONOSUPPORT ? "it needs a later grafitectl" :
							"make one with 'grafitectl build'");
	file->types = (struct key_types){ file->info.key_type, file->info.group_type };
	return STATUS_OK;
}

void filter_file_close(struct filter_file *file)
{
	grafite_filter_free(file->filter);
	input_close(&file->input);
}

// SPDX-License-Identifier: MIT
#include "import.h"

#include <sys/param.h>
#include <unistd.h>

#define RUN_FLAGS (BUILD_ANY_ORDER | BUILD_NOTE)

/* For a regular file: another pass over it, from where a redirection may have left it. */
static void open_pass(struct import *import, struct input *pass)
{
	const struct input *file = &import->file;

	import->fd = file->fd;
	import->start = lseek(file->fd, 0, SEEK_CUR);
	input_open_part(pass, file->name, file->fd, import->start,
			file->size - MIN(import->start, file->size));
}

static enum status can_be_copied(struct import *import, const struct grafite_recipe *recipe,
				 bool *can)
{
	enum status status;
	struct input pass;

	*can = false;
	if (!import->file.size)
		return STATUS_OK;
	open_pass(import, &pass);
	status = file_is_sorted(&pass, recipe, can);
	*can &= !pass.compressed;
	input_close(&pass);
	return status;
}

enum status import_sorted(struct import *import, struct sorted_file *rows,
			  const struct grafite_recipe *recipe, unsigned int flags)
{
	struct grafite_recipe settled = rows->recipe;
	enum status status = sorted_file_write(rows, &import->sorted);
	struct input written;

	if (status)
		return status;
	/* The options of the filter are the last members of a recipe. */
	memcpy(&settled.flags, &recipe->flags,
	       sizeof(settled) - offsetof(struct grafite_recipe, flags));
	import->fd = fileno(import->sorted);
	import->start = 0;
	input_open_part(&written, import->file.name ?: "the sorted rows", import->fd, 0,
			ftello(import->sorted));
	status = build_from(&settled, &written, flags | RUN_FLAGS | BUILD_QUIET | BUILD_DIGEST,
			    &import->built);
	input_close(&written);
	if (!status &&
	    (import->built.nr_rows != rows->nr_rows || import->built.digest != rows->digest))
		return fail(
			STATUS_INCOMPLETE,
			"the sorted rows do not read as they did before, so nothing was changed: merge only runs that were added with the same options");
	return status;
}

enum status import_file(struct import *import, const char *path,
			const struct grafite_recipe *recipe, uint64_t memory, unsigned int flags)
{
	struct sorted_file sorted = { .rows.memory = memory };
	enum status status = input_open(&import->file, path);
	bool stays = !memory;
	struct input pass;

	if (!status && !stays)
		status = can_be_copied(import, recipe, &stays);
	if (status)
		return status;
	if (stays) {
		open_pass(import, &pass);
		status = build_from(recipe, &pass, flags | RUN_FLAGS, &import->built);
		input_close(&pass);
		return status;
	}
	status = sorted_file_add(&sorted, &import->file, recipe, flags & BUILD_QUIET);
	if (!status)
		status = import_sorted(import, &sorted, recipe, flags);
	sorted_file_free(&sorted);
	return status;
}

void import_free(struct import *import)
{
	grafite_filter_free(import->built.filter);
	if (import->file.name)
		input_close(&import->file);
	if (import->sorted)
		fclose(import->sorted);
}

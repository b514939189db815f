/* SPDX-License-Identifier: MIT */
/* All the keys of a file, in memory. */
#ifndef KEY_FILE_H
#define KEY_FILE_H

#include "cli/common/text-store.h"
#include "row-options.h"

/**
 * struct key_file - one key for each row, in the file's order
 * @types: their types
 * @wide: @keys holds struct grafite_key; otherwise uint64_t
 * @keys: the keys, unless they are byte keys
 * @texts: for byte keys and strings: all of each, as struct grafite_bytes
 * @store: private
 */
struct key_file {
	struct key_types types;
	bool wide;
	struct array keys;
	struct array texts;
	struct text_store store;
};

/* Free the file even if this fails. */
enum status key_file_read(struct key_file *file, const char *path,
			  const struct grafite_recipe *recipe);
void key_file_free(struct key_file *file);

#endif

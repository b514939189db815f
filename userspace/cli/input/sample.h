/* SPDX-License-Identifier: MIT */
/* The keys and the ranges that a filter is tuned for, in memory. */
#ifndef SAMPLE_H
#define SAMPLE_H

#include "cli/common/text-store.h"
#include "ranges.h"
#include "row-options.h"

/**
 * struct sample - one key for each row of a file, and ranges that a key could be in
 * @types: their types
 * @wide: @keys holds struct grafite_key; otherwise uint64_t
 * @keys: the keys, unless they are byte keys
 * @texts: for byte keys and strings: all of each, as struct grafite_bytes
 * @ranges: struct grafite_range, unless the keys are byte keys
 * @byte_ranges: for byte keys and strings: struct grafite_byte_range
 * @store: private
 */
struct sample {
	struct key_types types;
	bool wide;
	struct array keys;
	struct array texts;
	struct array ranges;
	struct array byte_ranges;
	struct text_store store;
};

/* Starts a sample. Free it even if this fails. */
enum status sample_read_keys(struct sample *sample, const char *path,
			     const struct grafite_recipe *recipe);
enum status sample_read_ranges(struct sample *sample, const struct range_source *source);
void sample_free(struct sample *sample);

/* How many of the ranges hold one of the texts, compared whole. Sorts the texts. */
uint64_t sample_count_occupied(struct sample *sample);

#endif

/* SPDX-License-Identifier: MIT */
/* All the ranges of a source, in memory. */
#ifndef SAMPLE_H
#define SAMPLE_H

#include "key-file.h"
#include "ranges.h"

/**
 * struct sample - ranges that a key could be in
 * @ranges: struct grafite_range, unless the keys are byte keys
 * @byte_ranges: for byte keys and strings: struct grafite_byte_range
 * @store: private
 */
struct sample {
	struct array ranges;
	struct array byte_ranges;
	struct text_store store;
};

/* Fills a zeroed sample. Free it even if this fails. */
enum status sample_read(struct sample *sample, const struct range_source *source,
			struct key_types types);
void sample_free(struct sample *sample);

/* How many of the ranges hold one of the file's texts, compared whole. Sorts the texts. */
uint64_t sample_count_occupied(const struct sample *sample, struct key_file *file);

#endif

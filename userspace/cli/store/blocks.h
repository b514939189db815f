/* SPDX-License-Identifier: MIT */
/* Printing the blocks that may hold keys of ranges, as they are. */
#ifndef BLOCKS_H
#define BLOCKS_H

#include "spans.h"

/**
 * struct block_printer - set the first two members, and zero the last
 * @spans: where the blocks come from
 * @ends_lines: end each span with a newline, even the last and even one that is no text
 * @is_within_line: the last span was text, and ended with none
 */
struct block_printer {
	struct spans *spans;
	bool ends_lines;
	bool is_within_line;
};

/* By range, then by extent id, then by offset. */
enum status print_blocks(struct block_printer *printer, const struct range_batch *batch);

#endif

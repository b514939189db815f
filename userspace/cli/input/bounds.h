/* SPDX-License-Identifier: MIT */
/* One range from the text of its bounds, which is the same in arguments and in files. */
#ifndef BOUNDS_H
#define BOUNDS_H

#include "cli/common/key-parse.h"
#include "range-batch.h"

/**
 * struct bounds - ranges being read. Start with zeros, and set up the parser.
 * @parser: reads each bound
 * @batch: gets each range
 * @position: of the range that is being read, for messages
 * @group: of the ranges that follow
 * @guards_escapes: the encoding is the keys', which whoever typed a bound may not have in mind
 */
struct bounds {
	struct key_parser parser;
	struct range_batch batch;
	struct position position;
	uint64_t group;
	bool guards_escapes;
};

enum status bounds_set_group(struct bounds *bounds, struct text group);

/* Each of these adds one range to a batch that is not full. */
enum status bounds_add_range(struct bounds *bounds, struct text lo, struct text hi, bool exclusive);
enum status bounds_add_prefix(struct bounds *bounds, struct text prefix);

#endif

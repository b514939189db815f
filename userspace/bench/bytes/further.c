// SPDX-License-Identifier: MIT
/*
 * Layouts that show how general the rule is, because it was not fitted to them. One that a
 * change to the rule is tried on belongs in layouts.c. The inner prefix ends at the bar.
 */
#include "spelling.h"

/* index (4), customer (4), status (1) | order (8), as a secondary index of MyRocks */
static void myrocks(struct draft *draft)
{
	number(draft, 261, 4);
	number(draft, 0x80000000 | skewed_id(draft->outer), 4);
	end_outer(draft);
	number(draft, 1 + draft->inner, 1);
	end_inner(draft);
	number(draft, 1ULL << 63 | row_hash(draft) >> 36, 8);
}

/* 'I', inode (8), 'C', chunk (4) | slice (8), as a file system's metadata */
static void inodes(struct draft *draft)
{
	text(draft, "I");
	number(draft, 2 + draft->outer, 8);
	end_outer(draft);
	text(draft, "C");
	number(draft, draft->inner, 4);
	end_inner(draft);
	number(draft, row_hash(draft) >> 34, 8);
}

/* 2, topic, 0, 2, group, 0 | 0x18, offset (4), as FoundationDB's tuples */
static void tuples(struct draft *draft)
{
	text(draft, "\002");
	word(draft, draft->outer, 5, 16);
	number(draft, 0, 1);
	end_outer(draft);
	text(draft, "\002");
	word(draft, ~draft->inner, 4, 9);
	number(draft, 0, 1);
	end_inner(draft);
	number(draft, 0x18, 1);
	number(draft, (prefix_hash(draft) >> 36) + draft->row, 4);
}

/* the length of a partition key (2), that key | a UUID (16), as Cassandra's rows */
static void partitions(struct draft *draft)
{
	number(draft, 0, 2);
	word(draft, draft->outer, 4, 12);
	text(draft, "@");
	word(draft, draft->outer % 40, 4, 12);
	text(draft, ".com");
	draft->bytes[1] = draft->length - 2;
	end_outer(draft);
	end_inner(draft);
	number(draft, row_hash(draft), 8);
	number(draft, hash(row_hash(draft), 1), 8);
}

/* channel (8), bucket (4) | message (8), with ids that begin with a time */
static void chat(struct draft *draft)
{
	number(draft, some_time(hash(draft->outer, 0)) / 1000 << 22 | draft->outer % 4096, 8);
	end_outer(draft);
	number(draft, 400 + draft->inner, 4);
	end_inner(draft);
	number(draft,
	       (YEAR_START / 1000 + draft->inner * 864000000 + row_hash(draft) % 864000000) << 22,
	       8);
}

/* an id in base 128, low digits first | an id likewise, as a graph's edges in varints */
static void varints(struct draft *draft)
{
	for (int part = 0; part < 2; part++) {
		uint64_t id = part ? row_hash(draft) >> 40 : skewed_id(draft->outer);

		for (; id >= 0x80; id >>= 7)
			number(draft, 0x80 | (id & 0x7f), 1);
		number(draft, id, 1);
		if (!part)
			draft->outer_end = draft->inner_end = draft->length;
	}
}

const struct layout further_layouts[] = {
	{ "myrocks", myrocks, 3, { GRAFITE_CUT_FIXED, 0, 9 } },
	{ "inodes", inodes, 4, { GRAFITE_CUT_FIXED, 0, 14 } },
	{ "tuples", tuples, 6, { GRAFITE_CUT_FIELD, 0, 2 } },
	{ "partitions", partitions, 1, { GRAFITE_CUT_COUNTED, 1, 0 } },
	{ "chat", chat, 20, { GRAFITE_CUT_FIXED, 0, 12 } },
	{ "varints", varints, 1, { GRAFITE_CUT_FIXED, 0, 3 } },
	{},
};

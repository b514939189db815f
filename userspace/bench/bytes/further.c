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

/* bucket/year/month/day/ | a name, as an object store lists them */
static void objects(struct draft *draft)
{
	const unsigned int day = draft->inner;

	word(draft, draft->outer, 6, 20);
	text(draft, "/");
	end_outer(draft);
	text(draft, "%u/%02u/%02u/", 2020 + day / 336, day / 28 % 12 + 1, day % 28 + 1);
	end_inner(draft);
	text(draft, "part-%05llx.parquet", (unsigned long long)row_hash(draft) >> 44);
}

/* a series' hash (8), field (2) | time (8), as a database of metrics */
static void metrics(struct draft *draft)
{
	number(draft, hash(draft->outer, 0), 8);
	end_outer(draft);
	number(draft, draft->inner, 2);
	end_inner(draft);
	number(draft, YEAR_START + (prefix_hash(draft) % 1000 + draft->row) * 15000000, 8);
}

/* table, index, 0x12, a city, 0, 1 | a UUID (16), 0x88, a time (8), as CockroachDB's indexes */
static void cities(struct draft *draft)
{
	text(draft, "\xf2\x8a\x12");
	word(draft, draft->outer, 4, 14);
	number(draft, 1, 2);
	end_outer(draft);
	end_inner(draft);
	number(draft, row_hash(draft), 8);
	number(draft, hash(row_hash(draft), 1), 8);
	number(draft, 0x88, 1);
	number(draft, some_time(hash(row_hash(draft), 2)) * 1000, 8);
}

const struct layout further_layouts[] = {
	{ "myrocks", myrocks, 3, { GRAFITE_CUT_FIXED, 0, 9 } },
	{ "tuples", tuples, 6, { GRAFITE_CUT_FIELD, 0, 2 } },
	{ "partitions", partitions, 1, { GRAFITE_CUT_COUNTED, 1, 0 } },
	{ "chat", chat, 20, { GRAFITE_CUT_FIXED, 0, 12 } },
	{ "objects", objects, 60, { GRAFITE_CUT_FIELD, '/', 4 } },
	{ "metrics", metrics, 6, { GRAFITE_CUT_FIXED, 0, 10 } },
	{ "cities", cities, 1, { GRAFITE_CUT_FIELD, 0, 1 } },
	{},
};

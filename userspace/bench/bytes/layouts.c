// SPDX-License-Identifier: MIT
/* The layouts that the rule was fitted to. In each comment, the inner prefix ends at the bar. */
#include "spelling.h"

/* id (8), link type (8) | time (8), other id (8) */
static void linkbench(struct draft *draft)
{
	number(draft, skewed_id(draft->outer), 8);
	end_outer(draft);
	number(draft, 123456789 + draft->inner, 8);
	end_inner(draft);
	number(draft, some_time(row_hash(draft)), 8);
	number(draft, skewed_id(row_hash(draft) >> 44), 8);
}

/* tenant:table: | a UUID as text */
static void tenants(struct draft *draft)
{
	word(draft, draft->outer, 5, 12);
	text(draft, ":");
	end_outer(draft);
	word(draft, ~draft->inner, 4, 14);
	text(draft, ":");
	end_inner(draft);
	uuid(draft, row_hash(draft));
}

/* table (4), warehouse (4), district (4), order (4) | line (4) */
static void order_lines(struct draft *draft)
{
	number(draft, 7, 4);
	number(draft, 1 + draft->outer / 10, 4);
	number(draft, 1 + draft->outer % 10, 4);
	end_outer(draft);
	number(draft, 1 + draft->inner, 4);
	end_inner(draft);
	number(draft, 1 + draft->row, 4);
}

static void term(struct draft *draft, uint8_t type, uint64_t name)
{
	number(draft, type, 1);
	number(draft, hash(name, 1), 8);
	number(draft, hash(name, 2), 8);
}

/* subject, predicate | object: each a type byte and a hash (16) */
static void triples(struct draft *draft)
{
	term(draft, 1, draft->outer);
	end_outer(draft);
	term(draft, 1, ~draft->inner);
	end_inner(draft);
	term(draft, row_hash(draft) % 3 ? 1 : 16, row_hash(draft));
}

/* user12/thread7/ | time (8) */
static void mail(struct draft *draft)
{
	text(draft, "user%llu/", (unsigned long long)draft->outer);
	end_outer(draft);
	text(draft, "thread%llu/", (unsigned long long)draft->inner);
	end_inner(draft);
	number(draft, some_time(row_hash(draft)), 8);
}

/* namespace, the name's length (4), the name, version (8) | field */
static void kvrocks(struct draft *draft)
{
	size_t name;

	text(draft, "\013__namespace");
	number(draft, 0, 4);
	name = draft->length;
	word(draft, draft->outer % 20, 3, 20);
	text(draft, ":%llu", (unsigned long long)skewed_id(draft->outer));
	draft->bytes[name - 1] = draft->length - name;
	end_outer(draft);
	number(draft, some_time(prefix_hash(draft)) << 11 | draft->outer % 2048, 8);
	end_inner(draft);
	word(draft, row_hash(draft), 4, 12);
}

/* pool (8), hash (4), object (8), '.' | name */
static void omap(struct draft *draft)
{
	number(draft, 1 + draft->outer % 3, 8);
	number(draft, hash(draft->outer, 0), 4);
	end_outer(draft);
	number(draft, 1000 + draft->outer, 8);
	text(draft, ".");
	end_inner(draft);
	word(draft, row_hash(draft), 6, 24);
}

/* 't', table (8), "_i", index (8), value (8) | "_r", handle (8), inverted version (8) */
static void tidb_index(struct draft *draft)
{
	text(draft, "t");
	number(draft, 1ULL << 63 | 104, 8);
	text(draft, "_i");
	number(draft, 1ULL << 63 | (1 + draft->outer), 8);
	end_outer(draft);
	number(draft, 1ULL << 63 | skewed_id(draft->inner), 8);
	end_inner(draft);
	text(draft, "_r");
	number(draft, 1ULL << 63 | row_hash(draft) >> 40, 8);
	number(draft, ~(some_time(row_hash(draft)) / 1000 << 18), 8);
}

/* metric (3), hour (4), tag and value (6) | offset in the hour (2) */
static void opentsdb(struct draft *draft)
{
	number(draft, 1 + draft->outer % 50, 3);
	number(draft, YEAR_START / 1000000 + draft->outer / 50 * 3600, 4);
	end_outer(draft);
	number(draft, 1, 3);
	number(draft, 100 + draft->inner, 3);
	end_inner(draft);
	number(draft, draft->row * 3, 2);
}

/* 'o', account (32) | slot (32), both hashes */
static void ethereum(struct draft *draft)
{
	text(draft, "o");
	for (int i = 0; i < 4; i++)
		number(draft, hash(draft->outer, i), 8);
	end_outer(draft);
	end_inner(draft);
	for (int i = 0; i < 4; i++)
		number(draft, hash(row_hash(draft), i), 8);
}

/* /registry/pods/namespace/ | name-suffix */
static void etcd(struct draft *draft)
{
	text(draft, "/registry/");
	word(draft, draft->outer, 4, 14);
	text(draft, "/");
	end_outer(draft);
	word(draft, prefix_hash(draft), 3, 8);
	text(draft, "-prod/");
	end_inner(draft);
	word(draft, prefix_hash(draft) + 1, 4, 10);
	text(draft, "-%05llx", (unsigned long long)row_hash(draft) >> 44);
}

/* field, 0, term, 0 | document (4) */
static void postings(struct draft *draft)
{
	word(draft, draft->outer, 4, 9);
	number(draft, 0, 1);
	end_outer(draft);
	word(draft, prefix_hash(draft), 3, 12);
	number(draft, 0, 1);
	end_inner(draft);
	number(draft, row_hash(draft) >> 40, 4);
}

/* a UUID as text, '#', a day as text, '#' | a time of day as text */
static void sensors(struct draft *draft)
{
	uuid(draft, draft->outer);
	text(draft, "#");
	end_outer(draft);
	text(draft, "2026-%02u-%02u#", (unsigned int)draft->inner / 28 + 1,
	     (unsigned int)draft->inner % 28 + 1);
	end_inner(draft);
	text(draft, "%02u:%02u:%06.3f", (unsigned int)(row_hash(draft) % 24),
	     (unsigned int)(row_hash(draft) / 24 % 60),
	     (double)(row_hash(draft) >> 32 & 0xffff) / 1093);
}

/* key group (2), user (4) | a random id (16), with no constant byte between */
static void flink(struct draft *draft)
{
	number(draft, hash(draft->outer, 0) % 128, 2);
	number(draft, draft->outer, 4);
	end_outer(draft);
	end_inner(draft);
	number(draft, row_hash(draft), 8);
	number(draft, hash(row_hash(draft), 1), 8);
}

/* user00001234 | field7, all text of fixed width */
static void padded_text(struct draft *draft)
{
	text(draft, "user%08llu", (unsigned long long)skewed_id(draft->outer) % 100000000);
	end_outer(draft);
	end_inner(draft);
	text(draft, "field%llu", (unsigned long long)draft->row);
}

/* com.site.www/section/ | page.html */
static void crawl(struct draft *draft)
{
	text(draft, draft->outer % 3 ? "com." : "org.");
	word(draft, draft->outer, 4, 14);
	text(draft, ".www/");
	end_outer(draft);
	word(draft, prefix_hash(draft), 3, 10);
	text(draft, "/");
	end_inner(draft);
	word(draft, row_hash(draft), 5, 20);
	text(draft, ".html");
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

const struct layout known_layouts[] = {
	{ "linkbench", linkbench, 3, { GRAFITE_CUT_FIXED, 0, 16 } },
	{ "tenants", tenants, 10, { GRAFITE_CUT_FIELD, ':', 2 } },
	{ "tpc-c", order_lines, 3000, { GRAFITE_CUT_FIXED, 0, 16 } },
	{ "rdf", triples, 8, { GRAFITE_CUT_FIXED, 0, 34 } },
	{ "mail", mail, 10, { GRAFITE_CUT_FIELD, '/', 2 } },
	{ "kvrocks", kvrocks, 1, { GRAFITE_CUT_COUNTED, 15, 8 } },
	{ "ceph", omap, 1, { GRAFITE_CUT_FIXED, 0, 21 } },
	{ "flink", flink, 1, { GRAFITE_CUT_FIXED, 0, 6 } },
	{ "inodes", inodes, 4, { GRAFITE_CUT_FIXED, 0, 14 } },
	{ "tidb", tidb_index, 20000, { GRAFITE_CUT_FIXED, 0, 27 } },
	{ "opentsdb", opentsdb, 40, { GRAFITE_CUT_FIXED, 0, 13 } },
	{ "ethereum", ethereum, 1, { GRAFITE_CUT_FIXED, 0, 33 } },
	{ "etcd", etcd, 30, { GRAFITE_CUT_FIELD, '/', 4 } },
	{ "postings", postings, 5000, { GRAFITE_CUT_FIELD, 0, 2 } },
	{ "sensors", sensors, 30, { GRAFITE_CUT_FIXED, 0, 48 } },
	{ "padded", padded_text, 1, { GRAFITE_CUT_FIXED, 0, 12 } },
	{ "crawl", crawl, 10, { GRAFITE_CUT_FIELD, '/', 2 } },
	{ "varints", varints, 1, { GRAFITE_CUT_FIXED, 0, 3 } },
	{},
};

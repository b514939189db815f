/* SPDX-License-Identifier: MIT */
/* The benchmark's databases, and what a client does with them. */
#ifndef WORKLOADS_HH
#define WORKLOADS_HH

#include <random>
#include <rocksdb/db.h>
#include <rocksdb/slice_transform.h>

using namespace rocksdb;

void check(const Status &status);

struct Client {
	/* Reads at most @limit rows of [begin, end). An empty @end is no bound. */
	void scan(const std::string &begin, const std::string &end, unsigned int limit);
	bool get(const std::string &key);

	uint64_t below(uint64_t limit)
	{
		return random() % limit;
	}

	DB &db;
	/* That of the prefix Bloom filter, or null. */
	const SliceTransform *const extractor;
	std::mt19937_64 random;
	/* Of all that it has read. */
	uint64_t checksum = 0;
	uint64_t nr_scans = 0, nr_empty = 0;
};

struct Dataset {
	const char *name;
	void (*load)(DB &db);
	/* The prefix extractors that an expert would try. */
	std::vector<std::shared_ptr<const SliceTransform>> extractors;
};

enum class Kind {
	/* Each contender reads for the same time. */
	READS,
	/* Each makes the same operations, and pays for its own compactions. */
	WRITES,
	/* The block cache holds the whole database. */
	CACHED,
};

struct Workload {
	const char *name;
	const Dataset &dataset;
	Kind kind;
	void (*operate)(Client &client);
	/* Whether a filter of prefixes can help at all. */
	bool has_ranges;
};

namespace links
{
std::string link_key(uint64_t id, uint64_t n);
}

extern const Dataset LINKS, MAIL, SERIES;
extern const std::vector<Workload> WORKLOADS;

#endif

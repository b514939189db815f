/* SPDX-License-Identifier: MIT */
/* The rows and scans that the comparisons share: events of 1,000 series at random times. */
#ifndef WORKLOAD_HH
#define WORKLOAD_HH

#include <rocksdb/slice_transform.h>

#include "database.hh"
#include "filtered-scan.hh"

struct Point {
	uint64_t series, time;
};

/* How a point is spelled, and what RocksDB's Bloom filter holds of it. */
struct Schema {
	/* SERIES is 16 bytes. THREADS is user/thread/ in text, and then the time. */
	enum { SERIES, THREADS } keys;
	/* All but the last byte is the shortest prefix that spans a short scan. */
	enum { ALL_BUT_LAST_BYTE, ALL_BUT_TIME } prefix;

	std::string key(Point point) const;
};

struct Scans {
	const char *name;
	uint64_t width;
	enum { ANYWHERE, AFTER_KEY, AROUND_KEY, ABSENT_SERIES } place;
};

/* Files and levels are sized so that the tree has the same shape for any number of keys. */
rocksdb::Options options_for(size_t nr_keys);
void add_prefix_bloom(rocksdb::Options &options, Schema schema, size_t nr_keys);

/* The same points for the same number. */
std::vector<Point> points_for(size_t nr_keys);
std::vector<Point> starts_for(const Scans &scans, const std::vector<Point> &points, size_t count);

/* Of 100 new keys, 10 bring an overwrite of an earlier one, 5 a delete and 5 a merge. */
void fill(rocksdb::DB &db, Schema schema, const std::vector<Point> &points);

/* One way to scan. It gives a scan's rows as text. */
struct Scanner {
	enum Method { PLAIN, BLOOM, BLOOM_REUSED, GRAFITE };

	/* Only GRAFITE needs @filters. */
	Scanner(rocksdb::DB &db, Schema schema, Method method, FileFilters *filters);
	std::string scan(Point from, uint64_t width);

      private:
	void scan_natively(Point from, uint64_t width, const RowVisitor &visit);

	rocksdb::DB &db;
	const Schema schema;
	const Method method;
	FileFilters *const filters;
	std::string end;
	rocksdb::Slice bound;
	std::unique_ptr<rocksdb::Iterator> rows;
};

#endif

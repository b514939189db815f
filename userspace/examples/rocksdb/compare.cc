// SPDX-License-Identifier: MIT
/*
 * Fills a database whose files hold both an image and a prefix Bloom filter, and
 * runs the same scans with neither and with each. Fails if any rows differ.
 */
#include <chrono>
#include <random>
#include <rocksdb/filter_policy.h>
#include <rocksdb/perf_context.h>
#include <rocksdb/slice_transform.h>
#include <rocksdb/table.h>
#include <thread>

#include "database.hh"
#include "filtered-scan.hh"

using namespace rocksdb;

constexpr uint64_t NR_SERIES = 1000;
/* Times start high enough for a scan to begin before any of them. */
constexpr uint64_t FIRST_TIME = 1 << 20, NR_TIMES = 1ULL << 32;
constexpr size_t VALUE_BYTES = 32;
constexpr uint32_t BITS = 16;
/* What an image takes, with its index. Nearly every key has a prefix of its own. */
constexpr double BLOOM_BITS = 16.4;
/* All but the last byte: the shortest unit that spans a short scan. */
constexpr size_t PREFIX_BYTES = 15;
constexpr uint64_t PREFIX_TIMES = 256;
/* A wider scan is faster with one seek and no Bloom filter than with a seek to each prefix. */
constexpr uint64_t MAX_PREFIXED_WIDTH = 1024;

struct Point {
	uint64_t series, time;
};

struct Workload {
	const char *name;
	uint64_t width;
	enum { ANYWHERE, AFTER_KEY, AROUND_KEY } place;
};

enum class Method { PLAIN, BLOOM, BLOOM_REUSED, GRAFITE };

static std::mt19937_64 random_bits;

static Point random_point()
{
	return { random_bits() % NR_SERIES, FIRST_TIME + random_bits() % NR_TIMES };
}

/* Files and levels are sized so that the tree has the same shape for any number of keys. */
static Options options_for(size_t nr_keys)
{
	BlockBasedTableOptions table;
	Options options;

	table.filter_policy.reset(NewBloomFilterPolicy(BLOOM_BITS));
	table.whole_key_filtering = false;
	table.block_cache = NewLRUCache(2 * nr_keys, 0);
	options.table_factory.reset(NewBlockBasedTableFactory(table));
	options.prefix_extractor.reset(NewFixedPrefixTransform(PREFIX_BYTES));
	options.table_properties_collector_factories.push_back(new_filter_collector(BITS));
	options.compression = kNoCompression;
	options.write_buffer_size = 1 << 30;
	options.target_file_size_base = 2 * nr_keys;
	options.max_bytes_for_level_base = 8 * nr_keys;
	options.max_bytes_for_level_multiplier = 4;
	return options;
}

static void flush_and_settle(DB &db)
{
	uint64_t pending, running;

	must(db.Flush({}));
	while (db.GetIntProperty(DB::Properties::kCompactionPending, &pending) &&
	       db.GetIntProperty(DB::Properties::kNumRunningCompactions, &running) &&
	       (pending || running))
		std::this_thread::sleep_for(std::chrono::milliseconds(2));
}

/* Of 100 new keys, 10 bring an overwrite of an earlier one, 5 a delete and 5 a merge. */
static std::vector<Point> fill(DB &db, size_t nr_keys)
{
	constexpr size_t NR_FLUSHES = 50, NR_RANGE_DELETIONS = 100;
	std::vector<Point> points;
	WriteOptions write;

	write.disableWAL = true;
	for (size_t i = 1; i <= nr_keys; i++) {
		const Point point = points.emplace_back(random_point());
		const Point old = points[random_bits() % i];
		const std::string old_key = key_of(old.series, old.time);
		const uint64_t dice = random_bits() % 100;
		std::string value = std::to_string(i);

		value.resize(VALUE_BYTES, '.');
		must(db.Put(write, key_of(point.series, point.time), value));
		if (dice < 10)
			must(db.Put(write, old_key, value));
		else if (dice < 15)
			must(db.Delete(write, old_key));
		else if (dice < 20)
			must(db.Merge(write, old_key, "+"));
		if (i % (nr_keys / NR_RANGE_DELETIONS) == 0)
			must(db.DeleteRange(write, db.DefaultColumnFamily(), old_key,
					    key_of(old.series, old.time + NR_TIMES / 16)));
		if (i % (nr_keys / NR_FLUSHES) == 0 || i == nr_keys)
			flush_and_settle(db);
	}
	return points;
}

static void describe(DB &db, size_t nr_keys)
{
	double entries = 0, bloom = 0, images = 0;
	TablePropertiesCollection tables;
	ColumnFamilyMetaData family;

	must(db.GetPropertiesOfAllTables(&tables));
	for (const auto &[path, table] : tables) {
		entries += table->num_entries;
		bloom += table->filter_size;
		images += table->user_collected_properties.at(IMAGE_PROPERTY).size();
	}
	db.GetColumnFamilyMetaData(&family);
	printf("%zu keys; files by level:", nr_keys);
	for (const LevelMetaData &level : family.levels)
		printf(" %zu", level.files.size());
	printf("\nbits per entry: prefix Bloom %.2f, Grafite %.2f\n", 8 * bloom / entries,
	       8 * images / entries);
}

/* RocksDB's own ways to scan. With a Bloom filter, each prefix takes a seek. */
struct NativeScanner {
	NativeScanner(DB &database, Method method, uint64_t width)
	    : db(database), reuse(method == Method::BLOOM_REUSED)
	{
		options.iterate_upper_bound = &bound;
		options.prefix_same_as_start = method != Method::PLAIN &&
					       width <= MAX_PREFIXED_WIDTH;
		options.total_order_seek = !options.prefix_same_as_start;
	}

	void scan(Point from, uint64_t width, const RowVisitor &visit)
	{
		const uint64_t last = from.time + width - 1;

		bound = end = key_of(from.series, last + 1);
		if (!rows)
			rows.reset(db.NewIterator(options));
		do {
			for (rows->Seek(key_of(from.series, from.time)); rows->Valid();
			     rows->Next())
				visit(rows->key(), rows->value());
			must(rows->status());
			from.time += PREFIX_TIMES - from.time % PREFIX_TIMES;
		} while (options.prefix_same_as_start && from.time <= last);
		if (!reuse)
			rows.reset();
	}

	DB &db;
	const bool reuse;
	std::string end;
	Slice bound;
	ReadOptions options;
	std::unique_ptr<Iterator> rows;
};

/* Prints blocks and microseconds per scan, and returns each scan's rows. */
static std::vector<std::string> measure(DB &db, FilteredScanner &filtered, Method method,
					const std::vector<Point> &starts, uint64_t width)
{
	std::vector<std::string> found;
	const RowVisitor keep = [&](const Slice &key, const Slice &value) {
		found.back().append(key.ToStringView()).append(value.ToStringView()) += '\n';
	};
	NativeScanner native(db, method, width);

	found.reserve(starts.size());
	get_perf_context()->Reset();

	const auto began = std::chrono::steady_clock::now();

	for (const Point &from : starts) {
		found.emplace_back();
		if (method == Method::GRAFITE)
			must(filtered.scan({}, key_of(from.series, from.time),
					   key_of(from.series, from.time + width), keep));
		else
			native.scan(from, width, keep);
	}

	const std::chrono::duration<double, std::micro> took = std::chrono::steady_clock::now() -
							       began;
	const PerfContext *counts = get_perf_context();

	printf(" %8.3f %5.1f", double(counts->block_read_count) / starts.size(),
	       took.count() / starts.size());
	return found;
}

static void compare(DB &db, FilteredScanner &filtered, const Workload &workload,
		    const std::vector<Point> &points, size_t nr_scans)
{
	std::vector<Point> starts;

	while (starts.size() < nr_scans) {
		Point from = points[random_bits() % points.size()];

		if (workload.place == Workload::ANYWHERE)
			from = random_point();
		else if (workload.place == Workload::AFTER_KEY)
			from.time++;
		else
			from.time -= random_bits() % workload.width;
		starts.push_back(from);
	}
	printf("%-10s %6lu", workload.name, static_cast<unsigned long>(workload.width));

	const auto right = measure(db, filtered, Method::PLAIN, starts, workload.width);

	for (Method method : { Method::BLOOM, Method::BLOOM_REUSED, Method::GRAFITE })
		if (measure(db, filtered, method, starts, workload.width) != right)
			throw std::runtime_error(
				"the last method's rows differ from plain RocksDB's");
	printf(" %5.1f%%\n", 100.0 * std::count(right.begin(), right.end(), "") / nr_scans);
}

static void run(size_t nr_keys, size_t nr_scans)
{
	static const Workload workloads[] = {
		{ "after-key", 32, Workload::AFTER_KEY },
		{ "random", 32, Workload::ANYWHERE },
		{ "around-key", 32, Workload::AROUND_KEY },
		{ "after-key", 1024, Workload::AFTER_KEY },
		{ "random", 1024, Workload::ANYWHERE },
		{ "random", 65536, Workload::ANYWHERE },
	};
	Database database(options_for(nr_keys));
	const std::vector<Point> points = fill(*database.db, nr_keys);
	FilteredScanner filtered(*database.db);

	/* The first scan opens the images, as opening a file loaded its Bloom filter. */
	must(filtered.scan({}, "", "", {}));
	describe(*database.db, nr_keys);
	puts("per scan:              no filter   prefix Bloom  Bloom, reused        Grafite");
	puts("scan        width   blocks    us   blocks    us   blocks    us   blocks    us  empty");
	SetPerfLevel(kEnableCount);
	for (const Workload &workload : workloads)
		compare(*database.db, filtered, workload, points, nr_scans);
	puts("every scan returned the rows of plain RocksDB");
}

int main(int argc, char **argv)
{
	const long nr_keys = argc == 3 ? strtol(argv[1], nullptr, 10) : 0;
	const long nr_scans = argc == 3 ? strtol(argv[2], nullptr, 10) : 0;

	try {
		if (nr_keys < 1000 || nr_scans < 1)
			throw std::runtime_error("usage: rocksdb-compare KEYS (from 1000) SCANS");
		run(nr_keys, nr_scans);
	} catch (const std::exception &error) {
		fprintf(stderr, "rocksdb-compare: %s\n", error.what());
		return EXIT_FAILURE;
	}
	return EXIT_SUCCESS;
}

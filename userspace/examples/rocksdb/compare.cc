// SPDX-License-Identifier: MIT
/*
 * Fills databases whose files hold both an image and a prefix Bloom filter, and runs the same
 * scans with neither and with each. Fails if any rows differ.
 */
#include <algorithm>
#include <chrono>
#include <rocksdb/perf_context.h>

#include "image-filters.hh"
#include "workload.hh"

using namespace rocksdb;

struct Trial {
	const char *name;
	Schema schema;
	FilterRecipe recipe;
};

static void describe(DB &db)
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
	printf("files by level:");
	for (const LevelMetaData &level : family.levels)
		printf(" %zu", level.files.size());
	printf("; bits per entry: prefix Bloom %.2f, Grafite %.2f\n", 8 * bloom / entries,
	       8 * images / entries);
}

/* Prints blocks and microseconds per scan, and returns each scan's rows. */
static std::vector<std::string> measure(Scanner scanner, const std::vector<Point> &starts,
					uint64_t width)
{
	std::vector<std::string> found;

	found.reserve(starts.size());
	get_perf_context()->Reset();

	const auto began = std::chrono::steady_clock::now();

	for (const Point &from : starts)
		found.push_back(scanner.scan(from, width));

	const std::chrono::duration<double, std::micro> took = std::chrono::steady_clock::now() -
							       began;

	printf(" %8.3f %5.1f", double(get_perf_context()->block_read_count) / starts.size(),
	       took.count() / starts.size());
	return found;
}

static void compare(DB &db, Schema schema, FileFilters &filters, const Scans &scans,
		    const std::vector<Point> &starts)
{
	printf("%-10s %10llu", scans.name, static_cast<unsigned long long>(scans.width));

	const auto right = measure({ db, schema, Scanner::PLAIN, nullptr }, starts, scans.width);

	for (auto method : { Scanner::BLOOM, Scanner::BLOOM_REUSED, Scanner::GRAFITE })
		if (measure({ db, schema, method, &filters }, starts, scans.width) != right)
			throw std::runtime_error(
				"the last method's rows differ from plain RocksDB's");
	printf(" %5.1f%%\n", 100.0 * std::count(right.begin(), right.end(), "") / starts.size());
}

static void run(const Trial &trial, const std::vector<Point> &points, size_t nr_scans)
{
	static const Scans kinds[] = {
		{ "after-key", 32, Scans::AFTER_KEY },
		{ "random", 32, Scans::ANYWHERE },
		{ "around-key", 32, Scans::AROUND_KEY },
		{ "after-key", 1024, Scans::AFTER_KEY },
		{ "random", 1024, Scans::ANYWHERE },
		{ "random", 65536, Scans::ANYWHERE },
		{ "absent", 1ULL << 33, Scans::ABSENT_SERIES },
	};
	const auto filters = std::make_shared<ImageFilters>();
	Options options = options_for(points.size());

	add_prefix_bloom(options, trial.schema, points.size());
	options.table_properties_collector_factories = { new_filter_collector(trial.recipe,
									      filters) };

	Database database(options);
	DB &db = *database.db;

	fill(db, trial.schema, points);
	/* The first scan opens the images, as opening a file loaded its Bloom filter. */
	must(filtered_scan(db, *filters, {}, "", "", {}));
	printf("\n%s\n", trial.name);
	describe(db);
	puts("per scan:                  no filter   prefix Bloom  Bloom, reused        Grafite");
	puts("scan            width   blocks    us   blocks    us   blocks    us   blocks    us  empty");
	for (const Scans &scans : kinds)
		compare(db, trial.schema, *filters, scans, starts_for(scans, points, nr_scans));
}

int main(int argc, char **argv)
{
	const long nr_keys = argc == 3 ? strtol(argv[1], nullptr, 10) : 0;
	const long nr_scans = argc == 3 ? strtol(argv[2], nullptr, 10) : 0;
	const FilterRecipe fixed = {
		16, { { GRAFITE_CUT_FIXED, 0, 8 }, { GRAFITE_CUT_FIXED, 0, 16 } }
	};
	const FilterRecipe slashes = {
		16, { { GRAFITE_CUT_DELIMITER, '/', 0 }, { GRAFITE_CUT_DELIMITER, '/', 8 } }
	};
	const Trial trials[] = {
		{ "{series, time}: --cut 8 --cut 16; Bloom on all but the last byte",
		  { Schema::SERIES, Schema::ALL_BUT_LAST_BYTE },
		  fixed },
		{ "{series, time}: --fit; Bloom on the series",
		  { Schema::SERIES, Schema::ALL_BUT_TIME },
		  { 16, {}, true } },
		{ "user/thread/time: --cut / --cut /+8; Bloom on all but the last byte",
		  { Schema::THREADS, Schema::ALL_BUT_LAST_BYTE },
		  slashes },
		{ "user/thread/time: --cut / --cut /+8; Bloom on user/thread/",
		  { Schema::THREADS, Schema::ALL_BUT_TIME },
		  slashes },
	};

	try {
		if (nr_keys < 1000 || nr_scans < 1)
			throw std::runtime_error("usage: rocksdb-compare KEYS (from 1000) SCANS");
		SetPerfLevel(kEnableCount);
		for (const Trial &trial : trials)
			run(trial, points_for(nr_keys), nr_scans);
		puts("\nevery scan returned the rows of plain RocksDB");
	} catch (const std::exception &error) {
		fprintf(stderr, "rocksdb-compare: %s\n", error.what());
		return EXIT_FAILURE;
	}
	return EXIT_SUCCESS;
}

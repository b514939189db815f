// SPDX-License-Identifier: MIT
/*
 * Usage: rocksdb-process ROLE FILTERS DIRECTORY KEYS [SCANS]
 *
 * One process of a database that several share. kernel.sh runs them. FILTERS is none, bloom,
 * library or kernel, and ROLE is one of:
 *
 * write	fill the database
 * crash	the same, but die by SIGKILL once compactions have written their third file
 * check	follow a writer, and compare scans with unfiltered ones, until standard input ends
 * scan		scan on a cold cache; print the disk's reads per scan, and the heap's bytes
 */
#include <csignal>
#include <fstream>
#include <malloc.h>
#include <poll.h>
#include <rocksdb/perf_context.h>

#include "image-filters.hh"
#include "kernel-filters.hh"
#include "workload.hh"

using namespace rocksdb;

constexpr Schema SCHEMA = { Schema::THREADS, Schema::ALL_BUT_LAST_BYTE };
constexpr Scans AFTER_KEY = { "after-key", 32, Scans::AFTER_KEY };
constexpr Scans AROUND_KEY = { "around-key", 1 << 20, Scans::AROUND_KEY };

struct Killer : EventListener {
	void OnTableFileCreated(const TableFileCreationInfo &info) override
	{
		if (info.reason == TableFileCreationReason::kCompaction && ++nr_files == 3)
			raise(SIGKILL);
	}

	int nr_files = 0;
};

struct Process {
	Process(const std::string &kind, const std::string &path, size_t nr_keys)
	    : directory(path), options(options_for(nr_keys)), points(points_for(nr_keys))
	{
		const FilterRecipe recipe = { 16, { { GRAFITE_CUT_DELIMITER, '/', 8 } } };

		if (kind == "bloom") {
			add_prefix_bloom(options, SCHEMA, nr_keys);
			method = Scanner::BLOOM;
		} else if (kind == "library") {
			filters = std::make_shared<ImageFilters>();
		} else if (kind == "kernel") {
			filters = kernel = std::make_shared<KernelFilters>(directory);
		} else if (kind != "none") {
			throw std::runtime_error("FILTERS is none, bloom, library or kernel");
		}
		if (filters) {
			options.table_properties_collector_factories = { new_filter_collector(
				recipe, filters) };
			method = Scanner::GRAFITE;
		}
	}

	void write(bool crash)
	{
		DB *opened;

		options.create_if_missing = true;
		options.disable_auto_compactions = true;
		if (kernel)
			options.listeners.push_back(kernel);
		if (crash)
			options.listeners.push_back(std::make_shared<Killer>());
		must(DB::Open(options, directory, &opened));
		db.reset(opened);
		if (kernel)
			must(kernel->load(*db));
		must(db->EnableAutoCompaction({ db->DefaultColumnFamily() }));
		fill(*db, SCHEMA, points);
	}

	/* Returns the blocks that it touched. */
	uint64_t scan_all(Scanner::Method how, const Scans &scans, size_t count, std::string &rows)
	{
		Scanner scanner(*db, SCHEMA, how, filters.get());

		get_perf_context()->Reset();
		for (const Point &from : starts_for(scans, points, count))
			rows += scanner.scan(from, scans.width);
		return get_perf_context()->block_read_count +
		       get_perf_context()->block_cache_hit_count;
	}

	void check(size_t nr_scans)
	{
		pollfd input = { 0, POLLIN, 0 };
		uint64_t rounds = 0, with = 0, without = 0;
		DB *opened;

		SetPerfLevel(kEnableCount);
		must(DB::OpenAsSecondary(options, directory, directory + "-follower", &opened));
		db.reset(opened);
		for (bool last = false; !last; rounds++) {
			std::string filtered, plain;

			last = poll(&input, 1, 100) && rounds;
			/* A file may go before this has opened it. The next round finds its
			 * successor. */
			if (!db->TryCatchUpWithPrimary().ok() && !last)
				continue;
			scan_all(method, AROUND_KEY, nr_scans, filtered);
			scan_all(Scanner::PLAIN, AROUND_KEY, nr_scans, plain);
			with = scan_all(method, AFTER_KEY, nr_scans, filtered);
			without = scan_all(Scanner::PLAIN, AFTER_KEY, nr_scans, plain);
			if (filtered != plain)
				throw std::runtime_error("the rows differ from plain RocksDB's");
		}
		printf("%lu rounds agreed; the last one's empty scans touched %lu blocks, and %lu unfiltered\n",
		       static_cast<unsigned long>(rounds), static_cast<unsigned long>(with),
		       static_cast<unsigned long>(without));
	}

	static uint64_t disk_reads()
	{
		uint64_t reads = 0;

		std::ifstream("/sys/block/vda/stat") >> reads;
		return reads;
	}

	void scan(size_t nr_scans)
	{
		const size_t heap = mallinfo2().uordblks + mallinfo2().hblkhd;
		std::string rows;
		DB *opened;

		must(DB::OpenForReadOnly(options, directory, &opened));
		db.reset(opened);

		const size_t taken = mallinfo2().uordblks + mallinfo2().hblkhd - heap;
		const uint64_t before = disk_reads();

		scan_all(method, AFTER_KEY, nr_scans, rows);
		printf("%.3f %zu\n", double(disk_reads() - before) / nr_scans, taken);
	}

	const std::string directory;
	Options options;
	const std::vector<Point> points;
	Scanner::Method method = Scanner::PLAIN;
	std::shared_ptr<FileFilters> filters;
	std::shared_ptr<KernelFilters> kernel;
	std::unique_ptr<DB> db;
};

int main(int argc, char **argv)
{
	try {
		if (argc < 5 || std::stoul(argv[4]) < 1000)
			throw std::runtime_error(
				"usage: ROLE FILTERS DIRECTORY KEYS (from 1000) [SCANS]");

		const std::string role = argv[1];
		const size_t nr_scans = argc > 5 ? std::stoul(argv[5]) : 100;
		Process process(argv[2], argv[3], std::stoul(argv[4]));

		if (role == "write" || role == "crash")
			process.write(role == "crash");
		else if (role == "check")
			process.check(nr_scans);
		else if (role == "scan")
			process.scan(nr_scans);
		else
			throw std::runtime_error("ROLE is write, crash, check or scan");
	} catch (const std::exception &error) {
		fprintf(stderr, "rocksdb-process: %s\n", error.what());
		return EXIT_FAILURE;
	}
	return EXIT_SUCCESS;
}

// SPDX-License-Identifier: MIT
/*
 * Usage: bench-rocksdb prepare|run WORKLOAD FOLDER
 *
 * Times one client against plain RocksDB, each prefix Bloom filter that an expert would try, and
 * the plug-in with no option. All have a Bloom filter of whole keys. They take turns in one
 * process, on databases of the same shape, and must read the same rows.
 */
#include <err.h>
#include <filesystem>
#include <grafite/rocksdb.hh>
#include <rocksdb/cache.h>
#include <rocksdb/filter_policy.h>
#include <rocksdb/perf_context.h>
#include <rocksdb/table.h>
#include <rocksdb/utilities/stackable_db.h>
#include <rocksdb/version.h>
#include <thread>

#include "workloads.hh"

namespace fs = std::filesystem;
using Clock = std::chrono::steady_clock;
using Seconds = std::chrono::duration<double>;

static constexpr size_t MIB = 1 << 20, CACHE_SIZE = 24 * MIB;
static constexpr int NR_ROUNDS = 7;

struct Contender {
	std::string name;
	std::shared_ptr<const SliceTransform> extractor;
	bool has_plug_in = false;
	std::unique_ptr<DB> db = nullptr;
	std::vector<double> rates = {};
	uint64_t nr_operations = 0, nr_reads = 0;
	double seconds = 0;
};

/* Memtables and levels are a sixteenth of their usual size, as the databases are small. */
static Options options_of(const Contender &contender, size_t cache_size)
{
	BlockBasedTableOptions table;
	Options options;

	table.block_cache = NewLRUCache(cache_size);
	table.filter_policy.reset(NewBloomFilterPolicy(contender.extractor ? 16 : 10));
	options.table_factory.reset(NewBlockBasedTableFactory(table));
	options.create_if_missing = true;
	options.compression = kNoCompression;
	options.use_direct_reads = options.use_direct_io_for_flush_and_compaction = true;
	options.compaction_readahead_size = 2 * MIB;
	options.write_buffer_size = options.target_file_size_base = 4 * MIB;
	options.max_bytes_for_level_base = 16 * MIB;
	options.level_compaction_dynamic_level_bytes = false;
	options.prefix_extractor = contender.extractor;
	return options;
}

static void open(Contender &contender, const fs::path &path, size_t cache_size = CACHE_SIZE)
{
	const Options options = options_of(contender, cache_size);
#if ROCKSDB_MAJOR >= 10
	std::unique_ptr<DB> db;
#else
	DB *db;
#endif

	check(contender.has_plug_in ? grafite::Open(options, path, &db) :
				      DB::Open(options, path, &db));
	contender.db = std::unique_ptr<DB>(std::move(db));
}

static uint64_t property(DB &db, const std::string &name)
{
	uint64_t value = 0;

	db.GetIntProperty(name, &value);
	return value;
}

static void finish_compactions(DB &db)
{
	while (property(db, "rocksdb.num-immutable-mem-table") ||
	       property(db, "rocksdb.compaction-pending") ||
	       property(db, "rocksdb.num-running-compactions"))
		std::this_thread::sleep_for(std::chrono::milliseconds(1));
}

static std::vector<Contender> contenders_for(const Dataset &dataset, bool with_experts)
{
	std::vector<Contender> contenders;

	contenders.push_back({ "no filter", nullptr });
	for (const auto &extractor : dataset.extractors)
		if (with_experts)
			contenders.push_back({ "Bloom " + extractor->AsString(), extractor });
	contenders.push_back({ "plug-in", nullptr, true });
	return contenders;
}

/* Compactions run one at a time and while nothing is written, so that every tree is the same. */
struct InStep : StackableDB {
	explicit InStep(DB &db) : StackableDB(std::shared_ptr<DB>(&db, [](DB *) {}))
	{
	}

	using StackableDB::Put;
	Status Put(const WriteOptions &options, ColumnFamilyHandle *family, const Slice &key,
		   const Slice &value) override
	{
		/* With the skip list's own bytes, this stays below the memtable's size. */
		if ((nr_bytes += key.size() + value.size() + 32) > 7 * MIB / 2)
			flush();
		return db_->Put(options, family, key, value);
	}

	void flush()
	{
		check(db_->Flush({}));
		finish_compactions(*db_);
		nr_bytes = 0;
	}

	size_t nr_bytes = 0;
};

/* The plug-in starts from the plain database's files. */
static fs::path original_of(const fs::path &folder, const Dataset &dataset,
			    const Contender &contender)
{
	return folder / (dataset.name +
			 ("-" + (contender.extractor ? contender.extractor->AsString() : "plain")));
}

static void prepare(const Workload &workload, const fs::path &folder)
{
	for (Contender &contender : contenders_for(workload.dataset, workload.has_ranges)) {
		const fs::path path = original_of(folder, workload.dataset, contender);

		if (fs::exists(path))
			continue;
		fs::remove_all(folder / "partial");
		open(contender, folder / "partial");
		{
			InStep db(*contender.db);

			workload.dataset.load(db);
			db.flush();
		}
		contender.db.reset();
		fs::rename(folder / "partial", path);
	}
}

static void copy_database(const fs::path &from, const fs::path &to)
{
	fs::create_directories(to);
	for (const auto &file : fs::directory_iterator(from))
		fs::copy(file, to / file.path().filename(),
			 file.path().extension() == ".sst" ? fs::copy_options::create_hard_links :
							     fs::copy_options::none);
}

/* Gives the checksum of the first @count operations, and goes on for the @least time. */
static uint64_t take_turn(Contender &contender, const Workload &workload, uint64_t seed,
			  uint64_t count, Seconds least, double *empty_share = nullptr)
{
	Client client{ *contender.db, contender.extractor.get(), std::mt19937_64(seed) };
	const uint64_t reads_before = get_perf_context()->block_read_count;
	const auto start = Clock::now();
	uint64_t done;

	for (done = 0; done < count; done++)
		workload.operate(client);

	const uint64_t checksum = client.checksum;

	for (; done % 64 || Clock::now() - start < least; done++)
		workload.operate(client);
	finish_compactions(*contender.db);

	const double seconds = Seconds(Clock::now() - start).count();

	contender.rates.push_back(done / seconds);
	contender.nr_operations += done;
	contender.seconds += seconds;
	contender.nr_reads += get_perf_context()->block_read_count - reads_before;
	if (empty_share)
		*empty_share = double(client.nr_empty) / std::max<uint64_t>(client.nr_scans, 1);
	return checksum;
}

/* Fills the block cache, and lets the plug-in see the scans and build what filters it wants. */
static void warm_up(Contender &contender, const Workload &workload)
{
	if (workload.kind == Kind::CACHED) {
		const std::unique_ptr<Iterator> rows(contender.db->NewIterator({}));

		for (rows->SeekToFirst(); rows->Valid(); rows->Next())
			;
	}
	for (int seed = 100; seed < 102; seed++) {
		if (contender.has_plug_in)
			check(grafite::WaitForFilters(contender.db.get()));
		take_turn(contender, workload, seed, 25600, {});
	}
	if (contender.has_plug_in)
		check(grafite::WaitForFilters(contender.db.get()));
	contender.rates.clear();
	contender.seconds = contender.nr_operations = contender.nr_reads = 0;
}

static void describe(DB &db, const char *name, double empty_share)
{
	ColumnFamilyMetaData family;

	db.GetColumnFamilyMetaData(&family);
	printf("\n%s: %.0f%% of scans empty; %ju MiB; tables on each level:", name,
	       100 * empty_share, uintmax_t(family.size / MIB));
	for (const LevelMetaData &level : family.levels)
		if (!level.level || level.size)
			printf(" %zu", level.files.size());
	printf("\n");
}

/* Turns that write differ in their compactions, so they count as a whole. Others by the median. */
static void report(std::vector<Contender> &contenders, bool writes)
{
	double plain_rate = 0;

	printf("  %-30s %12s %7s %17s %12s\n", "", "operations/s", "ratio", "slowest, fastest",
	       "reads each");
	for (Contender &contender : contenders) {
		std::vector<double> &rates = contender.rates;

		std::sort(rates.begin(), rates.end());

		const double rate = writes ? contender.nr_operations / contender.seconds :
					     rates[rates.size() / 2];

		plain_rate = plain_rate ?: rate;
		printf("  %-30s %12.0f %7.2f %8.0f %8.0f %12.3f\n", contender.name.c_str(), rate,
		       rate / plain_rate, rates.front(), rates.back(),
		       double(contender.nr_reads) / contender.nr_operations);
	}

	std::map<std::string, std::string> stats;

	contenders.back().db->GetMapProperty("grafite.stats", &stats);
	for (const auto &[name, value] : stats)
		if (value != "0" && value != "none")
			printf("    %s %s\n", name.c_str(), value.c_str());
}

static void run(const Workload &workload, const fs::path &folder)
{
	auto contenders = contenders_for(workload.dataset, workload.has_ranges);
	const bool writes = workload.kind == Kind::WRITES;
	double empty_share;

	for (Contender &contender : contenders) {
		copy_database(original_of(folder, workload.dataset, contender),
			      folder / "run" / contender.name);
		open(contender, folder / "run" / contender.name,
		     workload.kind == Kind::CACHED ? 1024 * MIB : CACHE_SIZE);
		warm_up(contender, workload);
	}
	for (int round = 0; round < NR_ROUNDS; round++) {
		uint64_t checksum = 0;

		for (Contender &contender : contenders) {
			const uint64_t own = take_turn(contender, workload, round,
						       writes ? 51200 : 1024,
						       Seconds(writes ? 0 : 0.5), &empty_share);

			if (std::exchange(checksum, own) != own && &contender != &contenders[0])
				errx(EXIT_FAILURE, "%s read other rows", contender.name.c_str());
		}
	}
	describe(*contenders[0].db, workload.name, empty_share);
	report(contenders, writes);
}

/* Random writes into an empty database, until the last compaction has ended. */
static void run_load(const fs::path &folder)
{
	constexpr uint64_t NR_ROWS = 1000000;
	auto contenders = contenders_for(SERIES, false);

	for (int round = 0; round < 5; round++) {
		for (Contender &contender : contenders) {
			std::mt19937_64 random;

			contender.db.reset();
			fs::remove_all(folder / "run" / contender.name);
			fs::create_directories(folder / "run");
			open(contender, folder / "run" / contender.name);

			const auto start = Clock::now();

			for (uint64_t i = 0; i < NR_ROWS; i++)
				check(contender.db->Put({}, links::link_key(random() % NR_ROWS, i),
							std::string(100, 'v')));
			finish_compactions(*contender.db);
			if (contender.has_plug_in)
				check(grafite::WaitForFilters(contender.db.get()));
			contender.rates.push_back(NR_ROWS / Seconds(Clock::now() - start).count());
			contender.nr_operations += NR_ROWS;
		}
	}
	describe(*contenders[0].db, "load", 0);
	report(contenders, false);
}

int main(int argc, char **argv)
{
	const std::string action = argc == 4 ? argv[1] : "";

	if (action != "prepare" && action != "run")
		errx(EXIT_FAILURE, "usage: bench-rocksdb prepare|run WORKLOAD FOLDER");

	const std::string name = argv[2];
	const fs::path folder = argv[3];
	const auto workload =
		std::find_if(WORKLOADS.begin(), WORKLOADS.end(),
			     [&](const Workload &known) { return name == known.name; });

	if (workload == WORKLOADS.end() && name != "load")
		errx(EXIT_FAILURE, "there is no workload '%s'", name.c_str());
	SetPerfLevel(kEnableCount);
	fs::create_directories(folder);
	fs::remove_all(folder / "run");
	if (name != "load")
		(action == "run" ? run : prepare)(*workload, folder);
	else if (action == "run")
		run_load(folder);
	fs::remove_all(folder / "run");
}

// SPDX-License-Identifier: MIT
/* How tables come by their filters, and that the database is otherwise as it would have been. */
#include <fstream>
#include <random>
#include <rocksdb/listener.h>
#include <rocksdb/utilities/checkpoint.h>
#include <rocksdb/utilities/options_util.h>
#include <rocksdb/utilities/table_properties_collectors.h>
#include <sstream>
#include <sys/wait.h>
#include <unistd.h>

#include "sample.hh"

static void fill_without_plug_in(const char *name = "db", int shift = 0)
{
	const auto db = open_plain_sample(name);

	fill(*db, db->DefaultColumnFamily(), "v", shift);
}

TEST(existing_tables_get_filters_in_the_background_and_keep_them)
{
	fill_without_plug_in();

	auto db = open_sample();

	await([&] { return counter(*db, "filters") == NR_TABLES; });
	CHECK_EQ(counter(*db, "filters-of-old-tables"), NR_TABLES);
	CHECK(skips_tables(*db));
	db.reset();
	db = open_sample();
	CHECK(skips_tables(*db));
	CHECK_EQ(counter(*db, "filters-of-old-tables"), 0);
}

TEST(the_deletes_and_merges_of_existing_tables_count)
{
	fill_without_plug_in();

	auto db = open_plain_sample();

	CHECK_OK(db->Delete({}, list_key(1, "0")));
	CHECK_OK(db->Flush({}));
	CHECK_OK(db->Merge({}, list_key(3, "0"), "operand"));
	CHECK_OK(db->Flush({}));
	db.reset();
	db = open_sample();
	CHECK_OK(grafite::WaitForFilters(db.get()));
	CHECK_EQ(rows_of(*db, 1), ROWS_PER_LIST - 1);
	CHECK_EQ(rows_of(*db, 3), 1);
	CHECK_EQ(counter(*db, "filters-failed"), ROCKSDB_MAJOR < 10);
	CHECK_EQ(counter(*db, "tables-without-filter"), ROCKSDB_MAJOR < 10 ? 2 : 0);
}

TEST(tables_written_while_closing_and_recovering_get_filters)
{
	WriteOptions unlogged;
	auto db = open_sample();

	unlogged.disableWAL = true;
	CHECK_OK(db->Put(unlogged, "closing", "v"));
	CHECK_OK(db->Close());
	db.reset();
	db = open_sample();
	CHECK_EQ(counter(*db, "filters"), 1);
	CHECK_OK(db->Put({}, "recovering", "v"));
	db.reset();
	db = open_sample();
	CHECK_EQ(counter(*db, "filters"), 2);
	CHECK_EQ(counter(*db, "filters-of-new-tables"), 1);
}

/* The other database's tables have the same names, inodes and sizes, but other lists. */
TEST(the_filters_of_another_database_are_not_trusted)
{
	filled_sample();
	fill_without_plug_in("other", 1);
	for (const auto &entry : fs::directory_iterator("other")) {
		std::ofstream in_place("db" / entry.path().filename());

		in_place << std::ifstream(entry.path()).rdbuf();
	}

	const auto db = open_sample();

	for (int list = 0; list < NR_LISTS; list++)
		CHECK_EQ(rows_of(*db, list), list % 4 ? ROWS_PER_LIST : 0);
}

TEST(the_folder_may_vanish_or_be_in_the_way_while_the_database_is_open)
{
	const auto db = filled_sample();
	std::string trouble;

	fs::remove_all("db/.grafite");
	std::ofstream("db/.grafite") << "no folder";
	CHECK(grafite::WaitForFilters(db.get()).IsIOError());
	CHECK(db->GetProperty("grafite.trouble", &trouble) && trouble != "none");
	CHECK(skips_tables(*db));
	fs::remove("db/.grafite");
	CHECK_OK(grafite::WaitForFilters(db.get()));
	CHECK(skips_tables(*db));
}

TEST(the_folders_files_may_be_emptied_while_the_database_is_open)
{
	const auto db = filled_sample();

	for (const auto &entry : fs::directory_iterator("db/.grafite"))
		fs::resize_file(entry, 0);
	CHECK(skips_tables(*db));
	CHECK_OK(grafite::WaitForFilters(db.get()));
	CHECK(skips_tables(*db));
}

/* With no head, that flag looks like a file that was added by name, which a sync would not find. */
TEST(damage_that_a_sync_refuses_is_mended_too)
{
	constexpr std::streamoff FIRST_MEMBERS_FLAGS = 24;

	filled_sample();
	fs::resize_file("db/.grafite/0.head", 0);
	for (const auto &entry : fs::directory_iterator("db/.grafite"))
		if (entry.path().extension() == ".members")
			std::fstream(entry.path()).seekp(FIRST_MEMBERS_FLAGS).put(1);

	const auto db = open_sample();

	CHECK_OK(grafite::WaitForFilters(db.get()));
	CHECK(skips_tables(*db));
}

TEST(later_families_ingested_files_and_checkpoints_are_served)
{
	const auto db = open_sample();
	std::vector<ColumnFamilyHandle *> made;
	ExportImportFilesMetaData *files;
	Checkpoint *checkpoint;

	CHECK_OK(db->CreateColumnFamilies(sample_options(), { "later" }, &made));
	fill(*db, made[0]);
	CHECK_OK(Checkpoint::Create(db.get(), &checkpoint));
	CHECK_OK(checkpoint->ExportColumnFamily(made[0], "exported", &files));
	made.push_back(nullptr);
	CHECK_OK(db->CreateColumnFamilyWithImport(sample_options(), "imported", {}, *files,
						  &made[1]));
	for (int table = 0; table < NR_TABLES; table++) {
		SstFileWriter writer({}, db->GetOptions());

		CHECK_OK(writer.Open("ingested"));
		for (int list = table; list < NR_LISTS; list += 4)
			for (const char *row : { "0", "1", "2" })
				CHECK_OK(writer.Put(list_key(list, row), "v"));
		CHECK_OK(writer.Finish());
		CHECK_OK(db->IngestExternalFile({ "ingested" }, {}));
	}
	CHECK_OK(grafite::WaitForFilters(db.get()));
	CHECK(skips_tables(*db));
	for (ColumnFamilyHandle *family : made) {
		CHECK(skips_tables(*db, family));
		CHECK_OK(db->DropColumnFamily(family));
		delete family;
	}
	CHECK_OK(checkpoint->CreateCheckpoint("copy"));
	delete checkpoint;
	delete files;

	const auto copy = open_sample(sample_options(), "copy");

	CHECK_OK(grafite::WaitForFilters(copy.get()));
	CHECK(skips_tables(*copy));
}

TEST(readers_use_the_writers_filters_and_write_none)
{
	std::unique_ptr<DB> read_only, secondary;

	fill_without_plug_in("bare");
	CHECK_OK(grafite::OpenForReadOnly(sample_options(), "bare", &read_only));
	CHECK(!grafite::WaitForFilters(read_only.get()).ok());
	CHECK(!skips_tables(*read_only));
	CHECK_EQ(counter(*read_only, "plain-no-filters"), NR_LISTS);
	CHECK(!fs::exists("bare/.grafite"));

	const auto db = open_sample();

	CHECK_OK(grafite::OpenAsSecondary(sample_options(), "db", "second", &secondary));
	fill(*db, db->DefaultColumnFamily());
	CHECK_OK(grafite::WaitForFilters(db.get()));
	CHECK_OK(secondary->TryCatchUpWithPrimary());
	await([&] { return counter(*secondary, "filters") == NR_TABLES; });
	CHECK(skips_tables(*secondary));
	CHECK_OK(grafite::OpenForReadOnly(sample_options(), "db", &read_only));
	CHECK(skips_tables(*read_only));

	/* The secondary goes on reading tables that are deleted, until it catches up. */
	CHECK_OK(db->CompactRange({}, nullptr, nullptr));
	CHECK_OK(grafite::WaitForFilters(db.get()));
	skips_tables(*secondary);
	CHECK_OK(grafite::WaitForFilters(secondary.get()));
	skips_tables(*secondary);
}

/* Nothing in these keys tells that scans will ask for a few values right after one. */
TEST(filters_are_rebuilt_for_the_scans_that_come)
{
	const auto key_of = [](uint64_t time) {
		const uint64_t big[] = { htobe64(time / 4096 * 0x9e3779b97f4a7c15), htobe64(time) };

		return std::string(reinterpret_cast<const char *>(big), sizeof(big));
	};
	const auto db = open_sample();
	std::vector<uint64_t> times(3000);
	std::mt19937_64 random;

	for (uint64_t &time : times)
		CHECK_OK(db->Put({}, key_of(time = random() << 12), "v"));
	CHECK_OK(db->Flush({}));
	CHECK_OK(grafite::WaitForFilters(db.get()));

	const auto scan_after_keys = [&] {
		for (size_t i = 0; i < 1500; i++) {
			const std::string end = key_of(times[i] + 32);
			const Slice upper = end;
			ReadOptions options;

			options.iterate_upper_bound = &upper;

			const Rows rows(db->NewIterator(options));

			rows->Seek(key_of(times[i] + 1));
			CHECK_EQ(count_rows(*rows), 0);
		}
	};

	CHECK(blocks_touched_by(scan_after_keys) > 500);
	await([&] { return counter(*db, "filters-rebuilt") > 0; });
	CHECK_OK(grafite::WaitForFilters(db.get()));
	CHECK(blocks_touched_by(scan_after_keys) < 50);
}

static std::string options_file(const char *name)
{
	std::stringstream text;
	std::string file;

	CHECK_OK(GetLatestOptionsFileName(name, Env::Default(), &file));
	text << std::ifstream(fs::path(name) / file).rdbuf();
	return text.str();
}

struct TableWatcher : EventListener {
	void OnTableFileCreated(const TableFileCreationInfo &table) override
	{
		sizes.push_back(table.table_properties.data_size +
				table.table_properties.index_size);
		collectors = table.table_properties.property_collectors_names;
	}

	std::vector<uint64_t> sizes;
	std::string collectors;
};

TEST(the_databases_files_and_options_stay_as_they_are)
{
	const auto watcher = std::make_shared<TableWatcher>();
	Options options = sample_options();

	options.listeners.push_back(watcher);
	fill_without_plug_in("plain");

	auto db = filled_sample(options);

	CHECK_EQ(watcher->sizes.size(), NR_TABLES);
	CHECK(watcher->collectors == "[]");
	CHECK_EQ(db->GetDBOptions().listeners.size(), 1);
	CHECK_EQ(db->GetOptions().table_properties_collector_factories.size(), 0);
	db.reset();
	open_sample();
	CHECK(options_file("db") == options_file("plain"));
	CHECK_OK(grafite::DestroyDB("db", options));
	CHECK(!fs::exists("db"));
}

TEST(a_programs_own_collector_goes_on_working)
{
	Options options = sample_options();

	options.table_properties_collector_factories.push_back(
		NewCompactOnDeletionCollectorFactory(1, 1));

	const auto db = filled_sample(options);
	TablePropertiesCollection tables;

	CHECK(skips_tables(*db));
	CHECK_OK(db->GetPropertiesOfAllTables(&tables));
	CHECK(tables.begin()->second->property_collectors_names.find("CompactOnDeletion") !=
	      std::string::npos);
}

TEST(a_database_on_another_file_system_or_for_transactions_gets_no_folder)
{
	EnvWrapper wrapped(Env::Default());
	Options elsewhere = sample_options(), two_phase = sample_options();

	elsewhere.env = &wrapped;
	two_phase.allow_2pc = true;
	for (const Options &options : { elsewhere, two_phase }) {
		const auto db = open_sample(options);

		fill(*db, db->DefaultColumnFamily());
		CHECK(grafite::WaitForFilters(db.get()).IsNotSupported());
		CHECK(!skips_tables(*db));
		CHECK(!fs::exists("db/.grafite"));
	}
}

TEST(a_failed_open_gives_rocksdbs_status)
{
	DB *db;

	CHECK(grafite::Open(Options(), "absent", &db).IsInvalidArgument());
	CHECK(!db && !fs::exists("absent/.grafite"));
}

TEST(a_program_may_exit_while_filters_are_being_built)
{
	static DB *volatile left_open;

	fill_without_plug_in();
	left_open = open_sample().release();
	CHECK_EQ(counter(*left_open, "filters-failed"), 0);
}

TEST(a_forked_child_may_scan_and_close)
{
	std::unique_ptr<DB> db;
	int status;

	filled_sample();
	CHECK_OK(grafite::OpenForReadOnly(sample_options(), "db", &db));
	CHECK_OK(grafite::WaitForFilters(db.get()));

	const pid_t child = fork();

	if (!child) {
		alarm(60);
		CHECK(skips_tables(*db));
		db.reset();
		_exit(EXIT_SUCCESS);
	}
	CHECK(waitpid(child, &status, 0) == child && !status);
	CHECK(skips_tables(*db));
}

// SPDX-License-Identifier: MIT
/*
 * The plug-in never changes a result. While threads write, flush, compact and ingest, others make
 * the same random calls on one of its iterators and on one of RocksDB's own, of the same moment.
 *
 * A database has many lives, each a process. Some are killed, some do without the plug-in, and
 * between them the filters' folder comes to harm. LIVES and SEED in the environment choose the run.
 */
#include <csignal>
#include <fstream>
#include <random>
#include <rocksdb/convenience.h>
#include <rocksdb/filter_policy.h>
#include <rocksdb/slice_transform.h>
#include <rocksdb/table.h>
#include <shared_mutex>
#include <sys/mman.h>
#include <sys/wait.h>
#include <thread>
#include <unistd.h>

#include "support.hh"

struct Dice {
	unsigned int below(unsigned int limit)
	{
		return engine() % limit;
	}

	bool one_in(unsigned int chances)
	{
		return !below(chances);
	}

	std::mt19937_64 engine;
};

static constexpr unsigned int NR_GROUPS = 1024, PREFIX_LENGTH = 3;

/* The groups reach from "\0\0" to "\xff\xff", so both ends of the key space are met. */
static std::string group_key(unsigned int group)
{
	const unsigned int number = std::min(group, NR_GROUPS - 1) * 0xffff / (NR_GROUPS - 1);

	return { char(number >> 8), char(number), '/' };
}

static std::string key_in(unsigned int group, Dice &dice)
{
	static constexpr char BYTES[] = { 0, 1, '/', 'a', '\xfe', '\xff' };
	std::string key = group_key(group);

	for (unsigned int length = dice.below(4); length; length--)
		key += BYTES[dice.below(sizeof(BYTES))];
	return key;
}

enum { LEVELED, PREFIXED, UNIVERSAL, REVERSED, NR_FAMILIES };

static std::vector<ColumnFamilyDescriptor> random_families()
{
	ColumnFamilyOptions options = test_options();
	BlockBasedTableOptions table;

	table.block_size = 256;
	table.filter_policy.reset(NewBloomFilterPolicy(10));
	options.table_factory.reset(NewBlockBasedTableFactory(table));
	options.level_compaction_dynamic_level_bytes = false;
	options.target_file_size_base = 3000;
	options.max_bytes_for_level_base = 12000;
	options.max_bytes_for_level_multiplier = 3;

	std::vector<ColumnFamilyDescriptor> families = { { kDefaultColumnFamilyName, options },
							 { "prefixed", options },
							 { "universal", options },
							 { "reversed", options } };

	families[PREFIXED].options.prefix_extractor.reset(NewCappedPrefixTransform(PREFIX_LENGTH));
	families[UNIVERSAL].options.compaction_style = kCompactionStyleUniversal;
	families[UNIVERSAL].options.enable_blob_files = true;
	families[UNIVERSAL].options.min_blob_size = 30;
	families[REVERSED].options.comparator = ReverseBytewiseComparator();
	return families;
}

/* The parent reads these, even of a child that it has killed. */
struct Totals {
	std::atomic<uint64_t> rows, skipped;
};

enum class Instance { WITHOUT_PLUG_IN, PRIMARY, READ_ONLY, SECONDARY };

struct Life {
	Life(Instance its_instance, Totals &its_totals, Dice &dice);
	~Life();
	void write(Dice &dice);
	void disturb(Dice &dice);
	void ingest(ColumnFamilyHandle *family, Dice &dice);
	void compare_scans(Dice &dice);

	const Instance instance;
	Totals &totals;
	std::unique_ptr<DB> db;
	/* Asked for only once, since that drops the spares. */
	DB *root = nullptr;
	std::vector<ColumnFamilyHandle *> handles;
	/* Held for writing while two iterators are to be given the same moment. */
	std::shared_mutex standstill;
};

Life::Life(Instance its_instance, Totals &its_totals, Dice &dice)
    : instance(its_instance), totals(its_totals)
{
	DBOptions options = test_options();
	const auto families = random_families();

	options.max_file_opening_threads = 1;
	if (instance == Instance::WITHOUT_PLUG_IN) {
		db = open_plain(options, "db", families, &handles);
		return;
	}
	if (instance == Instance::PRIMARY) {
		options.max_open_files = dice.one_in(3) ? 30 : -1;
		CHECK_OK(grafite::Open(options, "db", families, &handles, &db));
		if (dice.one_in(2))
			CHECK_OK(grafite::WaitForFilters(db.get()));
	} else if (instance == Instance::READ_ONLY) {
		CHECK_OK(grafite::OpenForReadOnly(options, "db", families, &handles, &db));
	} else {
		CHECK_OK(
			grafite::OpenAsSecondary(options, "db", "second", families, &handles, &db));
	}
	root = db->GetRootDB();
}

Life::~Life()
{
	for (ColumnFamilyHandle *handle : handles) {
		if (instance != Instance::WITHOUT_PLUG_IN)
			totals.skipped += counter(*db, "tables-skipped", handle);
		delete handle;
	}
}

void Life::write(Dice &dice)
{
	WriteBatch batch;

	for (int i = 0; i < 12; i++) {
		const unsigned int family = dice.below(NR_FAMILIES), group = dice.below(NR_GROUPS);
		const std::string key = dice.one_in(500) ? "" : key_in(group, dice);
		const std::string value = (dice.one_in(5) ? "!" : "") +
					  std::to_string(dice.engine()) +
					  std::string(group % 20, '.');
		const unsigned int kind = dice.below(200);

		if (kind < 130)
			CHECK_OK(batch.Put(handles[family], key, value));
		else if (kind < 155)
			CHECK_OK(batch.Merge(handles[family], key, value.substr(0, 3)));
		/* The leveled family has few deletes, so that its old tables can get filters. */
		else if (kind < 198 && (family != LEVELED || kind == 155))
			CHECK_OK(batch.Delete(handles[family], key));
		else if (kind >= 198 && family != REVERSED)
			CHECK_OK(batch.DeleteRange(handles[family], key_in(group, dice),
						   group_key(group + dice.below(6)) +
							   "\xff\xff\xff\xff"));
	}

	const std::shared_lock moving(standstill);

	CHECK_OK(db->Write({}, &batch));
}

void Life::ingest(ColumnFamilyHandle *family, Dice &dice)
{
	SstFileWriter writer({}, db->GetOptions(family));

	CHECK_OK(writer.Open("ingested"));
	for (unsigned int group = dice.below(500); group < NR_GROUPS; group += 1 + dice.below(99))
		CHECK_OK(writer.Put(key_in(group, dice), "ingested"));
	CHECK_OK(writer.Finish());

	const std::shared_lock moving(standstill);

	CHECK_OK(db->IngestExternalFile(family, { "ingested" }, {}));
}

void Life::disturb(Dice &dice)
{
	ColumnFamilyHandle *const family = handles[dice.below(REVERSED)];
	const unsigned int group = dice.below(NR_GROUPS), kind = dice.below(20);
	const std::string from = group_key(group), to = group_key(group + 200);
	const Slice begin = from, end = to;

	if (kind == 0)
		CHECK_OK(db->CompactRange({}, family, &begin, &end));
	else if (kind == 1)
		CHECK_OK(DeleteFilesInRange(db.get(), family, &begin, &end));
	else if (kind == 2)
		ingest(family, dice);
	else
		CHECK_OK(db->Flush({}, handles[dice.below(NR_FAMILIES)]));
}

/* One of the plug-in's iterators and one of RocksDB's, with bounds that change under both. */
class Twins
{
      public:
	Twins(Life &its_life, Dice &its_dice) : life(its_life), dice(its_dice)
	{
		const bool has_snapshot = life.instance == Instance::PRIMARY && dice.one_in(4);

		/* RocksDB 7.8's secondary uses a dangling reference when it reads a blob file. */
		if (life.instance == Instance::SECONDARY && family == UNIVERSAL)
			family = LEVELED;
		choose_bounds();
		options.iterate_lower_bound = dice.one_in(3) ? nullptr : &lower;
		options.iterate_upper_bound = dice.one_in(6) ? nullptr : &upper;
		options.pin_data = dice.one_in(10);
		options.ignore_range_deletions = dice.one_in(20);
		/* With neither, RocksDB leaves open what lies outside of the target's prefix. */
		options.prefix_same_as_start = dice.one_in(2);
		options.total_order_seek = !options.prefix_same_as_start;
		options.snapshot = has_snapshot ? life.db->GetSnapshot() : nullptr;
		if (dice.one_in(2))
			leave_spare();
		at_one_moment([&] { make(); });
	}

	~Twins()
	{
		if (options.snapshot)
			life.db->ReleaseSnapshot(options.snapshot);
	}

	void call()
	{
		const bool steps = ours->Valid() && !dice.one_in(5);

		if (!steps)
			seek();
		else if (dice.one_in(6) != backward)
			both("Prev", [](Iterator &rows) { rows.Prev(); });
		else
			both("Next", [](Iterator &rows) { rows.Next(); });
	}

      private:
	void leave_spare()
	{
		delete life.db->NewIterator(options, life.handles[family]);
		usleep(dice.below(300));
		choose_bounds();
	}

	void make()
	{
		std::vector<Iterator *> all;

		theirs.reset(life.root->NewIterator(options, life.handles[family]));
		if (!dice.one_in(8)) {
			ours.reset(life.db->NewIterator(options, life.handles[family]));
			return;
		}
		CHECK_OK(life.db->NewIterators(options, life.handles, &all));
		ours.reset(std::exchange(all[family], nullptr));
		for (Iterator *other : all)
			delete other;
	}

	template <class Make> void at_one_moment(Make make_both)
	{
		const std::lock_guard still(life.standstill);
		uint64_t before;

		do {
			before = super_version();
			make_both();
		} while (super_version() != before);
	}

	/* Not the iterators' own: a refresh can take a later one than it says. */
	uint64_t super_version() const
	{
		uint64_t number = 0;

		CHECK(life.db->GetIntProperty(life.handles[family],
					      DB::Properties::kCurrentSuperVersionNumber, &number));
		return number;
	}

	void choose_bounds()
	{
		group = dice.below(NR_GROUPS);
		width = dice.one_in(4) ? dice.below(30) : 0;
		lower_key = dice.one_in(2) ? group_key(group) : key_in(group, dice);
		upper_key = dice.one_in(2) ? group_key(group + width).substr(0, 2) + "0" :
					     key_in(group + width, dice);
		if ((upper_key < lower_key) != (family == REVERSED))
			std::swap(lower_key, upper_key);
		lower = lower_key;
		upper = upper_key;
	}

	void seek()
	{
		if (dice.one_in(30))
			at_one_moment([&] { CHECK(ours->Refresh() == theirs->Refresh()); });
		if (!dice.one_in(5))
			choose_bounds();

		const std::string target = dice.one_in(3) ?
						   group_key(group) :
						   key_in(group + dice.below(width + 2), dice);
		/*
		 * In RocksDB a seek to either end takes no prefix, and its Bloom filters take one.
		 */
		const bool by_target = !dice.one_in(3) ||
				       (family == PREFIXED && options.prefix_same_as_start);

		backward = dice.one_in(3);
		/*
		 * With prefixes, RocksDB itself writes over such a target before it is done with
		 * it.
		 */
		if (options.total_order_seek && ours->Valid() && dice.one_in(4))
			both("Seek its key", [](Iterator &rows) { rows.Seek(rows.key()); });
		else if (by_target)
			both((backward ? "SeekForPrev " : "Seek ") + Slice(target).ToString(true),
			     [&](Iterator &rows) {
				     backward ? rows.SeekForPrev(target) : rows.Seek(target);
			     });
		else
			both(backward ? "SeekToLast" : "SeekToFirst", [&](Iterator &rows) {
				backward ? rows.SeekToLast() : rows.SeekToFirst();
			});
	}

	static std::string hex(const Slice *bound)
	{
		return bound ? bound->ToString(true) : "none";
	}

	static std::string row_of(const Iterator &rows)
	{
		if (!rows.Valid())
			return rows.status().ToString();
		return rows.key().ToString(true) + " " + rows.value().ToString();
	}

	template <class Call> void both(const std::string &name, Call make_call)
	{
		make_call(*ours);
		make_call(*theirs);
		story += "# from " + hex(options.iterate_lower_bound) + " to " +
			 hex(options.iterate_upper_bound) + ", " + name + ": " + row_of(*theirs) +
			 "\n";
		if (row_of(*ours) != row_of(*theirs))
			printf("%s# but in family %u, %s prefixes, ours gave %s\n", story.c_str(),
			       family, options.prefix_same_as_start ? "with" : "without",
			       row_of(*ours).c_str());
		CHECK(row_of(*ours) == row_of(*theirs));
		CHECK_OK(theirs->status());
		life.totals.rows += ours->Valid();
	}

	Life &life;
	Dice &dice;
	unsigned int family = dice.below(NR_FAMILIES);
	unsigned int group, width;
	bool backward = false;
	std::string lower_key, upper_key, story;
	Slice lower, upper;
	ReadOptions options;
	Rows ours, theirs;
};

void Life::compare_scans(Dice &dice)
{
	Twins twins(*this, dice);
	const bool lingers = dice.one_in(50);

	for (unsigned int calls = dice.below(30); calls; calls--) {
		twins.call();
		if (lingers)
			usleep(1000);
	}
}

static void live(Instance instance, Totals &totals, Dice &dice)
{
	Life life(instance, totals, dice);
	const bool writes = instance == Instance::PRIMARY || instance == Instance::WITHOUT_PLUG_IN;
	std::vector<std::thread> threads;
	std::atomic<bool> is_writing = writes;

	for (int i = 0; i < 2 && instance != Instance::WITHOUT_PLUG_IN; i++)
		threads.emplace_back([&, own = Dice{ std::mt19937_64(dice.engine()) }]() mutable {
			for (int scans = 0; scans < 300 || is_writing; scans++) {
				life.compare_scans(own);
				usleep(100);
			}
		});
	for (int i = 0; i < 300 && writes; i++) {
		life.write(dice);
		if (dice.one_in(10))
			life.disturb(dice);
	}
	is_writing = false;
	for (std::thread &thread : threads)
		thread.join();
}

static void damage(const fs::path &file, Dice &dice)
{
	const size_t size = fs::file_size(file);
	std::fstream bytes(file);

	if (size && dice.one_in(3))
		fs::resize_file(file, dice.below(size));
	else if (size)
		bytes.seekp(dice.below(size)).put(dice.below(256));
}

enum class Harm { NONE, LOSS, COPY_OR_RESTORE, SOME_DAMAGE, MUCH_DAMAGE };

static void harm_filters(Harm harm, Dice &dice)
{
	const fs::path folder = "db/.grafite", older = "older-filters";

	if (harm == Harm::NONE || !fs::exists(folder))
		return;
	if (harm == Harm::LOSS) {
		fs::remove_all(folder);
	} else if (harm == Harm::COPY_OR_RESTORE && fs::exists(older)) {
		fs::remove_all(folder);
		fs::rename(older, folder);
	} else if (harm == Harm::COPY_OR_RESTORE) {
		fs::copy(folder, older, fs::copy_options::recursive);
	} else {
		/* The rest of a name is random, and the seed is to choose the files. */
		std::multimap<fs::path, fs::path> by_extension;

		for (const auto &entry : fs::directory_iterator(folder))
			by_extension.emplace(entry.path().extension(), entry);
		for (const auto &[extension, file] : by_extension)
			if (dice.one_in(harm == Harm::MUCH_DAMAGE ? 2 : 10))
				damage(file, dice);
	}
}

static unsigned int setting(const char *name, unsigned int usual)
{
	return getenv(name) ? std::stoul(getenv(name)) : usual;
}

TEST(random_calls_give_what_rocksdb_gives)
{
	static constexpr Instance COURSE[] = { Instance::PRIMARY,   Instance::PRIMARY,
					       Instance::READ_ONLY, Instance::WITHOUT_PLUG_IN,
					       Instance::PRIMARY,   Instance::PRIMARY,
					       Instance::SECONDARY };
	/* The first lives meet each of these in turn, and later ones any. */
	static constexpr Harm HARMS[] = {
		Harm::COPY_OR_RESTORE, Harm::NONE,	  Harm::NONE, Harm::COPY_OR_RESTORE,
		Harm::MUCH_DAMAGE,     Harm::SOME_DAMAGE, Harm::LOSS, Harm::NONE
	};
	Totals &totals = *new (mmap(nullptr, sizeof(Totals), PROT_READ | PROT_WRITE,
				    MAP_SHARED | MAP_ANONYMOUS, -1, 0)) Totals();
	Dice dice{ std::mt19937_64(setting("SEED", 1)) };

	for (unsigned int i = 0; i < setting("LIVES", 8); i++) {
		Dice own{ std::mt19937_64(dice.engine()) };
		const bool is_killed = i % 4 == 1;
		const pid_t child = fork();
		int status;

		if (!child) {
			live(COURSE[i % std::size(COURSE)], totals, own);
			exit(EXIT_SUCCESS);
		}
		if (is_killed) {
			usleep(dice.below(500000));
			kill(child, SIGKILL);
		}
		CHECK_EQ(waitpid(child, &status, 0), child);
		if (!is_killed || status != SIGKILL)
			CHECK_EQ(status, 0);
		harm_filters(HARMS[i < std::size(HARMS) ? i : dice.below(std::size(HARMS))], dice);
	}
	printf("# %ju rows compared, %ju tables skipped\n", uintmax_t(totals.rows),
	       uintmax_t(totals.skipped));
	CHECK(totals.rows > 1000);
	CHECK(totals.skipped > 1000);
}

// SPDX-License-Identifier: MIT
/*
 * Every point entry is a key of the filter, deletes and merge operands too: to skip one would
 * change an older row. Range deletions need no place in it. RocksDB applies those of a table
 * whatever table_filter says: see TableCache::NewIterator().
 */
#include "builder.hh"

#include <algorithm>
#include <filesystem>
#include <random>
#include <rocksdb/merge_operator.h>
#include <rocksdb/sst_file_reader.h>
#include <rocksdb/table.h>
#include <rocksdb/version.h>

#include "tables.hh"

namespace grafite
{
/* Fewer scans than these say too little to choose cuts by. */
static constexpr size_t MIN_SCANS = 32;

class Builder
{
      public:
	explicit Builder(Family &family)
	    : saw_scans(family.scans && grafite_scans_count(family.scans.get()) >= MIN_SCANS)
	{
		/* Filters that share a seed hash a range once. */
		static const uint64_t seed = std::random_device()();
		grafite_options options = {};
		grafite_builder *made = nullptr;

		options.size = sizeof(options);
		options.key_type = GRAFITE_KEY_BYTES;
		options.flags = GRAFITE_BUILD_AUTO_CUTS | GRAFITE_BUILD_SCANS_ONLY |
				GRAFITE_BUILD_SEED;
		options.seed = seed;
		options.scans = saw_scans ? family.scans.get() : nullptr;
		error = grafite_builder_new(&options, &made);
		builder.reset(made);
	}

	void add(const Slice &key)
	{
		const grafite_bytes bytes = grafite_bytes_of(key.data(), key.size());

		if (!error)
			error = grafite_builder_add_bytes(builder.get(), &bytes, 1);
	}

	Status finish(const TableProperties &table, uint64_t file_size, Filter &filter)
	{
		const auto identity = Identity::of(table);
		grafite_filter *built;

		if (!identity)
			return Status::NotSupported("the table has no identity");

		Note note = { {}, *identity, saw_scans, {} };

		memcpy(note.magic, Note::MAGIC, sizeof(note.magic));
		if (!error)
			error = grafite_builder_note(builder.get(), &note, sizeof(note));
		if (!error)
			error = grafite_builder_finish(builder.get(), file_size, nullptr, &built);
		if (error)
			return Status::NotSupported(grafite_strerror(error));
		filter.reset(built);
		return Status::OK();
	}

      private:
	const bool saw_scans;
	Owned<grafite_builder, grafite_builder_free> builder;
	int error;
};

static uint64_t nr_point_entries(const TableProperties &table)
{
	return table.num_entries - table.num_range_deletions;
}

/*
 * A collector is not told which table it sees. The listener is, right afterwards and on the same
 * thread. So the keys wait here, and a ticket in the table's readable properties, which RocksDB
 * does not store, proves that they are that table's.
 */
struct Collected {
	const std::shared_ptr<Family> family;
	const std::string ticket;
	Builder builder;
	uint64_t nr_entries = 0;
};

static thread_local std::unique_ptr<Collected> last_collected;
static constexpr char TICKET[] = "grafite.ticket";

/* It has no name, which keeps it out of the tables' properties and of the OPTIONS file. */
class Collector : public TablePropertiesCollector
{
      public:
	explicit Collector(const std::shared_ptr<Family> &family)
	    : ticket(std::to_string(++nr_tickets)),
	      collected(new Collected{ family, ticket, Builder(*family) })
	{
	}

	const char *Name() const override
	{
		return "";
	}

	Status AddUserKey(const Slice &key, const Slice &, EntryType type, SequenceNumber,
			  uint64_t) override
	{
		if (collected && type != kEntryRangeDeletion) {
			collected->builder.add(key);
			collected->nr_entries++;
		}
		return Status::OK();
	}

	/* RocksDB may call this more than once. */
	Status Finish(UserCollectedProperties *) override
	{
		if (collected)
			last_collected = std::move(collected);
		return Status::OK();
	}

	UserCollectedProperties GetReadableProperties() const override
	{
		return { { TICKET, ticket } };
	}

      private:
	static inline std::atomic<uint64_t> nr_tickets;

	const std::string ticket;
	std::unique_ptr<Collected> collected;
};

struct CollectorFactory : TablePropertiesCollectorFactory {
	explicit CollectorFactory(std::shared_ptr<Family> its_family)
	    : family(std::move(its_family))
	{
	}

	const char *Name() const override
	{
		return "";
	}

	TablePropertiesCollector *CreateTablePropertiesCollector(Context) override
	{
		return new Collector(family);
	}

	const std::shared_ptr<Family> family;
};

void remove_collector(ColumnFamilyOptions &options)
{
	auto &factories = options.table_properties_collector_factories;
	const auto is_ours = [](const auto &factory) {
		return dynamic_cast<CollectorFactory *>(factory.get());
	};

	factories.erase(std::remove_if(factories.begin(), factories.end(), is_ours),
			factories.end());
}

void add_collector(ColumnFamilyOptions &options, std::shared_ptr<Family> family)
{
	remove_collector(options);
	if (family->understood)
		options.table_properties_collector_factories.push_back(
			std::make_shared<CollectorFactory>(std::move(family)));
}

Filter collected_filter(const TableFileCreationInfo &table)
{
	const auto collected = std::move(last_collected);
	const TableProperties &properties = table.table_properties;
	const auto ticket = properties.readable_properties.find(TICKET);
	Filter filter;

	if (collected && table.status.ok() && ticket != properties.readable_properties.end() &&
	    ticket->second == collected->ticket &&
	    collected->nr_entries == nr_point_entries(properties) &&
	    collected->builder.finish(properties, table.file_size, filter).ok())
		collected->family->counters.count(FILTERS_OF_NEW_TABLES);
	return filter;
}

/* Lets an iterator show the keys of merge operands, without running the program's operator. */
struct AnyMerge : MergeOperator {
	const char *Name() const override
	{
		return "grafite";
	}

	bool FullMergeV2(const MergeOperationInput &, MergeOperationOutput *) const override
	{
		return true;
	}
};

/* The reader shares no cache and no statistics with the database. */
static Options reader_options(bool direct_reads)
{
	BlockBasedTableOptions table;
	Options options;

	table.no_block_cache = true;
	options.table_factory.reset(NewBlockBasedTableFactory(table));
	options.merge_operator = std::make_shared<AnyMerge>();
	options.use_direct_reads = direct_reads;
	return options;
}

Status read_filter(const std::string &path, Family &family, bool direct_reads,
		   const std::function<bool()> &go_on, Filter &filter)
{
	constexpr unsigned int KEYS_PER_STEP = 4096;
	SstFileReader reader(reader_options(direct_reads));
	std::error_code error;
	const uint64_t file_size = std::filesystem::file_size(path, error);

	if (error)
		return Status::IOError(error.message());
	if (const Status status = reader.Open(path); !status.ok())
		return status;

	const auto table = reader.GetTableProperties();

	if (table->comparator_name != BytewiseComparator()->Name())
		return Status::NotSupported("its keys are not in bytewise order");
#if ROCKSDB_MAJOR >= 10
	/* These keys end in a sequence number and a type. */
	constexpr size_t TRAILER = 8;
	const auto entries = reader.NewTableIterator();
#else
	constexpr size_t TRAILER = 0;
	ReadOptions options;

	/* The count of deletions includes those of ranges. */
	if (table->num_deletions != table->num_range_deletions)
		return Status::NotSupported("this RocksDB cannot show a table's deletes");
	options.ignore_range_deletions = true;
	options.readahead_size = 1 << 20;

	const std::unique_ptr<Iterator> entries(reader.NewIterator(options));
#endif
	Builder builder(family);
	uint64_t nr_keys = 0;

	for (entries->SeekToFirst(); entries->Valid(); entries->Next()) {
		builder.add({ entries->key().data(), entries->key().size() - TRAILER });
		if (++nr_keys % KEYS_PER_STEP == 0 && !go_on())
			return Status::Aborted();
	}
	if (!entries->status().ok())
		return entries->status();
	return builder.finish(*table, file_size, filter);
}
} // namespace grafite

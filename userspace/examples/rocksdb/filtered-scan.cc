// SPDX-License-Identifier: MIT
#include "filtered-scan.hh"

#include <grafite.h>
#include <rocksdb/comparator.h>

using namespace rocksdb;

/* A file's range deletions: the padded first and last key of each. */
static constexpr char DELETIONS_PROPERTY[] = "grafite.range-deletions";
static constexpr size_t KEY_BYTES = 16;
/* Each scan walks the list. A file with more gets no image. */
static constexpr size_t MAX_DELETIONS = 256;

using Filter = std::unique_ptr<grafite_filter, decltype(&grafite_filter_free)>;

static grafite_key encode(const Slice &key)
{
	return grafite_encode_string(key.data(), key.size());
}

static bool below(const grafite_key &a, const grafite_key &b)
{
	return a.group != b.group ? a.group < b.group : a.key < b.key;
}

static std::string padded(const Slice &key)
{
	std::string bytes = key.ToString();

	bytes.resize(KEY_BYTES);
	return bytes;
}

namespace
{
struct Collector : TablePropertiesCollector {
	explicit Collector(uint32_t bits_per_key) : bits(bits_per_key)
	{
	}

	const char *Name() const override
	{
		return "grafite";
	}

	/* Deletes and merge operands are keys too: skipping one would change a row. */
	Status AddUserKey(const Slice &key, const Slice &value, EntryType type, SequenceNumber,
			  uint64_t) override
	{
		if (type == kEntryRangeDeletion)
			deletions += padded(key) + padded(value);
		else
			keys.push_back(encode(key));
		return Status::OK();
	}

	/* A file without an image is always read, so a failure here costs only time. */
	Status Finish(UserCollectedProperties *properties) override
	{
		grafite_options options = {};
		grafite_filter *built;
		size_t size;

		if (deletions.size() > MAX_DELETIONS * 2 * KEY_BYTES)
			return Status::OK();
		options.size = sizeof(options);
		options.bits = bits;
		options.key_type = GRAFITE_KEY_STRING;
		if (int error = grafite_build_grouped(keys.data(), keys.size(), &options, &built))
			return Status::Aborted("no filter", grafite_strerror(error));

		const Filter filter(built, grafite_filter_free);
		const void *image = grafite_filter_image(built, &size);

		(*properties)[IMAGE_PROPERTY].assign(static_cast<const char *>(image), size);
		(*properties)[DELETIONS_PROPERTY] = deletions;
		return Status::OK();
	}

	UserCollectedProperties GetReadableProperties() const override
	{
		return {};
	}

	const uint32_t bits;
	std::vector<grafite_key> keys;
	std::string deletions;
};

struct CollectorFactory : TablePropertiesCollectorFactory {
	explicit CollectorFactory(uint32_t bits_per_key) : bits(bits_per_key)
	{
	}

	const char *Name() const override
	{
		return "grafite";
	}

	TablePropertiesCollector *CreateTablePropertiesCollector(Context) override
	{
		return new Collector(bits);
	}

	const uint32_t bits;
};
} // namespace

std::shared_ptr<TablePropertiesCollectorFactory> new_filter_collector(uint32_t bits)
{
	return std::make_shared<CollectorFactory>(bits);
}

/* Opening validates a whole image, so it is done once, in place in RocksDB's own copy. */
struct FilteredScanner::File {
	explicit File(std::shared_ptr<const TableProperties> table) : properties(std::move(table))
	{
		const UserCollectedProperties &all = properties->user_collected_properties;
		const auto image = all.find(IMAGE_PROPERTY), list = all.find(DELETIONS_PROPERTY);
		grafite_filter *opened;

		if (image == all.end() || list == all.end() ||
		    grafite_filter_open(image->second.data(), image->second.size(), &opened,
					nullptr))
			return;
		filter.reset(opened);
		for (Slice rest = list->second; rest.size() >= 2 * KEY_BYTES;
		     rest.remove_prefix(2 * KEY_BYTES))
			deletions.push_back({ encode({ rest.data(), KEY_BYTES }),
					      encode({ rest.data() + KEY_BYTES, KEY_BYTES }) });
	}

	bool may_affect(const grafite_range &range) const
	{
		for (const grafite_range &deleted : deletions)
			if (!below(deleted.hi, range.lo) && !below(range.hi, deleted.lo))
				return true;
		return !filter || grafite_probe(filter.get(), &range) != 0;
	}

	const std::shared_ptr<const TableProperties> properties;
	Filter filter{ nullptr, grafite_filter_free };
	std::vector<grafite_range> deletions;
};

FilteredScanner::FilteredScanner(DB &database)
    : db(database), bytewise(db.DefaultColumnFamily()->GetComparator() == BytewiseComparator())
{
}

std::shared_ptr<const FilteredScanner::Files> FilteredScanner::current_files()
{
	const std::lock_guard<std::mutex> guard(lock);
	TablePropertiesCollection tables;

	if (!outdated.exchange(false) || !db.GetPropertiesOfAllTables(&tables).ok())
		return files;

	const auto fresh = std::make_shared<Files>();

	for (const auto &[path, table] : tables) {
		const FileId id(table->orig_file_number, table->db_session_id);
		const auto known = files->find(id);

		if (known != files->end())
			fresh->insert(*known);
		else
			fresh->emplace(id, std::make_shared<File>(table));
	}
	return files = fresh;
}

Status FilteredScanner::scan(ReadOptions options, const Slice &begin, const Slice &end,
			     const RowVisitor &visit)
{
	if (!bytewise)
		return Status::NotSupported("filters need the bytewise comparator");
	if (begin.compare(end) > 0)
		return Status::InvalidArgument("the scan begins after its end");

	/* The end stays in: a key below it may share its first 16 bytes. */
	const grafite_range range = { encode(begin), encode(end) };
	const std::shared_ptr<const Files> known = current_files();

	options.iterate_lower_bound = &begin;
	options.iterate_upper_bound = &end;
	options.total_order_seek = true;
	options.table_filter = [&](const TableProperties &table) {
		const auto file = known->find({ table.orig_file_number, table.db_session_id });

		if (file != known->end())
			return file->second->may_affect(range);
		outdated = true;
		return true;
	};

	const std::unique_ptr<Iterator> rows(db.NewIterator(options));

	for (rows->Seek(begin); rows->Valid(); rows->Next())
		visit(rows->key(), rows->value());
	return rows->status();
}

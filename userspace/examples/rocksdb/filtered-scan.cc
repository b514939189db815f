// SPDX-License-Identifier: MIT
#include "filtered-scan.hh"

#include <endian.h>
#include <rocksdb/comparator.h>

using namespace rocksdb;

/* A file's range deletions: the first key and the end of each, behind their lengths. */
static const std::string DELETIONS_PROPERTY = "grafite.deletions";
/* Each scan walks the list. A file with more gets no filter. */
static constexpr size_t MAX_DELETIONS = 256;

static void put_key(std::string &list, const Slice &key)
{
	const uint32_t length = htole32(key.size());

	list.append(reinterpret_cast<const char *>(&length), sizeof(length));
	list.append(key.data(), key.size());
}

static Slice take_key(Slice &list)
{
	uint32_t length;

	memcpy(&length, list.data(), sizeof(length));

	const Slice key(list.data() + sizeof(length), le32toh(length));

	list.remove_prefix(sizeof(length) + key.size());
	return key;
}

namespace
{
/* A file without a filter is always read, so a failure here costs only time. */
struct Collector : TablePropertiesCollector {
	Collector(const FilterRecipe &recipe, std::shared_ptr<FileFilters> home)
	    : filters(std::move(home)), fit(recipe.fit)
	{
		grafite_options options = {};
		grafite_builder *made = nullptr;

		options.size = sizeof(options);
		grafite_set_bits(&options, recipe.bits);
		options.flags = fit ? GRAFITE_BUILD_FIT : 0;
		options.key_type = fit ? GRAFITE_KEY_STRING : GRAFITE_KEY_BYTES;
		options.cuts = recipe.cuts.data();
		options.nr_cuts = recipe.cuts.size();
		error = grafite_builder_new(&options, &made);
		builder.reset(made);
	}

	const char *Name() const override
	{
		return "grafite";
	}

	/* Deletes and merge operands are keys too: skipping one would change a row. */
	Status AddUserKey(const Slice &key, const Slice &value, EntryType type, SequenceNumber,
			  uint64_t) override
	{
		if (type == kEntryRangeDeletion) {
			put_key(deletions, key);
			put_key(deletions, value);
			nr_deletions++;
		} else if (!error) {
			error = add(key);
		}
		return Status::OK();
	}

	int add(const Slice &key)
	{
		const grafite_bytes bytes = grafite_bytes_of(key.data(), key.size());

		if (!fit)
			return grafite_builder_add_bytes(builder.get(), &bytes, 1);

		const grafite_key head = grafite_encode_string(key.data(), key.size());

		return grafite_builder_add(builder.get(), &head, 1);
	}

	/* RocksDB calls this for the file, and again whenever it wants a copy of the properties. */
	Status Finish(UserCollectedProperties *properties) override
	{
		if (!error && made_properties.empty() && nr_deletions <= MAX_DELETIONS)
			error = make_properties();
		if (error)
			return Status::Aborted("no filter", grafite_strerror(error));
		properties->insert(made_properties.begin(), made_properties.end());
		return Status::OK();
	}

	int make_properties()
	{
		grafite_filter *built = nullptr;
		size_t size;

		if (const int failure = grafite_builder_finish(builder.get(), 0, nullptr, &built))
			return failure;

		const Filter filter(built, grafite_filter_free);
		const void *image = grafite_filter_image(built, &size);

		made_properties[DELETIONS_PROPERTY] = deletions;
		filters->keep({ static_cast<const char *>(image), size }, made_properties);
		return 0;
	}

	UserCollectedProperties GetReadableProperties() const override
	{
		return {};
	}

	const std::shared_ptr<FileFilters> filters;
	const bool fit;
	std::unique_ptr<grafite_builder, decltype(&grafite_builder_free)> builder{
		nullptr, grafite_builder_free
	};
	int error;
	std::string deletions;
	size_t nr_deletions = 0;
	UserCollectedProperties made_properties;
};

struct CollectorFactory : TablePropertiesCollectorFactory {
	CollectorFactory(FilterRecipe given, std::shared_ptr<FileFilters> home)
	    : recipe(std::move(given)), filters(std::move(home))
	{
	}

	const char *Name() const override
	{
		return "grafite";
	}

	TablePropertiesCollector *CreateTablePropertiesCollector(Context) override
	{
		return new Collector(recipe, filters);
	}

	const FilterRecipe recipe;
	const std::shared_ptr<FileFilters> filters;
};
} // namespace

std::shared_ptr<TablePropertiesCollectorFactory> new_filter_collector(
	FilterRecipe recipe, std::shared_ptr<FileFilters> filters)
{
	return std::make_shared<CollectorFactory>(std::move(recipe), std::move(filters));
}

static bool may_delete(const TableProperties &file, const Slice &begin, const Slice &end)
{
	if (!file.num_range_deletions)
		return false;

	const auto list = file.user_collected_properties.find(DELETIONS_PROPERTY);

	if (list == file.user_collected_properties.end())
		return true;
	for (Slice rest = list->second; !rest.empty();) {
		const Slice from = take_key(rest), to = take_key(rest);

		if (from.compare(end) < 0 && begin.compare(to) < 0)
			return true;
	}
	return false;
}

Status filtered_scan(DB &db, FileFilters &filters, ReadOptions options, const Slice &begin,
		     const Slice &end, const RowVisitor &visit)
{
	if (db.DefaultColumnFamily()->GetComparator() != BytewiseComparator())
		return Status::NotSupported("filters need the bytewise comparator");
	if (begin.compare(end) > 0)
		return Status::InvalidArgument("the scan begins after its end");

	const grafite_byte_range range = grafite_byte_range_of(
		grafite_bytes_of(begin.data(), begin.size()),
		grafite_bytes_of(end.data(), end.size()), GRAFITE_UPPER_EXCLUDED);
	const FileFilters::Verdict may_have_key = filters.ask(db, range);

	options.iterate_lower_bound = &begin;
	options.iterate_upper_bound = &end;
	options.total_order_seek = true;
	options.table_filter = [&](const TableProperties &file) {
		return may_have_key(file) || may_delete(file, begin, end);
	};

	const std::unique_ptr<Iterator> rows(db.NewIterator(options));

	for (rows->Seek(begin); rows->Valid(); rows->Next())
		visit(rows->key(), rows->value());
	return rows->status();
}

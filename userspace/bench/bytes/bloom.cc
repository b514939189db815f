// SPDX-License-Identifier: MIT
#include "bloom.h"

#include <algorithm>
#include <rocksdb/filter_policy.h>
#include <rocksdb/slice.h>
#include <rocksdb/table.h>
#include <rocksdb/version.h>

/*
 * A filter policy hands out these two, but RocksDB 7 installs no header that defines them.
 * Timing Get() instead would measure much besides the filter. So here are their first
 * virtual functions, in order.
 */
static_assert(ROCKSDB_MAJOR == 7, "compare with table/block_based/filter_policy_internal.h");

class rocksdb::FilterBitsBuilder
{
      public:
	virtual ~FilterBitsBuilder() = default;
	virtual void AddKey(const Slice &key) = 0;
	virtual size_t EstimateEntriesAdded() = 0;
	virtual Slice Finish(std::unique_ptr<const char[]> *bytes) = 0;
};

class rocksdb::FilterBitsReader
{
      public:
	virtual ~FilterBitsReader() = default;
	virtual bool MayMatch(const Slice &key) = 0;
	virtual void MayMatch(int count, Slice **keys, bool *maybe) = 0;
};

using namespace rocksdb;

constexpr size_t MULTIGET_KEYS = 32;

struct bloom {
	std::unique_ptr<const char[]> bytes;
	std::unique_ptr<FilterBitsReader> reader;
};

static Slice slice_of(grafite_bytes key)
{
	return { static_cast<const char *>(grafite_bytes_data(key)), key.length };
}

struct bloom *bloom_build(const grafite_bytes *keys, size_t count, double bits)
{
	const std::unique_ptr<const FilterPolicy> policy(NewBloomFilterPolicy(bits));
	const BlockBasedTableOptions table;
	const std::unique_ptr<FilterBitsBuilder> builder(
		policy->GetBuilderWithContext(FilterBuildingContext(table)));
	auto *filter = new bloom;

	for (size_t i = 0; i < count; i++)
		builder->AddKey(slice_of(keys[i]));
	filter->reader.reset(policy->GetFilterBitsReader(builder->Finish(&filter->bytes)));
	return filter;
}

void bloom_free(struct bloom *filter)
{
	delete filter;
}

void bloom_probe(const struct bloom *filter, const grafite_byte_range *ranges, size_t count,
		 bool *maybe)
{
	for (size_t i = 0; i < count; i++)
		maybe[i] = filter->reader->MayMatch(slice_of(ranges[i].lo));
}

void bloom_probe_batch(const struct bloom *filter, const grafite_byte_range *ranges, size_t count,
		       bool *maybe)
{
	Slice keys[MULTIGET_KEYS], *pointers[MULTIGET_KEYS];

	for (size_t done = 0; done < count; done += MULTIGET_KEYS) {
		const size_t some = std::min(count - done, MULTIGET_KEYS);

		for (size_t i = 0; i < some; i++) {
			keys[i] = slice_of(ranges[done + i].lo);
			pointers[i] = &keys[i];
		}
		filter->reader->MayMatch(static_cast<int>(some), pointers, maybe + done);
	}
}

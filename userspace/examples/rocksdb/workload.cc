// SPDX-License-Identifier: MIT
#include "workload.hh"

#include <random>
#include <rocksdb/filter_policy.h>
#include <rocksdb/table.h>
#include <thread>

using namespace rocksdb;

/* Only the even numbers below twice this are series. */
constexpr uint64_t NR_SERIES = 1000;
/* Times start high enough for a scan to begin before any of them. */
constexpr uint64_t FIRST_TIME = 1 << 20, NR_TIMES = 1ULL << 32;
constexpr size_t VALUE_BYTES = 32;
/* What an image of 16 bits takes, with its index. */
constexpr double BLOOM_BITS = 16.4;
constexpr uint64_t PREFIX_TIMES = 256;
/* A wider scan is faster with one seek and no Bloom filter than with a seek to each prefix. */
constexpr uint64_t MAX_PREFIXED_WIDTH = 1024;

std::string Schema::key(Point point) const
{
	const std::string numbers = key_of(point.series, point.time);

	if (keys == SERIES)
		return numbers;
	return "user" + std::to_string(point.series / 20) + "/thread" +
	       std::to_string(point.series % 20 * 7) + "/" + numbers.substr(sizeof(uint64_t));
}

namespace
{
struct AllBut : SliceTransform {
	explicit AllBut(size_t last) : bytes(last)
	{
	}

	const char *Name() const override
	{
		return bytes == 1 ? "all-but-last-byte" : "all-but-time";
	}

	bool InDomain(const Slice &key) const override
	{
		return key.size() >= bytes;
	}

	Slice Transform(const Slice &key) const override
	{
		return { key.data(), key.size() - bytes };
	}

	const size_t bytes;
};
} // namespace

static BlockBasedTableOptions table_options(size_t nr_keys)
{
	BlockBasedTableOptions table;

	table.block_cache = NewLRUCache(2 * nr_keys, 0);
	return table;
}

Options options_for(size_t nr_keys)
{
	Options options;

	options.table_factory.reset(NewBlockBasedTableFactory(table_options(nr_keys)));
	options.merge_operator = std::make_shared<Append>();
	options.compression = kNoCompression;
	options.write_buffer_size = 1 << 30;
	options.arena_block_size = 1 << 16;
	options.allow_fallocate = false;
	options.target_file_size_base = 2 * nr_keys;
	options.max_bytes_for_level_base = 8 * nr_keys;
	options.max_bytes_for_level_multiplier = 4;
	return options;
}

void add_prefix_bloom(Options &options, Schema schema, size_t nr_keys)
{
	BlockBasedTableOptions table = table_options(nr_keys);

	table.filter_policy.reset(NewBloomFilterPolicy(BLOOM_BITS));
	table.whole_key_filtering = false;
	options.table_factory.reset(NewBlockBasedTableFactory(table));
	options.prefix_extractor = std::make_shared<AllBut>(
		schema.prefix == Schema::ALL_BUT_TIME ? sizeof(uint64_t) : 1);
}

static Point random_point(std::mt19937_64 &random)
{
	return { random() % NR_SERIES * 2, FIRST_TIME + random() % NR_TIMES };
}

std::vector<Point> points_for(size_t nr_keys)
{
	std::vector<Point> points(nr_keys);
	std::mt19937_64 random(1);

	for (Point &point : points)
		point = random_point(random);
	return points;
}

std::vector<Point> starts_for(const Scans &scans, const std::vector<Point> &points, size_t count)
{
	std::mt19937_64 random(scans.width + scans.place + 2);
	std::vector<Point> starts(count);

	for (Point &from : starts) {
		from = points[random() % points.size()];
		if (scans.place == Scans::ANYWHERE)
			from = random_point(random);
		else if (scans.place == Scans::AFTER_KEY)
			from.time++;
		else if (scans.place == Scans::AROUND_KEY)
			from.time -= random() % scans.width;
		else
			from = { from.series + 1, 0 };
	}
	return starts;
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

void fill(DB &db, Schema schema, const std::vector<Point> &points)
{
	constexpr size_t NR_FLUSHES = 50, NR_RANGE_DELETIONS = 100;
	const size_t nr_keys = points.size();
	std::mt19937_64 random(2);
	WriteOptions write;

	write.disableWAL = true;
	for (size_t i = 1; i <= nr_keys; i++) {
		const Point old = points[random() % i];
		const std::string old_key = schema.key(old);
		const uint64_t dice = random() % 100;
		std::string value = std::to_string(i);

		value.resize(VALUE_BYTES, '.');
		must(db.Put(write, schema.key(points[i - 1]), value));
		if (dice < 10)
			must(db.Put(write, old_key, value));
		else if (dice < 15)
			must(db.Delete(write, old_key));
		else if (dice < 20)
			must(db.Merge(write, old_key, "+"));
		if (i % (nr_keys / NR_RANGE_DELETIONS) == 0)
			must(db.DeleteRange(write, db.DefaultColumnFamily(), old_key,
					    schema.key({ old.series, old.time + NR_TIMES / 16 })));
		if (i % (nr_keys / NR_FLUSHES) == 0 || i == nr_keys)
			flush_and_settle(db);
	}
}

Scanner::Scanner(DB &database, Schema its_schema, Method its_method, FileFilters *its_filters)
    : db(database), schema(its_schema), method(its_method), filters(its_filters)
{
}

/* With a Bloom filter, each prefix takes a seek. */
void Scanner::scan_natively(Point from, uint64_t width, const RowVisitor &visit)
{
	const bool short_prefixes = schema.prefix == Schema::ALL_BUT_LAST_BYTE;
	const bool prefixed = method != PLAIN && (!short_prefixes || width <= MAX_PREFIXED_WIDTH);
	const uint64_t last = from.time + width - 1;
	ReadOptions options;

	options.iterate_upper_bound = &bound;
	options.prefix_same_as_start = prefixed;
	options.total_order_seek = !prefixed;
	if (!rows)
		rows.reset(db.NewIterator(options));
	do {
		for (rows->Seek(schema.key(from)); rows->Valid(); rows->Next())
			visit(rows->key(), rows->value());
		must(rows->status());
		from.time += PREFIX_TIMES - from.time % PREFIX_TIMES;
	} while (prefixed && short_prefixes && from.time <= last);
	if (method != BLOOM_REUSED)
		rows.reset();
}

std::string Scanner::scan(Point from, uint64_t width)
{
	std::string found;
	const RowVisitor keep = [&](const Slice &key, const Slice &value) {
		found.append(key.ToStringView()).append(value.ToStringView()) += '\n';
	};

	bound = end = schema.key({ from.series, from.time + width });
	if (method == GRAFITE)
		must(filtered_scan(db, *filters, {}, schema.key(from), end, keep));
	else
		scan_natively(from, width, keep);
	return found;
}

// SPDX-License-Identifier: MIT
#include "workloads.hh"

#include <algorithm>
#include <cmath>
#include <endian.h>
#include <err.h>

void check(const Status &status)
{
	if (!status.ok())
		errx(EXIT_FAILURE, "%s", status.ToString().c_str());
}

/* An expert's program uses the Bloom filter whenever a scan lies within one prefix. */
void Client::scan(const std::string &begin, const std::string &end, unsigned int limit)
{
	const Slice upper = end;
	ReadOptions options;

	options.iterate_upper_bound = end.empty() ? nullptr : &upper;
	options.total_order_seek = true;
	if (extractor && !end.empty() && extractor->InDomain(begin)) {
		const Slice prefix = extractor->Transform(begin);

		options.total_order_seek =
			!upper.starts_with(prefix) &&
			!BytewiseComparator()->IsSameLengthImmediateSuccessor(prefix, upper);
	}

	const std::unique_ptr<Iterator> rows(db.NewIterator(options));

	rows->Seek(begin);
	nr_scans++;
	nr_empty += !rows->Valid();
	for (; rows->Valid() && limit--; rows->Next())
		checksum = checksum * 31 +
			   std::hash<std::string_view>()(rows->key().ToStringView()) +
			   rows->value().size();
	check(rows->status());
}

bool Client::get(const std::string &key)
{
	PinnableSlice value;
	const Status status = db.Get({}, db.DefaultColumnFamily(), key, &value);

	if (!status.IsNotFound())
		check(status);
	checksum = checksum * 31 + value.size();
	return status.ok();
}

static std::string number(uint64_t value)
{
	value = htobe64(value);
	return { reinterpret_cast<const char *>(&value), sizeof(value) };
}

/* A database's contents are functions of this, so that a client knows them without reading. */
static uint64_t scramble(uint64_t a, uint64_t b = 0)
{
	uint64_t x = (a + 1) * 0x9e3779b97f4a7c15 + b * 0xc2b2ae3d27d4eb4f;

	x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9;
	x = (x ^ x >> 27) * 0x94d049bb133111eb;
	return x ^ x >> 31;
}

static double fraction(uint64_t bits)
{
	return std::ldexp((bits >> 11) + 1, -53);
}

/* At least 1, and more than k with a chance of (k + 1) ^ -1.5. */
static unsigned int skewed_count(uint64_t bits, unsigned int most)
{
	return std::min<double>(most, std::pow(fraction(bits), -1 / 1.5));
}

/* Zipf's law in its continuous form. The popular ids lie anywhere. */
static uint64_t popular(Client &client, uint64_t count, double shape)
{
	return scramble(count * std::pow(fraction(client.random()), 1 / (1 - shape)), 1) % count;
}

static std::string successor(std::string prefix)
{
	while (!++prefix.back())
		prefix.pop_back();
	return prefix;
}

using Row = std::pair<std::string, size_t>;

/* Rows come in no order of their keys, as they do over time. */
static void load_shuffled(DB &db, std::vector<Row> rows)
{
	WriteOptions unlogged;

	unlogged.disableWAL = true;
	std::shuffle(rows.begin(), rows.end(), std::mt19937_64());
	for (const auto &[key, size] : rows)
		check(db.Put(unlogged, key, std::string(size, 'v')));
}

/*
 * A social graph after LinkBench's FBWorkload.properties: its mix of operations, their skews, two
 * types of link and the sizes of payloads. A fifth of the nodes have no link, and half have one.
 */
namespace links
{
constexpr uint64_t NR_NODES = 1000000, NR_TYPES = 2;
constexpr size_t NODE_SIZE = 128 + 16, LINK_SIZE = 8 + 16, COUNT_SIZE = 24;

static std::string node_key(uint64_t id)
{
	return "n" + number(id);
}

static std::string list_key(char table, uint64_t id, uint64_t type)
{
	return table + number(id) + number(type);
}

/* The type, the time and the other end of a node's link number @n. */
std::string link_key(uint64_t id, uint64_t n)
{
	const uint64_t bits = scramble(id, n + 2);

	return list_key('l', id, bits % NR_TYPES) + number(bits >> 24) +
	       number(bits / 7 % NR_NODES);
}

static std::string count_key(const std::string &link)
{
	return "c" + link.substr(1, 16);
}

static unsigned int degree(uint64_t id)
{
	return scramble(id) % 5 ? skewed_count(scramble(~id), 1000) : 0;
}

static void load(DB &db)
{
	std::vector<Row> rows;

	for (uint64_t id = 0; id < NR_NODES; id++) {
		rows.emplace_back(node_key(id), NODE_SIZE);
		for (unsigned int n = 0; n < degree(id); n++) {
			rows.emplace_back(link_key(id, n), LINK_SIZE);
			rows.emplace_back(count_key(rows.back().first), COUNT_SIZE);
		}
	}
	load_shuffled(db, std::move(rows));
}

static void scan_list(Client &client, uint64_t id)
{
	const std::string list = list_key('l', id, client.below(NR_TYPES));

	client.scan(list, successor(list), 10000);
}

static void get_list(Client &client)
{
	scan_list(client, popular(client, NR_NODES, 0.8));
}

static void get_empty_list(Client &client)
{
	uint64_t id;

	do
		id = client.below(NR_NODES);
	while (degree(id));
	scan_list(client, id);
}

static void scan_on(Client &client)
{
	client.scan(list_key('l', popular(client, NR_NODES, 0.8), 0), "", 10);
}

static void get_node(Client &client)
{
	client.get(node_key(popular(client, NR_NODES, 0.625)));
}

/* Reads the link, writes it, and keeps its list's count. */
static void write_link(Client &client, bool is_new, bool deletes)
{
	const uint64_t id = popular(client, NR_NODES, 0.741);
	const std::string link = link_key(id,
					  is_new ? client.random() : client.below(degree(id) + 1));
	WriteBatch batch;

	if (client.get(link) == deletes) {
		client.get(count_key(link));
		check(batch.Put(count_key(link), std::string(COUNT_SIZE, 'c')));
	}
	check(deletes ? batch.Delete(link) : batch.Put(link, std::string(LINK_SIZE, 'w')));
	check(client.db.Write({}, &batch));
}

static void mix(Client &client)
{
	double share = 100 * fraction(client.random());
	const auto takes = [&](double percent) { return (share -= percent) <= 0; };
	const std::string node(NODE_SIZE, 'w');

	if (takes(50.71))
		get_list(client);
	else if (takes(12.93))
		get_node(client);
	else if (takes(4.89))
		client.get(list_key('c', popular(client, NR_NODES, 0.8), 0));
	else if (takes(0.53))
		client.get(link_key(popular(client, NR_NODES, 0.8), 0));
	else if (takes(8.99))
		write_link(client, true, false);
	else if (takes(8.01))
		write_link(client, false, false);
	else if (takes(2.99))
		write_link(client, false, true);
	else if (takes(2.57))
		check(client.db.Put({}, node_key(NR_NODES + client.below(NR_NODES)), node));
	else if (takes(7.37))
		check(client.db.Put({}, node_key(popular(client, NR_NODES, 0.606)), node));
	else
		check(client.db.Delete({}, node_key(client.below(NR_NODES))));
}
} // namespace links

/* Keys are "user12/thread7/" and a time. Half of the users have no mail. */
namespace mail
{
constexpr uint64_t NR_USERS = 1000000;

static unsigned int nr_threads(uint64_t user)
{
	return scramble(user) % 2 ? skewed_count(scramble(~user), 300) : 0;
}

static std::string user_key(uint64_t user)
{
	return "user" + std::to_string(user) + "/";
}

static std::string thread_key(uint64_t user, uint64_t thread)
{
	return user_key(user) + "thread" + std::to_string(thread) + "/";
}

static void load(DB &db)
{
	std::vector<Row> rows;

	for (uint64_t user = 0; user < NR_USERS; user++)
		for (uint64_t thread = 0; thread < nr_threads(user); thread++)
			for (unsigned int n = skewed_count(scramble(user, thread + 2), 100); n; n--)
				rows.emplace_back(thread_key(user, thread) +
							  number(scramble(user + thread, n) >> 12),
						  100);
	load_shuffled(db, std::move(rows));
}

/* The first rows of any user, or one thread of a user who has mail. Half of either are empty. */
static void scan(Client &client)
{
	uint64_t user = client.below(NR_USERS);
	std::string prefix = user_key(user);

	if (client.below(2)) {
		while (!nr_threads(user))
			user = client.below(NR_USERS);
		prefix = thread_key(user, client.below(2 * nr_threads(user)));
	}
	client.scan(prefix, successor(prefix), 20);
}

/* The key up to a slash. */
class UpToSlash : public SliceTransform
{
      public:
	explicit UpToSlash(int count) : nr_slashes(count), name("slash-" + std::to_string(count))
	{
	}

	const char *Name() const override
	{
		return name.c_str();
	}

	Slice Transform(const Slice &key) const override
	{
		int seen = 0;

		for (size_t i = 0; i < key.size(); i++)
			if (key[i] == '/' && ++seen == nr_slashes)
				return { key.data(), i + 1 };
		return {};
	}

	bool InDomain(const Slice &key) const override
	{
		return !Transform(key).empty();
	}

      private:
	const int nr_slashes;
	const std::string name;
};
} // namespace mail

/* Keys are a series and a time. A scan asks for the 32 times that follow one of them. */
namespace series
{
constexpr uint64_t NR_SERIES = 1000, NR_POINTS = 3000000, WINDOW = 32;

static std::string point_key(uint64_t point, uint64_t later = 0)
{
	return number(point % NR_SERIES) + number((scramble(point) >> 32) + later);
}

static void load(DB &db)
{
	std::vector<Row> rows;

	for (uint64_t point = 0; point < NR_POINTS; point++)
		rows.emplace_back(point_key(point), 100);
	load_shuffled(db, std::move(rows));
}

static void scan(Client &client)
{
	const uint64_t point = client.below(NR_POINTS);

	client.scan(point_key(point, 1), point_key(point, 1 + WINDOW), WINDOW);
}
} // namespace series

static std::shared_ptr<const SliceTransform> fixed(size_t length)
{
	return std::shared_ptr<const SliceTransform>(NewFixedPrefixTransform(length));
}

const Dataset LINKS = { "links", links::load, { fixed(17) } };
const Dataset MAIL = { "mail",
		       mail::load,
		       { std::make_shared<mail::UpToSlash>(1),
			 std::make_shared<mail::UpToSlash>(2) } };
const Dataset SERIES = { "series", series::load, { fixed(14), fixed(15) } };

const std::vector<Workload> WORKLOADS = {
	{ "empty", LINKS, Kind::READS, links::get_empty_list, true },
	{ "lists", LINKS, Kind::READS, links::get_list, true },
	{ "linkbench", LINKS, Kind::WRITES, links::mix, true },
	{ "mail", MAIL, Kind::READS, mail::scan, true },
	{ "windows", SERIES, Kind::READS, series::scan, true },
	{ "cached", LINKS, Kind::CACHED, links::get_list, true },
	{ "unbounded", LINKS, Kind::READS, links::scan_on, false },
	{ "get", LINKS, Kind::READS, links::get_node, false },
};

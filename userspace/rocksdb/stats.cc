// SPDX-License-Identifier: MIT
/* The counters, as properties of the database and in its LOG. */
#include <rocksdb/env.h>

#include "database.hh"

namespace grafite
{
using Stats = std::vector<std::pair<std::string, std::string>>;

static constexpr char PROPERTY_PREFIX[] = "grafite.", STATS_PROPERTY[] = "grafite.stats";

/* The last three are about the whole database. */
static Stats stats_of(const Family &family, const Indexer &indexer)
{
	const auto tables = indexer.tables();
	const std::string trouble = indexer.trouble();
	Stats stats;

	for (int i = 0; i < NR_COUNTERS; i++)
		stats.emplace_back(COUNTER_NAMES[i], std::to_string(family.counters[Counter(i)]));
	stats.emplace_back("filters", std::to_string(tables ? tables->by_name.size() : 0));
	stats.emplace_back("filter-bytes", std::to_string(tables ? tables->filter_bytes : 0));
	stats.emplace_back("trouble", trouble.empty() ? "none" : trouble);
	return stats;
}

static Stats stats_of(const Listener &listener, ColumnFamilyHandle *family)
{
	const auto handle = listener.families.find(family);

	return handle ? stats_of(*handle->family, listener.indexer) : Stats();
}

bool Database::GetProperty(ColumnFamilyHandle *family, const Slice &name, std::string *text)
{
	if (!name.starts_with(PROPERTY_PREFIX))
		return db_->GetProperty(family, name, text);
	text->clear();
	for (const auto &[counter, value] : stats_of(*listener, family)) {
		if (name == STATS_PROPERTY)
			*text += counter + " " + value + "\n";
		else if (name == PROPERTY_PREFIX + counter)
			*text = value;
	}
	return !text->empty();
}

bool Database::GetMapProperty(ColumnFamilyHandle *family, const Slice &name,
			      std::map<std::string, std::string> *values)
{
	if (name != STATS_PROPERTY)
		return db_->GetMapProperty(family, name, values);

	const Stats stats = stats_of(*listener, family);

	*values = { stats.begin(), stats.end() };
	return !stats.empty();
}

bool Database::GetIntProperty(ColumnFamilyHandle *family, const Slice &name, uint64_t *value)
{
	std::string text;

	if (!name.starts_with(PROPERTY_PREFIX))
		return db_->GetIntProperty(family, name, value);
	if (!GetProperty(family, name, &text) || text.find_first_not_of("0123456789") != text.npos)
		return false;
	*value = std::stoull(text);
	return true;
}

/* An unchanged program asks for no property, so its LOG gets them, at any log level. */
void Database::log_stats() const
{
	const auto log = db_->GetDBOptions().info_log;

	for (const auto &[name, family] : listener->families.all()) {
		std::string line;

		for (const auto &[counter, value] : stats_of(*family, listener->indexer))
			if (value != "0")
				line += (line.empty() ? "" : ", ") + counter + " " + value;
		Header(log, "[grafite] [%s] %s", name.c_str(), line.c_str());
	}
}
} // namespace grafite

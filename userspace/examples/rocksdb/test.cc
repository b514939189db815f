// SPDX-License-Identifier: MIT
/* The ways in which skipping a file could change a scan. Each case builds the files it needs. */
#include <random>
#include <rocksdb/comparator.h>
#include <rocksdb/perf_context.h>

#include "database.hh"
#include "image-filters.hh"

extern "C" {
#include "tap.h"
}

using namespace rocksdb;

/* Each case is a process of its own. */
static const auto filters = std::make_shared<ImageFilters>();

static Options with_images(bool fit = false)
{
	FilterRecipe recipe = { 32, {}, fit };
	Options options;

	if (!fit)
		recipe.cuts = { { GRAFITE_CUT_FIXED, 0, 16 } };
	options.table_properties_collector_factories = { new_filter_collector(recipe, filters) };
	options.disable_auto_compactions = true;
	return options;
}

/* Every file spans all the times that are asked for, so only its filter can rule it out. */
static void flush(DB &db)
{
	must(db.Put({}, key_of(0, 0), "first"));
	must(db.Put({}, key_of(9, 0), "last"));
	must(db.Flush({}));
}

static std::string scan(DB &db, const Slice &begin, const Slice &end,
			const ReadOptions &options = {})
{
	std::string values;

	must(filtered_scan(db, *filters, options, begin, end,
			   [&](const Slice &, const Slice &value) {
				   values += value.ToString() + ";";
			   }));
	return values;
}

/* A file with one row, for the next file to change. */
struct OneRow : Database {
	OneRow() : Database(with_images())
	{
		must(db->Put({}, key, "old"));
		flush(*db);
	}

	/* The first scan may meet a file that is not opened yet; the second does not. */
	std::string values(const ReadOptions &options = {})
	{
		const std::string first = scan(*db, key_of(1, 90), key_of(1, 110), options);

		CHECK(scan(*db, key_of(1, 90), key_of(1, 110), options) == first);
		return first;
	}

	const std::string key = key_of(1, 100);
};

static void an_empty_scan_touches_no_block_even_of_a_new_file()
{
	OneRow row;

	CHECK(row.values() == "old;");
	flush(*row.db);
	CHECK(row.values() == "old;");
	SetPerfLevel(kEnableCount);
	get_perf_context()->Reset();
	CHECK(scan(*row.db, key_of(1, 101), key_of(1, 120)).empty());
	CHECK_EQ(get_perf_context()->block_read_count + get_perf_context()->block_cache_hit_count,
		 0);
}

static void a_delete_is_a_key()
{
	OneRow row;
	const ReadOptions now;
	ReadOptions before;

	before.snapshot = row.db->GetSnapshot();
	must(row.db->Delete({}, row.key));
	flush(*row.db);
	CHECK(row.values(now).empty());
	CHECK(row.values(before) == "old;");
	row.db->ReleaseSnapshot(before.snapshot);
}

static void a_single_delete_is_a_key()
{
	OneRow row;

	must(row.db->SingleDelete({}, row.key));
	flush(*row.db);
	CHECK(row.values().empty());
}

static void a_merge_operand_is_a_key()
{
	OneRow row;

	must(row.db->Merge({}, row.key, "+new"));
	flush(*row.db);
	CHECK(row.values() == "old+new;");
}

static void range_deletions_hold_however_many()
{
	for (uint64_t others : { 0, 300 }) {
		OneRow row;
		ColumnFamilyHandle *family = row.db->DefaultColumnFamily();

		must(row.db->DeleteRange({}, family, key_of(1, 50), key_of(1, 150)));
		for (uint64_t i = 0; i < others; i++)
			must(row.db->DeleteRange({}, family, key_of(2, 2 * i),
						 key_of(2, 2 * i + 1)));
		must(row.db->Flush({}));
		CHECK(row.values().empty());
	}
}

static void a_file_without_an_image_is_read()
{
	Database database({});

	must(database.db->Put({}, key_of(1, 100), "plain"));
	flush(*database.db);
	database.reopen(with_images());
	CHECK(scan(*database.db, key_of(1, 90), key_of(1, 110)) == "plain;");
}

static void another_key_order_is_refused()
{
	Options options = with_images();

	options.comparator = ReverseBytewiseComparator();

	Database database(options);

	CHECK(filtered_scan(*database.db, *filters, {}, "a", "b", {}).IsNotSupported());
}

/* Keys of 0 to 19 bytes that differ late, so that bounds are cut and padded. */
static std::string random_key(std::mt19937 &random)
{
	std::string key(random() % 20, '\0');

	for (size_t i = 0; i < key.size(); i++)
		if (i == 7 || i >= 13)
			key[i] = "\0a\xff"[random() % 3];
	return key;
}

static void change_at_random(DB &db, std::map<std::string, std::string> &model,
			     std::mt19937 &random)
{
	const std::string key = random_key(random), value = std::to_string(random());
	const unsigned int dice = random() % 20;

	if (dice < 10) {
		must(db.Put({}, key, model[key] = value));
	} else if (dice < 14) {
		must(db.Merge({}, key, value));
		model[key] += value;
	} else if (dice < 19) {
		must(db.Delete({}, key));
		model.erase(key);
	} else {
		must(db.DeleteRange({}, db.DefaultColumnFamily(), key, key + "b"));
		model.erase(model.lower_bound(key), model.lower_bound(key + "b"));
	}
}

static void follow_a_model(bool fit)
{
	Options options = with_images(fit);

	options.disable_auto_compactions = false;
	options.max_open_files = 20;

	Database database(options);
	std::map<std::string, std::string> model;
	std::mt19937 random(1);

	for (int step = 1; step <= 3000; step++) {
		const std::string begin = random_key(random), end = begin + "a\xff"[random() % 2];
		std::string right;

		change_at_random(*database.db, model, random);
		if (step % 50 == 0)
			must(database.db->Flush({}));
		for (auto row = model.lower_bound(begin); row != model.lower_bound(end); ++row)
			right += row->second + ";";
		CHECK(scan(*database.db, begin, end) == right);
	}
}

static void scans_match_a_model_while_files_come_and_go()
{
	follow_a_model(false);
}

static void so_do_those_of_the_fitted_mode()
{
	follow_a_model(true);
}

static const struct tap_case cases[] = {
	TAP_CASE(an_empty_scan_touches_no_block_even_of_a_new_file),
	TAP_CASE(a_delete_is_a_key),
	TAP_CASE(a_single_delete_is_a_key),
	TAP_CASE(a_merge_operand_is_a_key),
	TAP_CASE(range_deletions_hold_however_many),
	TAP_CASE(a_file_without_an_image_is_read),
	TAP_CASE(another_key_order_is_refused),
	TAP_CASE(scans_match_a_model_while_files_come_and_go),
	TAP_CASE(so_do_those_of_the_fitted_mode),
};

TAP_MAIN(cases, nullptr)

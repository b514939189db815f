// SPDX-License-Identifier: MIT
/* A file that is not in the catalog is always read, so a failure here costs only time. */
#include "kernel-filters.hh"

#include <algorithm>
#include <fcntl.h>
#include <fstream>
#include <random>
#include <set>
#include <unistd.h>

using namespace rocksdb;
namespace fs = std::filesystem;

static const std::string ID_PROPERTY = "grafite.id";

/* Zero for a file that has no filter. */
static uint64_t id_of(const TableProperties &file)
{
	const auto id = file.user_collected_properties.find(ID_PROPERTY);

	if (id == file.user_collected_properties.end())
		return 0;
	return strtoull(id->second.c_str(), nullptr, 10);
}

KernelFilters::KernelFilters(const fs::path &directory) : images(directory / "filters")
{
	grafite_device *opened;

	if (const int error = grafite_open(directory.c_str(), O_RDONLY, &opened))
		throw std::runtime_error(directory.string() + ": " + grafite_strerror(error));
	device.reset(opened);
}

/* An image that a crash tears does not open, so it needs no fsync. */
void KernelFilters::keep(const Slice &image, UserCollectedProperties &properties)
{
	std::random_device random;
	const std::string id = std::to_string(std::uniform_int_distribution<uint64_t>(1)(random));
	std::error_code ignored;

	fs::create_directory(images, ignored);
	std::ofstream(images / id).write(image.data(), image.size());
	properties[ID_PROPERTY] = id;
}

KernelFilters::Transaction KernelFilters::begin()
{
	grafite_transaction *transaction = nullptr;

	grafite_begin(device.get(), 0, &transaction);
	return { transaction, grafite_end };
}

/* RocksDB never changes a finished file, so its rows need not be read again once it is sealed. */
bool KernelFilters::add(grafite_transaction *transaction, const fs::path &file,
			const TableProperties &properties)
{
	const grafite_place place = { id_of(properties), 0, 0 };
	std::ifstream stream(images / std::to_string(place.id));
	const std::string image(std::istreambuf_iterator<char>(stream), {});
	const fs::path name = file.filename();
	grafite_filter *opened;

	if (grafite_filter_open(image.data(), image.size(), &opened, nullptr))
		return false;

	const Filter filter(opened, grafite_filter_free);
	const int fd = open(file.c_str(), O_RDONLY | O_CLOEXEC);

	grafite_attach_file(transaction, fd, name.c_str());

	const int error = grafite_add(transaction, &place, opened, 0);

	close(fd);
	if (error) {
		grafite_unstage(transaction, place.id);
		return false;
	}

	const std::lock_guard<std::mutex> guard(lock);

	added[name] = place.id;
	return true;
}

Status KernelFilters::load(DB &db)
{
	const Transaction transaction = begin();
	TablePropertiesCollection tables;
	std::set<fs::path> needed;
	std::error_code ignored;

	if (const Status status = db.GetPropertiesOfAllTables(&tables); !status.ok())
		return status;
	if (!transaction)
		return Status::IOError("the device's table was replaced");
	for (const auto &[path, table] : tables) {
		add(transaction.get(), path, *table);
		needed.insert(images / std::to_string(id_of(*table)));
	}
	if (const int error = grafite_commit(transaction.get(), GRAFITE_COMMIT_REPLACE, nullptr))
		return Status::IOError("no filters", grafite_strerror(error));

	for (const fs::path &image : fs::directory_iterator(images, ignored))
		if (!needed.count(image))
			fs::remove(image, ignored);
	return Status::OK();
}

/* The file is closed by now, and no scan can see it yet. */
void KernelFilters::OnTableFileCreated(const TableFileCreationInfo &info)
{
	const Transaction transaction = begin();

	if (info.status.ok() && transaction &&
	    add(transaction.get(), info.file_path, info.table_properties))
		grafite_commit(transaction.get(), 0, nullptr);
}

void KernelFilters::OnTableFileDeleted(const TableFileDeletionInfo &info)
{
	std::unique_lock<std::mutex> guard(lock);
	const auto file = added.extract(fs::path(info.file_path).filename());
	std::error_code ignored;

	guard.unlock();
	if (!file)
		return;
	fs::remove(images / std::to_string(file.mapped()), ignored);
	if (const Transaction transaction = begin()) {
		grafite_drop(transaction.get(), file.mapped());
		grafite_commit(transaction.get(), 0, nullptr);
	}
}

std::shared_ptr<const KernelFilters::Ids> KernelFilters::ids_to_ask()
{
	const std::lock_guard<std::mutex> guard(lock);

	return ids;
}

void KernelFilters::set_asked(uint64_t id, bool asked)
{
	const std::lock_guard<std::mutex> guard(lock);
	const auto changed = std::make_shared<Ids>(*ids);

	changed->erase(std::remove(changed->begin(), changed->end(), id), changed->end());
	if (asked)
		changed->insert(std::lower_bound(changed->begin(), changed->end(), id), id);
	ids = changed;
}

/* Only a file that was named, and came back as no span, is skipped. An unknown one is a span. */
FileFilters::Verdict KernelFilters::ask(DB &, const grafite_byte_range &range)
{
	const std::shared_ptr<const Ids> asked = ids_to_ask();
	grafite_result *result = nullptr;
	grafite_request request = {};
	Ids hits;

	request.size = sizeof(request);
	request.flags = GRAFITE_QUERY_LISTED;
	request.ids = asked->data();
	request.nr_ids = asked->size();
	if (grafite_query_bytes(device.get(), &request, &range, 1, &result))
		hits = *asked;
	for (size_t i = 0; result && i < result->nr_spans; i++) {
		hits.push_back(result->spans[i].id);
		if (result->spans[i].flags & GRAFITE_SPAN_UNKNOWN)
			set_asked(result->spans[i].id, false);
	}
	grafite_result_free(result);

	return [this, asked, hits](const TableProperties &file) {
		const uint64_t id = id_of(file);

		if (std::binary_search(asked->begin(), asked->end(), id))
			return std::binary_search(hits.begin(), hits.end(), id);
		if (id)
			set_asked(id, true);
		return true;
	};
}

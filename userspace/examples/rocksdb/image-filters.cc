// SPDX-License-Identifier: MIT
#include "image-filters.hh"

using namespace rocksdb;

void ImageFilters::keep(const Slice &image, UserCollectedProperties &properties)
{
	properties[IMAGE_PROPERTY] = image.ToString();
}

static grafite_key head_of(grafite_bytes key)
{
	return grafite_encode_string(grafite_bytes_data(key), key.length);
}

/* Opening validates a whole image, so it is done once, in place in RocksDB's own copy. */
struct ImageFilters::File {
	explicit File(std::shared_ptr<const TableProperties> table) : properties(std::move(table))
	{
		const auto image = properties->user_collected_properties.find(IMAGE_PROPERTY);
		grafite_filter *opened;

		if (image != properties->user_collected_properties.end() &&
		    !grafite_filter_open(image->second.data(), image->second.size(), &opened,
					 nullptr))
			filter.reset(opened);
	}

	/* An error counts as "maybe". */
	bool may_have_key(const grafite_byte_range &range) const
	{
		const int answer = filter ? grafite_probe_bytes(filter.get(), &range) : 1;

		if (answer != -EDOM)
			return answer;

		/* The filter is fitted. The end stays in: a key below it may share its head. */
		const grafite_range heads = { head_of(range.lo), head_of(range.hi) };

		return grafite_probe(filter.get(), &heads);
	}

	const std::shared_ptr<const TableProperties> properties;
	Filter filter{ nullptr, grafite_filter_free };
};

std::shared_ptr<const ImageFilters::Files> ImageFilters::current_files(DB &db)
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

FileFilters::Verdict ImageFilters::ask(DB &db, const grafite_byte_range &range)
{
	return [this, &range, known = current_files(db)](const TableProperties &table) {
		const auto file = known->find({ table.orig_file_number, table.db_session_id });

		if (file != known->end())
			return file->second->may_have_key(range);
		outdated = true;
		return true;
	};
}

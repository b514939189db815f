// SPDX-License-Identifier: MIT
#include "tables.hh"

#include <algorithm>
#include <bit>
#include <endian.h>

namespace grafite
{
static constexpr size_t SESSION_LENGTH = 20;

std::optional<Identity> Identity::of(const TableProperties &table)
{
	Identity identity = { {},
			      htole64(table.orig_file_number),
			      htole64(table.num_entries),
			      htole64(table.data_size) };

	if (!table.orig_file_number || table.db_session_id.size() != SESSION_LENGTH)
		return std::nullopt;
	memcpy(identity.session, table.db_session_id.data(), SESSION_LENGTH);
	return identity;
}

bool Identity::is_of(const TableProperties &table) const
{
	return le64toh(number) == table.orig_file_number &&
	       le64toh(nr_entries) == table.num_entries && le64toh(data_size) == table.data_size &&
	       table.db_session_id.size() == SESSION_LENGTH &&
	       !memcmp(session, table.db_session_id.data(), SESSION_LENGTH);
}

/*
 * A rebuild is due once doubtful reads have cost about as much as it would. The price goes up
 * with each, since some scans are beyond any cuts.
 */
bool Table::deserves_new_filter() const
{
	constexpr uint64_t ENTRIES_PER_READ = 512, MIN_READS = 256, TOLERATED_PERCENT = 3;
	const uint64_t doubted = service->doubted;
	const uint64_t price = std::max(MIN_READS, le64toh(identity.nr_entries) / ENTRIES_PER_READ);

	return doubted * 100 > service->asked * TOLERATED_PERCENT &&
	       doubted * Trial::SAMPLE_EVERY >> 3 * std::min(service->rebuilds.load(), 20U) >=
		       price;
}

static std::string string_of(grafite_bytes bytes)
{
	return { static_cast<const char *>(grafite_bytes_data(bytes)),
		 static_cast<size_t>(bytes.length) };
}

void Tables::add(const grafite_extent &extent, const Tables *before)
{
	grafite_description *described;
	Note note;

	if (extent.flags & GRAFITE_SPAN_STALE ||
	    grafite_view_describe(view.get(), extent.id, &described))
		return;

	const Owned<grafite_description, grafite_description_free> description(described);

	if (description->note.length != sizeof(note))
		return;
	memcpy(&note, grafite_bytes_data(description->note), sizeof(note));
	if (memcmp(note.magic, Note::MAGIC, sizeof(note.magic)))
		return;

	const std::string name = string_of(description->label);
	Table &table = by_name[name];
	size_t slot = first_slot(le64toh(note.table.number));

	table = { note.table,
		  extent.id,
		  extent.length,
		  string_of(description->first_key),
		  string_of(description->last_key),
		  note.saw_scans != 0,
		  nullptr };
	if (before && before->by_name.count(name)) {
		const Table &old = before->by_name.at(name);

		if (!memcmp(&old.identity, &table.identity, sizeof(Identity)))
			table.service = old.service;
	}
	if (!table.service)
		table.service = std::make_shared<Service>();
	while (slots[slot])
		slot = next_slot(slot);
	slots[slot] = &table;
	filter_bytes += extent.memory;
}

std::shared_ptr<Tables> Tables::load(std::shared_ptr<grafite_store> store, const Tables *before)
{
	const auto tables = std::make_shared<Tables>();
	grafite_listing *listed;
	grafite_view *view;

	if (grafite_view_begin(store.get(), &view))
		return nullptr;
	tables->store = std::move(store);
	tables->view.reset(view);
	if (grafite_view_list(view, &listed))
		return nullptr;

	const Owned<grafite_listing, grafite_listing_free> listing(listed);

	tables->slots.resize(std::bit_ceil(2 * listing->nr_extents + 1));
	for (size_t i = 0; i < listing->nr_extents; i++)
		tables->add(listing->extents[i], before);
	return tables;
}

size_t Tables::first_slot(uint64_t number) const
{
	return (number * 0x9e3779b97f4a7c15 >> 32) & (slots.size() - 1);
}

size_t Tables::next_slot(size_t slot) const
{
	return (slot + 1) & (slots.size() - 1);
}

const Table *Tables::find(const TableProperties &table) const
{
	size_t slot = first_slot(table.orig_file_number);

	while (slots[slot] && !slots[slot]->identity.is_of(table))
		slot = next_slot(slot);
	return slots[slot];
}

bool Tables::query(const grafite_byte_range &range, std::pmr::vector<uint64_t> &ids) const
{
	/* A program may scan from a destructor that runs after this one. */
	static thread_local struct Answer {
		grafite_result *result = nullptr;

		~Answer()
		{
			grafite_result_free(result);
			*const_cast<grafite_result *volatile *>(&result) = nullptr;
		}
	} answer;

	if (grafite_view_query_bytes(view.get(), &range, 1, &answer.result))
		return false;
	ids.resize(answer.result->nr_spans);
	for (size_t i = 0; i < ids.size(); i++)
		ids[i] = answer.result->spans[i].id;
	std::sort(ids.begin(), ids.end());
	return true;
}
} // namespace grafite

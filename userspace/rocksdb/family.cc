// SPDX-License-Identifier: MIT
#include "family.hh"

#include <rocksdb/memtablerep.h>
#include <rocksdb/slice_transform.h>
#include <rocksdb/table.h>

namespace grafite
{
template <class T> static bool is_named(const T &object, const Slice &name)
{
	return object && name == object->Name();
}

Family::Family(const ColumnFamilyOptions &options)
    : understood(is_named(options.comparator, BytewiseComparator()->Name()) &&
		 is_named(options.table_factory, TableFactory::kBlockBasedTableName()) &&
		 is_named(options.memtable_factory, SkipListFactory::kClassName())),
      extractor(options.prefix_extractor),
      has_prefixes(is_named(extractor, "rocksdb.FixedPrefix") ||
		   is_named(extractor, "rocksdb.CappedPrefix"))
{
	grafite_scans *sample = nullptr;

	grafite_scans_new(&sample);
	scans.reset(sample);
}

std::unique_ptr<Iterator> Handle::new_iterator(const ReadOptions &options)
{
	const std::shared_lock lock(in_use, std::try_to_lock);

	return std::unique_ptr<Iterator>(lock && !revoked ? db.NewIterator(options, handle) :
							    nullptr);
}

/*
 * SetOptions() can change the extractor. The options are never older than a super version, so if
 * they still have the first extractor, so has every super version until now.
 */
bool Handle::has_prefixes(const std::string &super_version)
{
	if (!family->has_prefixes)
		return false;

	const uint64_t version = strtoull(super_version.c_str(), nullptr, 10);

	if (version <= checked_version)
		return true;

	const std::shared_lock lock(in_use, std::try_to_lock);

	if (!lock || revoked || extractor_changed)
		return false;
	if (db.GetOptions(handle).prefix_extractor != family->extractor) {
		extractor_changed = true;
		return false;
	}
	checked_version = version;
	return true;
}

void Handle::drop_spares()
{
	const std::shared_lock lock(in_use);

	spares.drop();
}

void Handle::revoke()
{
	revoked = true;
	spares.close();

	const std::lock_guard wait_for_users(in_use);
}

void Handle::forget_threads()
{
	std::construct_at(&in_use);
}

void Families::add(DB &db, ColumnFamilyHandle *handle, std::shared_ptr<Family> family)
{
	const std::lock_guard lock(mutex);

	for (auto name = names.begin(); name != names.end();)
		name = name->second.expired() ? names.erase(name) : std::next(name);
	names[handle->GetName()] = family;
	handles[handle] = std::make_shared<Handle>(db, handle, std::move(family));
}

void Families::forget(ColumnFamilyHandle *handle)
{
	std::unique_lock lock(mutex);
	const auto node = handles.extract(handle);

	lock.unlock();
	if (node)
		node.mapped()->revoke();
}

std::shared_ptr<Handle> Families::find(ColumnFamilyHandle *handle) const
{
	const std::shared_lock lock(mutex);
	const auto found = handles.find(handle);

	return found == handles.end() ? nullptr : found->second;
}

std::map<std::string, std::shared_ptr<Family>> Families::all() const
{
	const std::shared_lock lock(mutex);
	std::map<std::string, std::shared_ptr<Family>> families;

	for (const auto &[name, known] : names)
		if (auto family = known.lock())
			families[name] = std::move(family);
	return families;
}

/* To delete an iterator can call the program's listeners, so that is done without the lock. */
Families::Handles Families::copy_handles() const
{
	const std::shared_lock lock(mutex);

	return handles;
}

void Families::drop_spares() const
{
	for (const auto &[given, handle] : copy_handles())
		handle->drop_spares();
}

void Families::revoke_all() const
{
	for (const auto &[given, handle] : copy_handles())
		handle->revoke();
}

void Families::forget_threads() const
{
	/* Otherwise a thread of the program was changing them. */
	if (!mutex.try_lock_shared())
		return;
	std::construct_at(&mutex);
	for (const auto &[given, handle] : handles)
		handle->forget_threads();
}
} // namespace grafite

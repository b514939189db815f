// SPDX-License-Identifier: MIT
#include "database.hh"

#include <algorithm>

#include "iterator.hh"

namespace grafite
{
void Listener::OnTableFileCreated(const TableFileCreationInfo &table)
{
	indexer.table_came(table.file_path, collected_filter(table));
}

void Listener::OnTableFileDeleted(const TableFileDeletionInfo &table)
{
	indexer.table_went(table.file_path);
}

void Listener::OnFlushCompleted(DB *, const FlushJobInfo &)
{
	families.drop_spares();
}

void Listener::OnCompactionCompleted(DB *, const CompactionJobInfo &)
{
	families.drop_spares();
}

void Listener::OnExternalFileIngested(DB *, const ExternalFileIngestionInfo &)
{
	indexer.notice();
}

void Listener::OnColumnFamilyHandleDeletionStarted(ColumnFamilyHandle *handle)
{
	families.forget(handle);
}

void remove_listener(DBOptions &options)
{
	auto &listeners = options.listeners;
	const auto is_ours = [](const auto &listener) {
		return dynamic_cast<Listener *>(listener.get());
	};

	listeners.erase(std::remove_if(listeners.begin(), listeners.end(), is_ours),
			listeners.end());
}

NewFamilies::NewFamilies(std::vector<ColumnFamilyDescriptor> given) : descriptors(std::move(given))
{
	for (ColumnFamilyDescriptor &descriptor : descriptors) {
		families.push_back(std::make_shared<Family>(descriptor.options));
		add_collector(descriptor.options, families.back());
	}
}

void NewFamilies::add_to(Families &known, DB &db,
			 const std::vector<ColumnFamilyHandle *> &handles) const
{
	for (size_t i = 0; i < std::min(handles.size(), families.size()); i++) {
		known.add(db, handles[i], families[i]);
		if (!handles[i]->GetID())
			known.add(db, db.DefaultColumnFamily(), families[i]);
	}
}

Database::Database(DB *base, std::shared_ptr<Listener> its_listener, bool is_primary)
    : WholeStackableDB(base), listener(std::move(its_listener)), primary(is_primary)
{
	listener->indexer.start(*db_);
}

void Database::leave()
{
	if (std::exchange(has_left, true))
		return;
	listener->indexer.stop();
	listener->families.revoke_all();
	log_stats();
}

/* RocksDB may write tables as it closes, so their filters are stored afterwards. */
Database::~Database()
{
	leave();
	delete std::exchange(db_, nullptr);
	listener->indexer.finish();
}

Status Database::Close()
{
	leave();

	const Status status = db_->Close();

	listener->indexer.finish();
	return status;
}

Iterator *Database::NewIterator(const ReadOptions &options, ColumnFamilyHandle *family)
{
	auto handle = listener->families.find(family);

	if (!handle || !is_worth_wrapping(options, *handle->family, primary))
		return db_->NewIterator(options, family);

	auto own = handle->spares.take(options);

	own->can_be_spare &= primary && nr_log_locks <= 0;
	if (own->can_be_spare && !may_have_spares)
		may_have_spares = true;

	const auto sequence = sequence_of(*db_, options.snapshot, [&] {
		own->renew(*db_, family);
		return true;
	});

	return wrap_iterator(std::move(own), options, sequence, std::move(handle),
			     listener->indexer, primary);
}

Status Database::NewIterators(const ReadOptions &options,
			      const std::vector<ColumnFamilyHandle *> &families,
			      std::vector<Iterator *> *iterators)
{
	Status status;
	bool made = false;
	const auto sequence = sequence_of(*db_, options.snapshot, [&] {
		for (; made && !iterators->empty(); iterators->pop_back())
			delete iterators->back();
		status = db_->NewIterators(options, families, iterators);
		return made = status.ok();
	});

	for (size_t i = 0; made && i < families.size(); i++) {
		auto handle = listener->families.find(families[i]);
		Iterator *&iterator = (*iterators)[i];

		if (handle && is_worth_wrapping(options, *handle->family, primary))
			iterator = wrap_iterator(std::make_unique<Own>(iterator), options, sequence,
						 std::move(handle), listener->indexer, primary);
	}
	return status;
}

template <class Create>
Status Database::create_family(const ColumnFamilyOptions &options, const std::string &name,
			       ColumnFamilyHandle **handle, Create create)
{
	const NewFamilies fresh({ { name, options } });
	const Status status = create(fresh.descriptors[0].options);

	if (status.ok())
		fresh.add_to(listener->families, *db_, { *handle });
	listener->indexer.notice();
	return status;
}

Status Database::CreateColumnFamily(const ColumnFamilyOptions &options, const std::string &name,
				    ColumnFamilyHandle **handle)
{
	return create_family(options, name, handle, [&](const ColumnFamilyOptions &ours) {
		return db_->CreateColumnFamily(ours, name, handle);
	});
}

Status Database::CreateColumnFamilies(const ColumnFamilyOptions &options,
				      const std::vector<std::string> &names,
				      std::vector<ColumnFamilyHandle *> *handles)
{
	std::vector<ColumnFamilyDescriptor> descriptors;

	for (const std::string &name : names)
		descriptors.emplace_back(name, options);
	return CreateColumnFamilies(descriptors, handles);
}

Status Database::CreateColumnFamilies(const std::vector<ColumnFamilyDescriptor> &descriptors,
				      std::vector<ColumnFamilyHandle *> *handles)
{
	const NewFamilies fresh(descriptors);
	const Status status = db_->CreateColumnFamilies(fresh.descriptors, handles);

	/* An instance that only reads refuses before it has touched the handles. */
	if (primary)
		fresh.add_to(listener->families, *db_, *handles);
	return status;
}

Status Database::CreateColumnFamilyWithImport(const ColumnFamilyOptions &options,
					      const std::string &name,
					      const ImportColumnFamilyOptions &import,
					      const ExportImportFilesMetaData &files,
					      ColumnFamilyHandle **handle)
{
	return create_family(options, name, handle, [&](const ColumnFamilyOptions &ours) {
		return db_->CreateColumnFamilyWithImport(ours, name, import, files, handle);
	});
}

#if ROCKSDB_MAJOR >= 10
Status Database::CreateColumnFamilyWithImport(
	const ColumnFamilyOptions &options, const std::string &name,
	const ImportColumnFamilyOptions &import,
	const std::vector<const ExportImportFilesMetaData *> &files, ColumnFamilyHandle **handle)
{
	return create_family(options, name, handle, [&](const ColumnFamilyOptions &ours) {
		return db_->CreateColumnFamilyWithImport(ours, name, import, files, handle);
	});
}
#endif

Status Database::TryCatchUpWithPrimary()
{
	listener->indexer.notice();
	return db_->TryCatchUpWithPrimary();
}

/* RocksDB 7.8 does not tell listeners of these compactions. */
Status Database::CompactFiles(const CompactionOptions &options, ColumnFamilyHandle *family,
			      const std::vector<std::string> &inputs, int level, int path_id,
			      std::vector<std::string> *outputs, CompactionJobInfo *job)
{
	const Status status = db_->CompactFiles(options, family, inputs, level, path_id, outputs,
						job);

	listener->families.drop_spares();
	return status;
}

/* DeleteFilesInRange() calls this, and no listener. Its files would go in some later call. */
DB *Database::GetRootDB()
{
	if (may_have_spares && may_have_spares.exchange(false))
		listener->families.drop_spares();
	return db_->GetRootDB();
}

#if ROCKSDB_MAJOR < 10
Status Database::DeleteFile(std::string name)
{
	listener->families.drop_spares();
	return db_->DeleteFile(std::move(name));
}
#endif

/* To refresh or delete an outdated spare waits for this lock, so there are none meanwhile. */
Status Database::LockWAL()
{
	nr_log_locks++;
	listener->families.drop_spares();

	const Status status = db_->LockWAL();

	nr_log_locks -= !status.ok();
	return status;
}

Status Database::UnlockWAL()
{
	const Status status = db_->UnlockWAL();

	nr_log_locks -= status.ok();
	return status;
}

Options Database::GetOptions(ColumnFamilyHandle *family) const
{
	Options options = db_->GetOptions(family);

	remove_listener(options);
	remove_collector(options);
	return options;
}

DBOptions Database::GetDBOptions() const
{
	DBOptions options = db_->GetDBOptions();

	remove_listener(options);
	return options;
}
} // namespace grafite

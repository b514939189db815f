/* SPDX-License-Identifier: MIT */
/* The database that the program gets. */
#ifndef DATABASE_HH
#define DATABASE_HH

#include "indexer.hh"
#include "stackable.hh"

namespace grafite
{
/* It hears from RocksDB even while that opens, and holds what must be there by then. */
struct Listener : EventListener {
	Listener(const std::string &directory, bool writes) : indexer(directory, writes, families)
	{
	}

	void OnTableFileCreated(const TableFileCreationInfo &table) override;
	void OnTableFileDeleted(const TableFileDeletionInfo &table) override;
	void OnFlushCompleted(DB *, const FlushJobInfo &) override;
	void OnCompactionCompleted(DB *, const CompactionJobInfo &) override;
	void OnExternalFileIngested(DB *, const ExternalFileIngestionInfo &) override;
	void OnColumnFamilyHandleDeletionStarted(ColumnFamilyHandle *handle) override;

	Families families;
	Indexer indexer;
};

void remove_listener(DBOptions &options);

/* Column families that are about to be opened or created, with the plug-in's collectors. */
struct NewFamilies {
	explicit NewFamilies(std::vector<ColumnFamilyDescriptor> given);

	/* There are fewer handles than descriptors if RocksDB failed half way. */
	void add_to(Families &known, DB &db,
		    const std::vector<ColumnFamilyHandle *> &handles) const;

	std::vector<ColumnFamilyDescriptor> descriptors;
	std::vector<std::shared_ptr<Family>> families;
};

class Database final : public WholeStackableDB
{
      public:
	Database(DB *base, std::shared_ptr<Listener> its_listener, bool is_primary);
	~Database() override;
	Status Close() override;

	using DB::NewIterator;
	Iterator *NewIterator(const ReadOptions &options, ColumnFamilyHandle *family) override;
	Status NewIterators(const ReadOptions &options,
			    const std::vector<ColumnFamilyHandle *> &families,
			    std::vector<Iterator *> *iterators) override;

	Status CreateColumnFamily(const ColumnFamilyOptions &options, const std::string &name,
				  ColumnFamilyHandle **handle) override;
	Status CreateColumnFamilies(const ColumnFamilyOptions &options,
				    const std::vector<std::string> &names,
				    std::vector<ColumnFamilyHandle *> *handles) override;
	Status CreateColumnFamilies(const std::vector<ColumnFamilyDescriptor> &descriptors,
				    std::vector<ColumnFamilyHandle *> *handles) override;
	Status CreateColumnFamilyWithImport(const ColumnFamilyOptions &options,
					    const std::string &name,
					    const ImportColumnFamilyOptions &import,
					    const ExportImportFilesMetaData &files,
					    ColumnFamilyHandle **handle) override;
#if ROCKSDB_MAJOR >= 10
	Status CreateColumnFamilyWithImport(
		const ColumnFamilyOptions &options, const std::string &name,
		const ImportColumnFamilyOptions &import,
		const std::vector<const ExportImportFilesMetaData *> &files,
		ColumnFamilyHandle **handle) override;
#endif
	Status TryCatchUpWithPrimary() override;

	using DB::CompactFiles;
	Status CompactFiles(const CompactionOptions &options, ColumnFamilyHandle *family,
			    const std::vector<std::string> &inputs, int level, int path_id,
			    std::vector<std::string> *outputs, CompactionJobInfo *job) override;

	/* These drop the spares first. */
	DB *GetRootDB() override;
#if ROCKSDB_MAJOR < 10
	Status DeleteFile(std::string name) override;
#endif
	Status LockWAL() override;
	Status UnlockWAL() override;

	/* The options as the program gave them, since it may open other things with them. */
	using DB::GetOptions;
	Options GetOptions(ColumnFamilyHandle *family) const override;
	DBOptions GetDBOptions() const override;

	using DB::GetIntProperty;
	using DB::GetMapProperty;
	using DB::GetProperty;
	bool GetProperty(ColumnFamilyHandle *family, const Slice &name, std::string *text) override;
	bool GetMapProperty(ColumnFamilyHandle *family, const Slice &name,
			    std::map<std::string, std::string> *values) override;
	bool GetIntProperty(ColumnFamilyHandle *family, const Slice &name,
			    uint64_t *value) override;

	const std::shared_ptr<Listener> listener;

      private:
	template <class Create>
	Status create_family(const ColumnFamilyOptions &options, const std::string &name,
			     ColumnFamilyHandle **handle, Create create);
	void leave();
	void log_stats() const;

	const bool primary;
	bool has_left = false;
	std::atomic<int> nr_log_locks = 0;
	/* Since the last GetRootDB(), which some programs call for each lookup. */
	std::atomic<bool> may_have_spares = false;
};
} // namespace grafite

#endif

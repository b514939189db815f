// SPDX-License-Identifier: MIT
#include <filesystem>
#include <grafite/rocksdb.hh>
#include <rocksdb/file_system.h>
#include <unistd.h>

#include "database.hh"
#include "preload/stand-ins.hh"

namespace grafite
{
/* What RocksDB's own functions leave the database in. */
#if ROCKSDB_MAJOR >= 10
using Opened = std::unique_ptr<DB>;

static DB *take(Opened &db)
{
	return db.release();
}
#else
using Opened = DB *;

static DB *take(Opened &db)
{
	return db;
}
#endif

static void hand_out(OpenedDB place, DB *db)
{
	if (place.owner)
		place.owner->reset(db);
	else
		*place.raw = db;
}

/*
 * On any other file system, the directory may not exist, or be meant to hold nothing that is not
 * encrypted.
 */
static bool has_plain_files(const DBOptions &options)
{
	return options.env && options.env->GetFileSystem() == FileSystem::Default();
}

static void complain(const std::string &name, const char *why)
{
	fprintf(stderr, "grafite-rocksdb: %s has no filters: %s\n", name.c_str(), why);
}

static bool can_serve(const DBOptions &options, const std::string &name)
{
	const char *obstacle = nullptr;

	if (!is_built_for(GetRocksVersionAsString(false).c_str()))
		return false;
	if (!has_plain_files(options))
		obstacle = "it has a FileSystem of its own";
	/*
	 * TransactionDB::PrepareWrap() sets this, and WrapDB() then takes only RocksDB's own class.
	 */
	if (options.allow_2pc)
		obstacle = "it is for transactions";
	if (obstacle)
		complain(name, obstacle);
	return !obstacle;
}

/* @call opens the database with the options and families that it is given. */
template <class Call>
static Status open(bool primary, const DBOptions &options, const std::string &name,
		   const Descriptors &descriptors, Handles *handles, OpenedDB db, Call call)
{
	Opened base = nullptr;

	if (!can_serve(options, name)) {
		const Status status = call(options, descriptors, &base);

		hand_out(db, take(base));
		return status;
	}

	const auto listener = std::make_shared<Listener>(name, primary);
	const NewFamilies fresh(descriptors);
	DBOptions ours = options;

	remove_listener(ours);
	ours.listeners.push_back(listener);
	if (const Status status = call(ours, fresh.descriptors, &base); !status.ok()) {
		hand_out(db, nullptr);
		return status;
	}
	fresh.add_to(listener->families, *base,
		     handles ? *handles : Handles{ base->DefaultColumnFamily() });

	const auto database = new Database(take(base), listener, primary);

	if (getenv("GRAFITE_ROCKSDB_WAIT"))
		if (const Status status = WaitForFilters(database); !status.ok())
			complain(name, status.getState());
	hand_out(db, database);
	return Status::OK();
}

/* The same for the default column family alone. */
template <class Call>
static Status open(bool primary, const Options &options, const std::string &name, OpenedDB db,
		   Call call)
{
	return open(primary, options, name, { { kDefaultColumnFamilyName, options } }, nullptr, db,
		    [&](const DBOptions &ours, const Descriptors &families, Opened *base) {
			    return call(Options(ours, families[0].options), base);
		    });
}

Status Open(const Options &options, const std::string &name, OpenedDB db)
{
	return open(true, options, name, db,
		    [&](const Options &ours, Opened *base) { return DB::Open(ours, name, base); });
}

Status Open(const DBOptions &options, const std::string &name, const Descriptors &descriptors,
	    Handles *handles, OpenedDB db)
{
	return open(true, options, name, descriptors, handles, db,
		    [&](const DBOptions &ours, const Descriptors &families, Opened *base) {
			    return DB::Open(ours, name, families, handles, base);
		    });
}

Status OpenForReadOnly(const Options &options, const std::string &name, OpenedDB db, bool no_wal)
{
	return open(false, options, name, db, [&](const Options &ours, Opened *base) {
		return DB::OpenForReadOnly(ours, name, base, no_wal);
	});
}

Status OpenForReadOnly(const DBOptions &options, const std::string &name,
		       const Descriptors &descriptors, Handles *handles, OpenedDB db, bool no_wal)
{
	return open(false, options, name, descriptors, handles, db,
		    [&](const DBOptions &ours, const Descriptors &families, Opened *base) {
			    return DB::OpenForReadOnly(ours, name, families, handles, base, no_wal);
		    });
}

Status OpenAsSecondary(const Options &options, const std::string &name, const std::string &path,
		       OpenedDB db)
{
	return open(false, options, name, db, [&](const Options &ours, Opened *base) {
		return DB::OpenAsSecondary(ours, name, path, base);
	});
}

Status OpenAsSecondary(const DBOptions &options, const std::string &name, const std::string &path,
		       const Descriptors &descriptors, Handles *handles, OpenedDB db)
{
	return open(false, options, name, descriptors, handles, db,
		    [&](const DBOptions &ours, const Descriptors &families, Opened *base) {
			    return DB::OpenAsSecondary(ours, name, path, families, handles, base);
		    });
}

/* As with RocksDB's own, a directory that holds other files stays, and that is no error. */
Status DestroyDB(const std::string &name, const Options &options, const Descriptors &descriptors)
{
	const Status status = rocksdb::DestroyDB(name, options, descriptors);
	std::error_code ignored;

	if (status.ok() && !name.empty() && has_plain_files(options)) {
		std::filesystem::remove_all(name + "/.grafite", ignored);
		rmdir(name.c_str());
	}
	return status;
}

Status WaitForFilters(DB *db)
{
	while (auto *stacked = dynamic_cast<StackableDB *>(db)) {
		if (auto *database = dynamic_cast<Database *>(stacked))
			return database->listener->indexer.catch_up();
		db = stacked->GetBaseDB();
	}
	return Status::NotSupported("the database has no filters");
}
} // namespace grafite

const grafite::StandIns grafite_rocksdb_stand_ins = {
	grafite::Open,
	grafite::Open,
	grafite::OpenForReadOnly,
	grafite::OpenForReadOnly,
	grafite::OpenAsSecondary,
	grafite::OpenAsSecondary,
	grafite::DestroyDB,
};

/* SPDX-License-Identifier: MIT */
/* What the preloaded library needs of the plug-in. It uses nothing of any one RocksDB. */
#ifndef STAND_INS_HH
#define STAND_INS_HH

#include <cstdio>
#include <grafite/rocksdb.hh>
#include <rocksdb/version.h>

namespace grafite
{
using namespace rocksdb;

using Name = const std::string &;
using Descriptors = std::vector<ColumnFamilyDescriptor>;
using Handles = std::vector<ColumnFamilyHandle *>;

struct StandIns {
	Status (*open)(const Options &, Name, OpenedDB);
	Status (*open_families)(const DBOptions &, Name, const Descriptors &, Handles *, OpenedDB);
	Status (*read_only)(const Options &, Name, OpenedDB, bool);
	Status (*read_only_families)(const DBOptions &, Name, const Descriptors &, Handles *,
				     OpenedDB, bool);
	Status (*secondary)(const Options &, Name, Name, OpenedDB);
	Status (*secondary_families)(const DBOptions &, Name, Name, const Descriptors &, Handles *,
				     OpenedDB);
	Status (*destroy)(Name, const Options &, const Descriptors &);
};

/* RocksDB's classes change with each minor version. If @version is another, this says so. */
static inline bool is_built_for(const char *version)
{
	char ours[16];

	snprintf(ours, sizeof(ours), "%d.%d", ROCKSDB_MAJOR, ROCKSDB_MINOR);
	if (!__builtin_strcmp(version, ours))
		return true;
	fprintf(stderr,
		"grafite-rocksdb: the program has RocksDB %s, and runs without filters: these were built for %s\n",
		version, ours);
	return false;
}
} // namespace grafite

extern "C" __attribute__((visibility("default"))) const grafite::StandIns grafite_rocksdb_stand_ins;

#endif

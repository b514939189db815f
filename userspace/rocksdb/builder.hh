/* SPDX-License-Identifier: MIT */
/* Makes the filter of a table: as RocksDB writes it, or from its file. */
#ifndef BUILDER_HH
#define BUILDER_HH

#include <rocksdb/listener.h>

#include "family.hh"

namespace grafite
{
using Filter = Owned<grafite_filter, grafite_filter_free>;

/* Gives the options a collector for this family, in place of any other of the plug-in's. */
void add_collector(ColumnFamilyOptions &options, std::shared_ptr<Family> family);
void remove_collector(ColumnFamilyOptions &options);

/* The filter of the table that this thread has just written, or null. */
Filter collected_filter(const TableFileCreationInfo &table);

/* @go_on is called every so many keys. It may sleep, and ends the work by returning false. */
Status read_filter(const std::string &path, Family &family, bool direct_reads,
		   const std::function<bool()> &go_on, Filter &filter);
} // namespace grafite

#endif

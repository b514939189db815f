grafite-rocksdb(1)

; SPDX-License-Identifier: MIT

# NAME

grafite-rocksdb - run a program with range filters in its RocksDB databases

# SYNOPSIS

*grafite-rocksdb* [*--wait*] _PROGRAM_ [_ARGUMENT_...]

# DESCRIPTION

Runs a program that links RocksDB dynamically, and its children, with a library
that stands in for *rocksdb::DB::Open*. Each table then gets a range filter, and
a scan skips the tables that have no key in its range. The rows stay the same,
and so do the database's files.

A scan has a range if its iterator has a bound in the direction that it goes, or
keeps to the prefix of RocksDB's fixed or capped extractor.

New tables get their filters as they are written. Existing ones are read in the
background. Read-only and secondary instances use the filters that a writer has
left, and build none.

The C API is served too. Transaction databases, DBWithTTL and BlobDB run without
filters, as does a program that links RocksDB statically. So does one with
another minor version of RocksDB than the plug-in was built for, and a message
says so.

# OPTIONS

*--wait*
	Hold each open until the existing tables have their filters, and build
	those at full speed.

*-h*, *--help*
	Print the usage.

# IN A PROGRAM

A C++ program needs no launcher. It includes _<grafite/rocksdb.hh>_, calls
*grafite::Open* in place of *rocksdb::DB::Open*, and links with
*pkg-config --libs grafite-rocksdb*. *OpenForReadOnly*, *OpenAsSecondary* and
*DestroyDB* are there likewise. *grafite::WaitForFilters*(_db_) does what *--wait*
does.

# ENVIRONMENT

*GRAFITE_ROCKSDB_WAIT*
	If set, each open waits as with *--wait*, which sets it.

# FILES

_DATABASE_/.grafite
	The filters. To lose or damage them costs only speed.

_DATABASE_/LOG
	When the database closes, lines marked [grafite] tell what was skipped in
	each column family, and why no more was. While it is open, the property
	*grafite.stats* has the same counters.

# EXIT STATUS

The program's own; 125 if *grafite-rocksdb* itself fails; 126 or 127 if the
program cannot be run or found.

# EXAMPLE

```
grafite-rocksdb --wait db_bench --db=db --use_existing_db \\
	--benchmarks=seekrandom --max_scan_distance=16
grep -F '[grafite]' db/LOG
```

# SEE ALSO

*grafitectl*(8), *libgrafite*(3), *ld.so*(8)

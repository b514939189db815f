#!/bin/bash
# SPDX-License-Identifier: MIT
# Unchanged programs under grafite-rocksdb.
# shellcheck source=userspace/tests/support/tap.sh
. "$(dirname "$0")/../../support/tap.sh"

build=$top/${ROCKSDB_BUILD:-build}
PATH=$build:$build/tests/rocksdb:$PATH

# skips COMMAND...: the client finds its rows, in less than half of the 2,000 blocks that it would.
skips() {
	local said rows blocks
	said=$("$@")
	read -r rows blocks <<<"$said"
	same "$rows" 500
	[ "$blocks" -lt 1000 ] || fail "$*: $blocks blocks"
}

test_the_c_api_is_served() {
	local kind
	client plain db >before
	[ "$(cut -d ' ' -f 2 before)" -gt 1900 ]
	skips grafite-rocksdb --wait client plain db
	grep -q '\[grafite\] \[default\] seeks-filtered 1000, tables-skipped' db/LOG
	skips grafite-rocksdb client read-only db
	skips grafite-rocksdb sh -c 'client secondary db'
	for kind in families{,-read-only,-secondary}; do
		skips grafite-rocksdb client "$kind" db
	done
	prints "$(<before)" client plain db
	grafite-rocksdb client destroy db
	[ ! -e db ]
}

test_it_works_from_a_path_with_a_blank() {
	mkdir 'my tools'
	cp -RL "$build"/{grafite-rocksdb,libgrafite-rocksdb.so.1,grafite} 'my tools'
	client plain db
	skips 'my tools/grafite-rocksdb' --wait client plain db
}

test_rocksdbs_own_layers_pass_through() {
	local kind
	for kind in ttl optimistic pessimistic; do
		prints "$(client $kind plain-$kind)" grafite-rocksdb --wait client $kind $kind
		[ ! -e $kind/.grafite ]
	done
}

# Debian's db_bench has another RocksDB than a build for one of conda-forge's.
test_db_bench_is_served_or_told_why_not() {
	local options=(--db=db --num=1000000 --seed=1 --max_scan_distance=2 --reads=1000)
	db_bench "${options[@]}" --benchmarks=fillrandom,flush --writes=20000
	options+=(--use_existing_db --benchmarks=seekrandom)
	db_bench "${options[@]}" | grep -o '(.* found)' >before
	grafite-rocksdb --wait db_bench "${options[@]}" 2>said | grep -o '(.* found)' | diff before -
	if [ "$build" = "$top/build" ]; then
		grep -q '\[grafite\] \[default\] seeks-filtered .* tables-skipped' db/LOG
	else
		grep -q 'has RocksDB 7.8, and runs without filters: these were built for 1' said
		[ ! -e db/.grafite ]
	fi
}

with_debians_rocksdb() {
	[ "$build" = "$top/build" ] || skip "this needs the build for Debian's RocksDB"
}

test_ldb_runs_as_ever() {
	with_debians_rocksdb
	client plain db
	prints "$(ldb --db=db scan --from=0000 --to=0100)" grafite-rocksdb ldb --db=db scan --from=0000 --to=0100
}

test_the_demo_finds_the_same_rows_in_fewer_blocks() {
	with_debians_rocksdb
	"$top/userspace/demo/rocksdb" | tee /dev/stderr | awk '/scans find rows/ { found[++n] = $(NF - 6); blocks[n] = $(NF - 2) }
		END { exit !(found[1] && found[1] == found[2] && 2 * blocks[2] < blocks[1]) }'
}

test_the_manuals_program_links_the_installed_library() {
	local flags
	with_debians_rocksdb
	MAKEFLAGS='' make -C "$top" install install-rocksdb PREFIX="$PWD/usr"
	# shellcheck disable=SC2016 # The quotes are Markdown's.
	sed -n '/^```cpp/,/^```/ { /^```/!p }' "$top/docs/rocksdb.md" >mail.cc
	read -ra flags < <(PKG_CONFIG_PATH=usr/lib/pkgconfig pkg-config --cflags --libs grafite-rocksdb)
	g++ -std=c++17 mail.cc "${flags[@]}"
	prints Hello env LD_LIBRARY_PATH=usr/lib ./a.out
	grep -q '\[grafite\]' mail/LOG
}

test_a_program_without_rocksdb_gets_no_library_but_the_preloaded_one() {
	grafite-rocksdb cat /proc/self/maps | grep -oE '[^/]*(rocksdb|stdc\+\+)[^/]*\.so[^/]*$' |
		sort -u | diff - <(echo rocksdb-preload.so)
	refuses 3 '' grafite-rocksdb -- sh -c 'exit 3'
	refuses 125 'name a program' grafite-rocksdb --wait
	refuses 125 "no option '--fast'" grafite-rocksdb --fast true
	refuses 127 'not found' grafite-rocksdb ./absent
}

# What the plug-in's class inherits from DB, RocksDB's own class must not have overridden.
test_every_call_is_passed_on() {
	local library
	library=$(ldd "$build/libgrafite-rocksdb.so" | awk '/librocksdb/ { print $3 }')
	nm -C "$build/libgrafite-rocksdb.so" >symbols
	sed -n 's/.* grafite::WholeStackableDB:://p' symbols | sort -u >passed
	sed -n 's/.* rocksdb::DB:://p' symbols | sort -u | comm -23 - passed >inherited
	nm -DC "$library" | sed -nE 's/^[0-9a-f]* . rocksdb::DBImpl(ReadOnly|Secondary)?:://p' |
		sort -u >overridden
	[ -s inherited ]
	[ -s overridden ]
	prints '' comm -12 inherited overridden
}

tap_main "$@"

#!/bin/bash
# SPDX-License-Identifier: MIT
# A directory whose files are added by name, and the recipe that they share.
# shellcheck source=userspace/tests/support/cli.sh
. "$(dirname "$0")/../../support/cli.sh"
# shellcheck source=userspace/tests/support/directory.sh
. "$top/userspace/tests/support/directory.sh"

orders() {
	mkdir db
	printf 'order_id,customer\n100,1\n300,3\n' >db/a.csv
	printf 'order_id,customer\n200,2\n' >db/b.csv
	grafitectl add db db/{a,b}.csv --key order_id
}

test_several_files_are_one_commit() {
	orders
	echo 400,4 >db/c.csv
	printf '500,5\nsix,6\n' >db/bad.csv
	refuses 1 'bad.csv: line 2' grafitectl add db db/c.csv db/bad.csv
	refuses 1 "'a.csv' is extent 1 already" grafitectl add db db/c.csv db/a.csv
	refuses 1 'no extent 9' grafitectl add db db/c.csv --drop 2,9
	refuses 1 'a file that is there' grafitectl add db <(echo 1,1)
	echo 1,1 >outside
	refuses 1 'no regular file in db' grafitectl add db outside
	has '100,1 200,2 300,3' 0 999
	grafitectl add db db/c.csv --drop 2
	has '100,1 300,3 400,4' 0 999
	[ -e db/b.csv ]
}

test_a_file_that_disagrees_with_the_recipe_is_refused() {
	orders
	printf 'customer,order_id\n2,2000\n' >db/c.csv
	refuses 1 'order_id|column' grafitectl add db db/c.csv
	refuses 1 'order_id|column' grafitectl add db db/c.csv --key 1
	refuses 1 'recipe' grafitectl add db db/c.csv --type bytes
	: >db/empty.csv
	refuses 1 'allow-empty' grafitectl add db db/empty.csv
	same "$(states)" 'ok a.csv ok b.csv'
}

test_bounds_are_spelled_as_the_keys() {
	mkdir db
	echo deadbeef,b >db/a
	grafitectl add db db/a --type bytes --encoding hex --key 1 --no-header
	has deadbeef,b deadbeef deadbeef
}

test_rows_are_never_joined() {
	mkdir db
	printf 1,10 >db/1
	printf 2,20 >db/2
	grafitectl add db db/{1,2} --key 1
	prints $'1,10\n2,20' grafitectl read db 1 2
	has '1,10 2,20' 1 2
	printf '\1\1\1\1\1\1\1\1' | tee db/3 >db/4
	grafitectl add db db/{3,4} --format u64le --keyspace 1
	grafitectl read db 0 0xffffffffffffffff --keyspace 1 | cmp - <(cat db/{3,4})
}

test_repair_keeps_a_first_row_that_was_a_header() {
	mkdir db
	printf 'name,v\nann,1\n' >db/a
	grafitectl add db db/a --type bytes --key 1 --header
	printf 'carl,3\ndan,4\n' >db/a
	refuses 1 'header' grafitectl repair db 1
	grafitectl repair db 1 --no-header
	has carl,3 carl carl
}

test_a_renamed_file_is_followed_and_a_lost_one_is_named() {
	orders
	mv db/a.csv db/old.csv
	has 100,1 100 100
	same "$(states)" 'ok old.csv ok b.csv'
	mv db/old.csv away
	refuses 6 "'old.csv' is gone.*drop extent 1" grafitectl read db 150 150 --rows
	refuses 6 'is gone' grafitectl repair db --all
	cp away db/old.csv
	same "$(states)" 'ok old.csv ok b.csv'
}

test_a_rotated_file_loses_no_row() {
	orders
	mv db/a.csv db/a.csv.1
	echo 150,new >db/a.csv
	refuses 6 "'a.csv' was renamed.*repair --all" grafitectl read db 100 150 --rows
	grafitectl repair db --all
	has '100,1 150,new' 100 150
	mv db/b.csv db/b.csv.1
	echo 250,new >db/b.csv
	strace -o calls -e trace=statx -E ASAN_OPTIONS=detect_leaks=0 grafitectl add db db/b.csv
	lacks calls '"a\.csv'
	has '200,2 250,new' 200 250
	mv db/b.csv.1 db/b.csv.2
	mv db/b.csv db/b.csv.1
	echo 260,newer >db/b.csv
	grafitectl add db db/b.csv
	has '200,2 250,new 260,newer' 200 260
}

test_a_file_is_followed_into_a_subfolder() {
	orders
	mkdir -p db/old/2026
	mv db/a.csv db/old/2026/
	echo 150,new >db/a.csv
	refuses 6 "'a.csv' was renamed" grafitectl read db 100 100 --rows
	grafitectl repair db --all
	mv db/old db/archive
	has '100,1 150,new' 100 150
	mv db/archive volume
	ln -s ../volume db/archive
	mv volume/2026/a.csv volume/2026/a.csv.1
	echo 160,newer >volume/2026/a.csv
	refuses 6 'was renamed' grafitectl read db 100 100 --rows
	refuses 1 'each ID once' grafitectl drop db 1 1
}

test_a_backup_by_links_costs_no_filter() {
	orders
	cp -al db backup
	rm -r backup
	prints '' grafitectl query db 150 150
}

test_verify_fails_on_a_damaged_copy() {
	orders
	mv db original
	cp -a original db
	overwrite db/b.csv 'order_id,customer\n900'
	refuses 6 'extent 2 .* is not what' grafitectl verify db
	has 900,2 900 900
	grafitectl repair db 2
	prints $'0\t1\tok\tok\n0\t2\tok\tok' grafitectl verify db
}

test_a_file_with_a_writer_is_refused() {
	orders
	exec 3>db/c.csv
	echo 400,4 >&3
	refuses 5 'open for writing' grafitectl add db db/c.csv
}

test_keyspaces_come_and_go() {
	orders
	grafitectl add db db/a.csv --key customer --keyspace 7
	has 300,3 3 3 --keyspace 7
	same "$(grafitectl keyspaces db | cut -f 1,5)" $'0\t2\n7\t1'
	mv db/a.csv away
	refuses 6 'drop extent 1 --keyspace 7' grafitectl read db 3 3 --keyspace 7
	mv away db/a.csv
	: >db/.grafite/7.head
	refuses 6 'drop --all --keyspace 7' grafitectl read db 3 3 --keyspace 7
	grafitectl drop db --all
	refuses 6 'does not mean "empty"' grafitectl query db 1 1
	grafitectl drop db --all --keyspace 7
	same "$(ls -A db)" $'a.csv\nb.csv'
}

tap_main "$@"

#!/bin/bash
# SPDX-License-Identifier: MIT
# The folder .grafite: its golden copies, damage to it, and who can learn what from it.
# shellcheck source=userspace/tests/support/cli.sh
. "$(dirname "$0")/../../support/cli.sh"
# shellcheck source=userspace/tests/support/directory.sh
. "$top/userspace/tests/support/directory.sh"

golden=$top/userspace/tests/golden

unpack() {
	rm -rf db
	mkdir db
	tar -xzf "$golden/$1.tar.gz" -C db
}

has_the_golden_rows() {
	has '"a;b";2026-04-03T10:00:00Z'$'\r' 2026-04-03 2026-04-03T11:00
	has 'd;2026-05-01T00:00:00Z' 2026-04-04 2026-05-01
	has $'deadbeef\t1' de df --keyspace 1
	prints ' ann ,1' grafitectl read db --prefix ' ' --no-trim --keyspace 2 --rows
	has '2 3' 2 3 --keyspace 3
}

takes_more_rows() {
	printf 'note;at\ne;2026-06-01T00:00:00Z\n' >db/june.csv
	grafitectl add db db/june.csv
	has 'e;2026-06-01T00:00:00Z' 2026-05-02 2026-07-01
	same "$(grafitectl list db | cut -f 4 | sort -u)" ok
	printf 'deadc0de\t3\n' >db/more.tsv
	grafitectl add db db/more.tsv --keyspace 1 --json >added
	holds added '.id == "41"'
	has $'deadbeef\t1 deadc0de\t3' de df --keyspace 1
}

test_the_golden_folders_open_whole_and_take_more_rows() {
	local name
	for name in directory-1 directory-2; do
		unpack $name
		has_the_golden_rows
		same "$(states)" 'ok 2026/april.csv ok 2026/may.csv'
		takes_more_rows
		same "$(find db -name '*.run')" ''
	done
	same "$(keyspace=4 states)" 'ok unfiltered'
	echo 9 >db/unknown
	has '5 9' 5 9 --keyspace 4
}

test_the_golden_records_keep_their_filters() {
	mkdir db
	cp -r "$golden/records-1" db/.grafite
	seq 10 10 50 >db/a
	printf 'a/1\nb/1\n' >db/paths
	has 30 21 39
	prints b/1 grafitectl read db --keyspace 7 --prefix b/ --rows
	truncate -s 30 db/.grafite/0.head
	refuses 6 'damaged' grafitectl query db 1 1
}

test_a_migration_survives_a_kill() {
	local call n kills=0
	# The tool without sanitizers starts ten times as fast.
	PATH=$top/build:$PATH
	for call in pwrite64 ftruncate fdatasync fsync renameat unlinkat; do
		for ((n = 1; ; n++)); do
			unpack directory-1
			killed_at $call $n query db 2026-01-01 2026-01-01 || break
			((++kills))
			same "$(states)" 'ok 2026/april.csv ok 2026/may.csv'
			has_the_golden_rows
			takes_more_rows
		done
	done
	((kills > 15))
}

two_files() {
	rm -rf db
	mkdir db
	echo 1,a >db/1.csv
	echo 7,b >db/2.csv
	grafitectl "$@" --key 1
}

test_a_lost_or_damaged_file_never_hides_a_row() {
	local part harm
	for harm in rm 'truncate -s -1' 'shred -n 1 -x'; do
		for part in head members; do
			two_files add db db/{1,2}.csv
			$harm db/.grafite/*.$part
			refuses 6 'lost, damaged.*drop --all' grafitectl read db 7 7
			refuses 6 'lost, damaged' grafitectl add db db/1.csv --key 1
			refuses 6 'lost, damaged' grafitectl sync db --match '1.*' --key 1
			grafitectl drop db --all
			grafitectl add db db/{1,2}.csv --key 1
			has 7,b 7 7
		done
		for part in members bounds filters; do
			two_files sync db --match '*.csv'
			$harm db/.grafite/*.$part
			has 7,b 7 7
			synced 2
			prints '' grafitectl query db 2 6
		done
	done
}

# As if the logs had been written anew.
rename_epoch() {
	local log
	for log in db/.grafite/0-*; do mv "$log" "db/.grafite/0-1.${log##*.}"; done
}

test_an_outdated_head_is_noticed() {
	two_files add db db/1.csv
	cp db/.grafite/0.head old
	grafitectl add db db/2.csv
	cp old db/.grafite/0.head
	refuses 6 'out of date' grafitectl read db 7 7

	two_files sync db --match '1.*'
	cp db/.grafite/0.head old
	grafitectl add db db/2.csv
	cp old db/.grafite/0.head
	refuses 6 'out of date' grafitectl sync db --match '1.*'
	rename_epoch
	refuses 6 'out of date' grafitectl read db 7 7
}

test_the_logs_do_not_grow_without_end() {
	local i
	two_files sync db --match '*.csv'
	for i in {1..40}; do
		seq -f "%g$i,x" 1 7 70000 >db/2.csv
		"$top/build/grafitectl" sync db --bits 64 --hash
	done
	(($(du -sk db/.grafite | cut -f 1) < 800))
	has 1,a 1 1
	prints '' grafitectl query db 2 6
}

as_nobody() {
	setpriv --reuid 65534 --regid 65534 --clear-groups "$@"
}

test_other_users_get_the_rows_and_never_the_filters() {
	[ "$(id -u)" = 0 ] || skip "only root can be two users"
	mkdir -p db/hr
	chmod 755 . db db/hr
	cp "$top/build/grafitectl" tool
	echo 4111111111111111,a >db/hr/cards
	grafitectl add db db/hr/cards --key 1
	prints 4111111111111111,a as_nobody ./tool read db 0 9999999999999999 --rows
	refuses 2 'only the owner' as_nobody ./tool drop db 1
	refuses 2 'only the owner' as_nobody ./tool verify db
	chmod 600 db/hr/cards
	same "$(as_nobody ./tool list db | cut -f 4-7)" $'stale\t0\t-\t-'
	refuses 2 'cards: Permission denied' as_nobody ./tool read db 1 1
	same "$(as_nobody find db/.grafite -type f -readable -printf '%f\n' | sed 's/.*\.//' | sort | xargs)" \
		'head members'
	chmod 700 db/hr
	refuses 2 'Permission denied' as_nobody ./tool list db
}

test_root_gives_the_owner_no_filter_of_a_file_that_is_closed_to_them() {
	[ "$(id -u)" = 0 ] || skip "only root can be two users"
	mkdir db
	echo 1 | tee db/closed.log >db/open.log
	chown 65534 db
	chgrp 65534 db/closed.log
	chmod 604 db/closed.log
	chmod 644 db/open.log
	synced 1 --match '*.log'
	same "$(states)" 'stale closed.log ok open.log'
}

test_names_in_a_closed_subfolder_stay_secret() {
	mkdir -p db/hr/2026
	chmod 755 db db/hr/2026
	chmod 700 db/hr
	echo 1 | tee db/open.log >db/hr/2026/layoffs.log
	synced 1 --match '*.log'
	same "$(stat -c %a db/.grafite)" 755
	grafitectl add db db/hr/2026/layoffs.log
	same "$(stat -c %a db/.grafite)" 700
	echo 2 >db/later.log
	grafitectl sync db
	same "$(stat -c %a db/.grafite)" 700
}

test_root_tells_a_user_no_keys_that_are_closed_to_them() {
	[ "$(id -u)" = 0 ] || skip "only root can be two users"
	mkdir db
	echo 1 >db/own
	(umask 077 && echo 2 >db/secret)
	chown 65534 db db/own
	synced 1 --match '*'
	same "$(states)" 'ok own stale secret'
	same "$(find db/.grafite ! -user 65534)" ''
}

tap_main "$@"

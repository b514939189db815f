#!/bin/bash
# SPDX-License-Identifier: MIT
# A directory whose files are found by a pattern: read is right between syncs.
# shellcheck source=userspace/tests/support/cli.sh
. "$(dirname "$0")/../../support/cli.sh"
# shellcheck source=userspace/tests/support/directory.sh
. "$top/userspace/tests/support/directory.sh"

logs() {
	mkdir db
	printf '1,a\n5,a\n9,a\n' >db/a.log
	printf '6,b\n2,b\n' >db/b.log
	echo 5,not a log >db/readme
	synced 2 --match '*.log*' --key 1 "$@"
}

test_only_a_hit_is_read() {
	logs
	has '5,a 6,b' 3 8
	prints '' grafitectl query db 3 4
	synced 0
	strace -f -o calls -e trace=openat -E ASAN_OPTIONS=detect_leaks=0 grafitectl sync db
	lacks calls '\.log"'
}

test_a_new_or_growing_file_is_searched_whole() {
	logs
	echo 3,new >db/c.log
	echo 4,more >>db/a.log
	has '3,new 4,more' 3 4
	same "$(states)" 'stale a.log ok b.log stale c.log'
	synced 2
	has '3,new 4,more' 3 4
	prints '' grafitectl query db 7 8
}

test_a_change_of_the_same_size_and_time_is_noticed() {
	logs
	touch -r db/a.log time
	overwrite db/a.log '3'
	touch -r time db/a.log
	has 3,a 3 3
	sed -i s/6/7/ db/b.log
	has 7,b 7 7
}

test_rotation_keeps_filters_and_deletion_takes_rows() {
	logs
	mv db/a.log db/a.log.1
	echo 5,fresh >db/a.log
	has '5,a 5,fresh' 5 5
	synced 1
	gzip db/a.log.1
	has '5,fresh 5,a' 5 5
	synced 1
	prints '' grafitectl query db 3 4
	prints $'5,fresh\n1,a\n5,a\n9,a' grafitectl read db 5 5
	rm db/a.log.1.gz
	mv db/b.log db/b.old
	has 5,fresh 0 9
}

test_rows_count_once_while_gzip_works_on_them() {
	logs
	gzip <db/a.log >packed
	exec 3>db/a.log.gz
	head -c -9 packed >&3
	has '1,a 2,b 5,a' 1 5
	synced 0
	tail -c 9 packed >&3
	has '1,a 2,b 5,a' 1 5
	gzip <<<3,more >&3
	has 3,more 3 3
	exec 3>&-
	rm db/a.log
	has '1,a 2,b 3,more 5,a' 1 5
}

test_rows_count_once_while_gunzip_works_on_them() {
	logs
	cp db/a.log plain
	gzip db/a.log
	grafitectl sync db
	exec 3>db/a.log
	head -c -2 plain >&3
	has '1,a 2,b 5,a' 1 5
	tail -c 2 plain >&3
	has '1,a 2,b 5,a' 1 5
	exec 4>>db/a.log.gz
	has '1,a 2,b 5,a' 1 5
	exec 4>&-
	echo 3,more >&3
	has 3,more 3 3
	exec 3>&-
	rm db/a.log.gz
	has '1,a 2,b 3,more 5,a' 1 5
}

test_a_copy_needs_no_new_filter_unless_it_differs() {
	logs
	mv db original
	cp -a original db
	overwrite db/b.log '7'
	has 7,b 7 7
	same "$(states)" 'ok a.log stale b.log'
	cp original/b.log db/
	synced 0
	same "$(states)" 'ok a.log ok b.log'
}

test_a_file_counts_once_under_all_its_names() {
	logs
	ln db/a.log db/hard.log
	ln -s b.log db/current.log
	echo 5,elsewhere >outside
	ln -s ../outside db/outside.log
	has '5,a 5,elsewhere 6,b' 5 6
	synced 1
	overwrite outside 7
	has 7,elsewhere 7 7
	rm outside
	refuses 6 'outside.log: is a link to nothing' grafitectl read db 7 7 --rows
}

test_a_file_with_a_writer_gets_no_filter_and_the_writer_goes_on() {
	logs
	exec 3>>db/c.log
	printf '3,c\n4' >&3
	synced 0
	has 3,c 3 4
	echo ,c >&3
	has '3,c 4,c' 3 4
	exec 3>&-
	synced 1
}

test_writers_that_open_for_each_line_never_fail() {
	logs
	(for i in {100..399}; do echo "$i,w" >>db/w.log; done) &
	for _ in 1 2 3 4 5; do grafitectl sync db; done
	wait $!
	same "$(grafitectl read db 100 399 --rows | wc -l)" 300
}

test_half_a_line_is_left_out_only_while_the_file_is_being_written() {
	local half
	mkdir db
	printf 'name,id\nann,1\n' >db/a.csv
	grafitectl sync db --match '*.csv*' --key id
	for half in nam 'name,id\nbo' 'name,id\rbob,' 'name,id\n"bob'; do
		exec 7>db/b.csv
		printf '%b' "$half" >&7
		has ann,1 0 9
		exec 7>&-
		refuses 1 'b.csv: line' grafitectl read db 0 9 --rows
	done
	exec 7>db/b.csv
	printf 'name,id\rbob,x\reve,3' >&7
	refuses 1 'b.csv: line 2' grafitectl read db 0 9 --rows
	exec 7>db/b.csv
	{ echo name,id && seq -f x,%g 2000 && echo 2000,Total; } | gzip >&7
	refuses 1 "b.csv: line 2002: key 'Total'" grafitectl read db 0 9 --rows
}

test_half_a_binary_key_is_left_out_while_the_file_is_being_written() {
	mkdir db
	exec 7>db/keys
	printf '\1\0\0\0\0\0\0\0\2\0' >&7
	grafitectl sync db --match keys --format u64le
	same "$(grafitectl read db 0 9 --rows | od -An -tu8 | xargs)" 1
}

test_a_link_to_a_folder_that_is_gone_is_an_error() {
	mkdir db volume
	echo 1,a >volume/a.log
	ln -s ../volume db/log
	grafitectl sync db --match 'log/*.log*' --key 1
	mv volume away
	refuses 6 'db/log: is a link to nothing' grafitectl read db 0 9 --rows
	refuses 6 'db/log: is a link to nothing' grafitectl sync db
	mv away volume
	has 1,a 0 9
}

test_an_editors_backup_of_an_added_file_doubles_no_row() {
	local pattern
	for pattern in '*.csv' '*.log'; do
		rm -rf db && mkdir db
		printf '1,a\n2,typo\n' >db/a.csv
		grafitectl add db db/a.csv --key 1
		grafitectl sync db --match "$pattern" --allow-empty
		sed -i.bak s/typo/b/ db/a.csv
		refuses 6 'has taken its name' grafitectl sync db
		refuses 6 'has taken its name' grafitectl read db 0 9 --rows
		[ "$pattern" = '*.csv' ] || grafitectl repair db --all
		grafitectl drop db 1
		has '1,a 2,b' 0 9
	done
}

test_an_added_file_cannot_be_dropped_once_it_matches() {
	mkdir db
	echo 1,a >db/a.tmp
	grafitectl add db db/a.tmp --key 1
	grafitectl sync db --match '*.csv' --allow-empty
	mv db/a.tmp db/a.csv
	refuses 1 'for as long as it matches' grafitectl drop db 1
}

test_an_option_of_a_later_sync_reaches_a_live_log() {
	mkdir db
	printf '1,a\n2,b\n' >db/a.log
	grafitectl sync db --match '*.log' --key 1
	exec 7>>db/a.log
	echo 3,c,d >&7
	refuses 1 --ragged grafitectl read db 0 9 --rows
	grafitectl sync db --ragged
	has '1,a 2,b 3,c,d' 0 9
	exec 7>&-
	grafitectl repair db --all --format text
	has 3,c,d 3 3
}

test_the_option_of_one_added_file_does_not_reach_another() {
	mkdir db
	printf 'k,v\n"ann",1\n' >db/a.csv
	printf 'k,v\nbob,"Hi" he said\n' >db/b.csv
	grafitectl add db db/a.csv --type bytes --key k
	grafitectl add db db/b.csv --no-quotes
	echo eve,2 >>db/a.csv
	has '"ann",1' ann ann
	grafitectl sync db --match a.csv --type bytes --key k --keyspace 1
	grafitectl add db db/b.csv --no-quotes --keyspace 1
	echo eve,3 >>db/a.csv
	has '"ann",1' ann ann --keyspace 1
}

test_a_stray_link_to_nothing_is_no_folder_of_runs() {
	mkdir db volume
	echo 1,a >volume/a.log
	ln -s ../volume db/host
	ln -s nowhere db/latest
	grafitectl sync db --match '*/*.log' --key 1
	has 1,a 0 9
	mv volume away
	refuses 6 'db/host: is a link to nothing' grafitectl read db 0 9 --rows
}

test_a_lack_of_descriptors_costs_no_filter() {
	logs
	ASAN_OPTIONS=detect_leaks=0 refuses 6 'bounds: Too many open files' strace -o /dev/null \
		-P "$(basename db/.grafite/*.bounds)" -e inject=openat:error=EMFILE:when=1 \
		grafitectl read db 3 4
	same "$(states)" 'ok a.log ok b.log'
}

test_a_sync_that_waits_for_the_first_keeps_its_recipe() {
	mkdir db other other/.grafite db/.grafite
	grafitectl sync other --match '*.log' --key 2 --allow-empty
	exec 7>db/.grafite/lock
	flock 7
	grafitectl sync db 7>&- &
	until grep -q -- "-> FLOCK .* $! " /proc/locks; do kill -0 $! && sleep 0.05; done
	cp other/.grafite/0* db/.grafite
	exec 7>&-
	wait $!
	echo a,1 >db/a.log
	has a,1 0 9
}

test_a_header_that_read_is_told_of_takes_no_row_away() {
	logs
	printf '3,x\n4,y\n' >db/c.log
	has 3,x 3 3 --header
	grafitectl sync db --match '*.log' --type bytes --key 2 --no-header --keyspace 1
	echo 7,z >db/d.log
	has 7,z z z --header --keyspace 1
}

test_verify_takes_a_truncated_log_for_no_damage() {
	logs
	cp db/a.log db/a.log.1
	: >db/a.log
	grafitectl verify db
	grafitectl sync db --immutable
	: >db/b.log
	refuses 6 'is not what' grafitectl verify db
}

test_files_are_checked_once_they_are_no_longer_immutable() {
	mkdir db
	echo 1,a >db/a.log
	grafitectl sync db --match '*.log' --key 1 --immutable
	overwrite db/a.log 7
	mv db/a.log db/b.log
	grafitectl sync db
	grafitectl sync db --match '*.log'
	has 7,a 7 7
}

test_advice_names_the_keyspace() {
	mkdir db
	echo 1,a >db/a.log
	grafitectl sync db --match '*.log' --key 1 --keyspace 7
	refuses 1 "drop --all --keyspace 7'" grafitectl sync db --match '*.csv' --keyspace 7
	refuses 1 "drop --all --keyspace 7'" grafitectl sync db --key 2 --keyspace 7
	overwrite db/a.log '2,a\nx,b\n'
	refuses 1 "sync --keyspace 7'" grafitectl read db 0 9 --rows --keyspace 7
	refuses 1 'keyspace 7 was not changed' grafitectl repair db --all
	refuses 6 "repair --all --keyspace 7'" grafitectl verify db
}

test_a_file_that_is_no_rows_is_named() {
	logs
	printf '3,c\nthree,c\n' >db/c.log
	refuses 1 'c.log: line 2' grafitectl read db 3 3 --rows
	refuses 1 'c.log: line 2' grafitectl sync db
	: >db/c.log
	synced 1
	mkfifo db/d.log
	refuses 1 'd.log.*no regular file' grafitectl query db 3 3
}

test_a_pattern_that_would_hide_files_is_refused() {
	mkdir db
	echo 1 >db/a.log
	refuses 1 'no file matches' grafitectl sync db --match '*.lgo'
	refuses 1 'no pattern' grafitectl sync db --match '../*'
	refuses 1 'in quotes' grafitectl sync db --match a.log b.log
	refuses 6 'sync --match' grafitectl sync db
	refuses 1 'a.log' grafitectl sync db --match '*.log' --type ip
	same "$(ls -A db)" a.log
	synced 1 --match '*.log'
	refuses 1 "'a.log' is a run by the pattern.*drop --all" grafitectl sync db --match '*.gz'
	refuses 1 'for as long as it matches' grafitectl drop db 1
	synced 0 --match '*.log*'
}

test_subfolders_and_files_that_are_yet_to_come() {
	mkdir db
	synced 0 --match 'host*/*.log' --key id --allow-empty
	has '' 1 9
	mkdir db/host1 db/host2 db/other
	printf 'v,id\na,1\n' | tee db/host1/x.log >db/other/x.log
	synced 1
	printf 'b,2\n' >db/host2/x.log
	has 'a,1 b,2' 1 9
}

test_immutable_files_are_looked_at_only_when_a_name_changes() {
	logs --immutable
	strace -o calls -e trace=statx -E ASAN_OPTIONS=detect_leaks=0 grafitectl query db 3 4
	lacks calls '\.log"'
	rm db/a.log
	printf '3,x\n5,x\n9,x\n' >db/a.log
	has 3,x 3 4
}

test_the_owners_word_hides_no_earlier_change_and_no_other_name() {
	logs
	overwrite db/a.log 3
	synced 1 --immutable
	has 3,a 3 3
	echo 4,kept >db/kept
	grafitectl add db db/kept --id 9
	ln db/kept db/c.log
	synced 0
	grafitectl drop db 9
	has 4,kept 4 4
}

test_a_batch_gets_each_ranges_rows_in_order() {
	mkdir db
	seq 0 3 30000 >db/sorted
	seq 0 5 30000 | shuf --random-source=db/sorted >db/shuffled
	synced 2 --match 's*'
	seq 0 7 30000 >db/since
	awk 'BEGIN { for (i = 0; i < 300; i++) print (lo = i * 7919 % 30000), lo + i % 50 * (i % 7) }' >ranges
	sort -n db/s* | awk 'NR == FNR { rows[$1] = rows[$1] $0 "\n"; next }
		{ for (k = $1; k <= $2; k++) printf "%s", rows[k] }' - ranges >wanted
	grafitectl read db --ranges ranges --rows | cmp - wanted
	TMPDIR=. grafitectl read db --ranges <(cat ranges{,,,,,,,,,,,}) --rows --memory 1M |
		cmp - <(cat wanted{,,,,,,,,,,,})
}

test_overlapping_prefixes_each_get_their_rows() {
	mkdir db
	printf '%s\n' a ab abc abd b ba >db/words
	synced 1 --match words --type bytes --no-header
	same "$(grafitectl read db --prefixes <(printf '%s\n' abc a b ab c) --rows | xargs)" \
		'abc a ab abc abd b ba ab abc abd'
}

# The sanitizers' own memory would hide the tool's, which is 4 MiB before it reads a row.
test_read_keeps_to_its_memory() {
	local order
	mkdir db
	for order in 1 7919; do
		awk -v step=$order 'BEGIN { for (i = 0; i < 100000; i++) printf "%d,%0290d\n", i * step % 100003, i }' >db/rows
		"$top/build/grafitectl" sync db --match rows --key 1
		TMPDIR=. command time -f %M -o peak "$top/build/grafitectl" read db 0 999999 --rows --memory 2M | wc -l >count
		((100000 == $(<count) && $(<peak) < 12 * 1024)) || fail "$(<count) rows took $(<peak) KiB"
	done
}

test_byte_keys_get_cuts_unless_the_recipe_has_none() {
	local keyspace
	mkdir db
	seq -f 'user%g/mail/' 1000 2 1400 | sed 'h;s/$/1/;p;g;s/$/2/' >rows
	echo first/row >db/first.txt
	synced 1 --match '*.txt' --type bytes --no-header
	synced 1 --match '*.txt' --type bytes --no-header --keyspace 1 --cut none
	cp rows db/later.txt
	seq -f 'user%g/' 1001 2 1399 >absent
	for keyspace in 0 1; do
		synced 1 --keyspace $keyspace
		grafitectl query db --prefixes absent --keyspace $keyspace | wc -l >hits.$keyspace
	done
	(($(<hits.0) < 20 && $(<hits.1) == 200)) || fail "$(cat hits.*)"
}

test_more_files_than_may_be_open() {
	mkdir db
	seq 200 | split -l 1 - db/part
	ulimit -n 32
	synced 200 --match 'part*'
	sed -i 's/$/0/' db/part*
	same "$(grafitectl read db 10 2000 --rows | wc -l)" 200
	grafitectl repair db --all
	prints '' grafitectl query db 11 19
}

tap_main "$@"

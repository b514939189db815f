#!/bin/bash
# SPDX-License-Identifier: MIT
# Logs in a directory, read back by the minute: with a filter, with none, and in gzip.
# shellcheck source=userspace/tests/support/cli.sh
. "$(dirname "$0")/../../support/cli.sh"

START=1775210400 # 2026-04-03T10:00:00Z

# rows ZONE FORMAT FIRST LAST: as date(1) prints every third of these seconds from START on.
rows() {
	seq -f @%.0f $((START + $3)) 3 $((START + $4)) | TZ=$1 LC_ALL=C date -f - +"$2"
}

# minute N: it has the rows that "$log" makes for it.
minute() {
	grafitectl read db "2026-04-03T10:$1" "2026-04-03T10:$(($1 + 1))" --exclusive --rows >got
	"${log[@]}" $((60 * $1)) $((60 * $1 + 59)) | cmp - got
}

# reads_back HEADING FOOTING OPTION...: each file of the log stands between the first two.
reads_back() {
	local first
	mkdir db
	for first in 600 1200 1800; do
		{ printf '%b' "$1" && "${log[@]}" $first $((first + 599)) && printf '%b' "$2"; } >$first.log
	done
	mv 600.log db/log.2
	gzip <1200.log >db/log.1.gz
	grafitectl sync db --match 'log*' --fences 512 "${@:3}"
	mv 1800.log db/log
	: >db/log.new
	minute 13
	minute 25
	minute 37
	grafitectl sync db
	minute 37
	[ "$(grafitectl read db 2026-04-03T10:13 2026-04-03T10:14 | wc -c)" -lt $(($(wc -c <db/log.2) / 4)) ]
	prints '' grafitectl query db 2026-04-04 2026-04-04
	grafitectl read db 2026-04-03 2026-04-03 --rows | cmp - <("${log[@]}" 600 2399)
}

test_dpkg() {
	log=(rows UTC '%F %T status installed vim:amd64 2:9.0-%s')
	reads_back '' '' --type time --separator space --ragged --key 1-2
}

test_a_web_server() {
	log=(rows CEST-2 '10.0.0.9 - - [%d/%b/%Y:%T %z] "GET /\"%s HTTP/1.1" 200 5 "-" "a (b; c, d)"')
	reads_back '' '' --time-format '[%d/%b/%Y:%H:%M:%S %z]' --separator space --ragged --key 4-5
}

test_the_journal() {
	log=(rows EST5 '%FT%T%z host app[7]: failed: "%s%n                at a.b(C.java:1)%n%n-- Boot 3f2a --')
	reads_back '-- Boot 77c1 --\n' '' --type time --separator space --ragged --key 1 --continued
}

test_zeek() {
	log=(rows UTC '%s.015046%tC%s%t10.0.0.9%ta,b')
	reads_back '#separator \\x09\n#set_separator\t,\n#fields\tts\tuid\tfrom\ttags\n' \
		'#close\t2026-04-03-11-00-00\n' --time-format s --key 1
	same "$(grafitectl read db $((START + 603)) $((START + 604)) --rows)" "$("${log[@]}" 603 603)"
}

test_the_hole_of_a_crash_or_a_truncation_hides_no_row() {
	mkdir db
	{ head -c 300000 /dev/zero && echo 1 a && head -c 5000 /dev/zero && echo 2 b && head -c 99 /dev/zero; } >db/log.1
	grafitectl sync db --match 'log*' --separator space --key 1
	cp db/log.1 db/log
	prints $'1 a\n1 a\n2 b\n2 b' grafitectl read db 1 2 --rows
	{ head -c 5000 /dev/zero && printf 'ann,1\nbob,2\n'; } >table
	refuses 1 'there are 2 columns' grafitectl build table --type bytes -o table.grf
	{ printf '1 a\n2 half' && head -c 5000 /dev/zero && echo 3 c; } >db/log
	refuses 1 "line 2: has a NUL.* tr '.0' '.n'" grafitectl read db 3 3 --rows
	tr '\0' '\n' <db/log >mended && mv mended db/log
	prints '3 c' grafitectl read db 3 3 --rows
}

test_options_that_would_find_nothing_are_refused() {
	mkdir db
	printf 'id,v\n1,5\n' >db/a.csv
	refuses 1 'takes one value' grafitectl sync db --match '*.csv' --match '*.gz' --key id
	grafitectl sync db --match '*.csv' --key id
	refuses 1 'differ' grafitectl read db 5 5 --rows --key v
	prints 1,5 grafitectl read db 1 1 --rows --key id
	printf 'ann,\nbob,\n' >names
	grafitectl build names --type bytes -o names.grf
	refuses 1 'one key or several' grafitectl probe names.grf --keys names
	refuses 1 'order LO HI' grafitectl read db --ranges - <<<$'start,count\n0,9'
	printf 'id,v\n"3",7\n' >db/b.csv
	prints '"3",7' grafitectl read db --keys - --rows --no-quotes <<<3
	printf 'id;v\n2;6\n' >db/b.csv
	refuses 1 "keyspace's separator" grafitectl sync db
}

test_continued_rows_are_sorted_whole() {
	mkdir db
	printf '3 c\n\tat z\n1 a\nCaused by: x\n2 b\n\tat y' >db/log
	grafitectl add db db/log --separator space --ragged --key 1 --continued
	prints $'1 a\nCaused by: x\n2 b\n\tat y\n3 c\n\tat z' grafitectl read db 1 3 --rows
}

test_a_keyspace_spells_its_bounds_and_knows_its_header() {
	mkdir db
	printf 'hash,v\ndeadbeef,b\n' >db/1
	printf 'cafe,c\n' >db/2
	printf 'v,hash\n0d,00\n' >db/3
	grafitectl add db db/1 --type bytes --encoding hex --key hash
	grafitectl add db db/2
	refuses 1 "line 1: column 1 is 'v', where the keyspace has 'hash'" grafitectl add db db/3
	prints $'cafe,c\ndeadbeef,b' grafitectl read db cafe deadbeef --rows
	prints cafe,c grafitectl read db '\xca\xfe' '\xca\xfe' --encoding escaped --rows
}

test_a_later_file_is_not_read_by_what_an_earlier_one_showed() {
	mkdir db
	printf 'id, name\n1, ann\n' >db/1
	printf 'id,name\n2,bob \n' >db/2
	printf 'sep=;\n3,5;eve\n' >db/3
	grafitectl add db db/1 --type bytes --key name
	refuses 1 'line 2: the blanks' grafitectl add db db/2
	refuses 1 "line 1: .*';'.*another" grafitectl add db db/3 --no-header
	grafitectl add db db/2 --no-trim
	prints $'1, ann\n2,bob ' grafitectl read db ann 'bob ' --rows
}

test_bounds_in_another_encoding_reach_a_file_that_is_not_synced() {
	mkdir db
	printf 'name,n\nann,1\n' >db/1
	grafitectl sync db --match '*' --type bytes --key name
	printf 'name,n\nann,2\n' >db/2
	prints $'ann,1\nann,2' grafitectl read db 616e6e 616e6e --encoding hex --rows
	printf 'name,n\nann ,3\n' >db/3
	refuses 1 "--trim or --no-trim.*'grafitectl sync" grafitectl read db --keys - --rows --trim <<<ann
	grafitectl sync db --trim
	prints $'ann,1\nann,2\nann ,3' grafitectl read db --keys - --rows <<<ann
}

test_a_header_of_keys_has_the_keyspaces_order() {
	mkdir db
	printf 'series,id\n8,200\n' >db/1
	grafitectl add db db/1 --key id --group series
	refuses 1 'order GROUP KEY' grafitectl read db --keys - --rows <<<$'id,series\n200,8'
	prints 8,200 grafitectl read db --keys - --rows <<<$'series,id\n8,200'
}

test_a_new_first_row_is_not_the_old_header() {
	mkdir db
	printf 'name,v\nann,1\n' >db/rows
	grafitectl add db db/rows --type bytes --key 1 --header
	printf 'carl,3\ndan,4\n' >new
	mv new db/rows
	refuses 1 "line 1: 'carl' could be a key" grafitectl repair db 1
	grafitectl repair db 1 --no-header
	prints carl,3 grafitectl read db carl carl --rows
}

tap_main "$@"

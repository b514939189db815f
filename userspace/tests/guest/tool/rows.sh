#!/bin/bash
# SPDX-License-Identifier: MIT
# add, read, compact and repair on a device. awk and sort say what is right.
# shellcheck source=userspace/tests/support/disks.sh
. "$(dirname "$0")/../../support/disks.sh"
# shellcheck source=userspace/tests/support/types.sh
. "$top/userspace/tests/support/types.sh"
export LC_ALL=C

# orders COUNT STEP: rows in no order, many of them with equal keys.
orders() {
	awk -v count="$1" -v step="$2" 'BEGIN {
		print "note,order_id"
		for (i = 0; i < count; i++) printf "row %d of %d,%d\n", i, step, i * step % 9973 * 10
	}'
}

# between LO HI FILE...: the rows of such orders, as read --rows should give them.
between() {
	awk -F , -v lo="$1" -v hi="$2" 'FNR > 1 && $2 >= lo && $2 <= hi' "${@:3}" | sort -s -t , -k 2,2n
}

test_rows_come_merged_before_and_after_a_compaction() {
	local range
	on_one_kernel
	orders 30000 7919 >a.csv
	orders 2000 31 >b.csv
	new_store
	TMPDIR=. grafitectl add store a.csv --key order_id --memory 1M
	gzip <b.csv | grafitectl add store -
	for range in '1000 1999' '0 99999'; do
		# shellcheck disable=SC2086
		TMPDIR=. grafitectl read store $range --rows --memory 1M | cmp - <(between $range a.csv b.csv)
	done
	TMPDIR=. grafitectl compact store --memory 1M
	same "$(grafitectl list store | cut -f 1)" 3
	grafitectl read store 0 99999 --rows | cmp - <(between 0 99999 a.csv b.csv)
	same "$(find . -name 'grafitectl*')" ''
}

test_several_files_are_one_commit_and_none_comes_twice() {
	on_one_kernel
	printf 'k,v\n1,a' >a
	printf '2,b' >b
	printf 'k,w\n3,c\n' >c
	new_store
	grafitectl add store a b --key 1
	prints $'1,a\n2,b' grafitectl read store 1 2
	refuses 1 'extent 2 has these very rows.*--again' grafitectl add store c b
	refuses 1 "recipe in the key's column" grafitectl add store - --key 2 <<<d,4
	refuses 1 'line 2' grafitectl add store c - <<<$'4,d\nfive,e'
	grafitectl add store b c --again --drop 1
	has '2,b 2,b 3,c'
	grafitectl add store a
	refuses 1 'extent 5.* its header' grafitectl compact store
	grafitectl compact store 2 3
	has '1,a 2,b 2,b 3,c'
}

test_compact_and_load_take_each_type() {
	local keys keyspace=0
	on_one_kernel
	new_store
	for keys in "${keys_of_each_type[@]}"; do
		read -ra keys <<<"$keys"
		printf '%s\n' "${keys[3]}" "${keys[1]}" >a
		echo "${keys[2]}" >b
		echo "${keys[4]}" >c
		grafitectl add store a b --type "${keys[0]}" --no-header --keyspace $((++keyspace))
		grafitectl compact store --keyspace $keyspace
		grafitectl build c --type "${keys[0]}" --no-header --fences 4K -o c.grf
		put /dev/mapper/store $((256 + keyspace)) <c
		grafitectl load store c.grf --id 9 --at $((4 * (256 + keyspace)))K --keyspace $keyspace
		prints "$(printf '%s\n' "${keys[@]:1:2}" "${keys[4]}" "${keys[3]}")" \
			grafitectl read store --rows --no-header --keyspace $keyspace -- "${keys[1]}" "${keys[3]}"
	done
}

# finds ROWS OPTIONS BOUNDS WANTED: in a keyspace of their own, with a fence at each row.
finds() {
	local options bounds
	read -ra options <<<"$2"
	read -ra bounds <<<"$3"
	printf '%b' "$1" >rows
	grafitectl add store rows "${options[@]}" --fences 1 --keyspace $((++keyspace))
	grafitectl read store --rows --keyspace "$keyspace" "${bounds[@]}" | cmp - <(printf '%b' "$4")
}

test_sorting_keeps_each_row_as_it_is() {
	local keyspace=0 long=a-prefix-of-over-16-bytes
	on_one_kernel
	new_store
	finds "$long-d\n$long-b\n$long-c\n$long-a\n" '--type string --no-header' "$long-b $long-c" \
		"$long-b\n$long-c\n"
	finds 'ff00\n00\nff\n' '--type bytes --no-header --encoding hex' '01 ff00' 'ff\nff00\n'
	finds 's,k\nb,2\na,1\nb,1\n' '--group s --group-type name --key k' '0 9 --group b' 'b,1\nb,2\n'
	finds '\xef\xbb\xbf# a remark\r\nt,k\r\n"x,\r\ny",3\r\n\r\n# another\r\nz,1\r\nw,9\r\n' '--key k' \
		'1 3' 'z,1\r\n"x,\r\ny",3\r\n'
	finds '\2\0\0\0\0\0\0\0\t\0\0\0\0\0\0\0\1\0\0\0\0\0\0\0' '--format sosd' '0 5' '\1\0\0\0\0\0\0\0'
}

# The batch has more spans than one READ takes.
test_a_large_batch_reads_each_block_about_once() {
	local run before after rows
	on_one_kernel
	new_store
	for run in {1..17}; do seq 4096 | sed "\$a $((5000 + run))" >"run$run"; done
	grafitectl add store run*
	seq 4096 >keys
	for rows in --rows --newline; do
		read -r before _ <"/sys/block/${disk#/dev/}/stat"
		grafitectl read store --keys keys $rows | wc -l >count
		read -r after _ <"/sys/block/${disk#/dev/}/stat"
		((after - before < 200 && $(<count) >= 17 * 4096)) || fail "$((after - before)) reads"
	done
}

test_a_loaded_run_takes_the_key_options() {
	on_one_kernel
	new_store
	own_run a 3,c 0
	grafitectl load store a.grf --id 1 --at 0
	refuses 1 'extent 1 .*give.*--key' grafitectl read store 3 3 --rows
	has 3,c --key 1
	refuses 1 'extent 1 does not record' grafitectl repair store 1
	grafitectl repair store 1 --key 1
	has 3,c
}

# lists_for KEY...: how many LIST calls, number 0xc5, it takes to read them from stale runs.
lists_for() {
	printf '%s\n' "$@" | strace -o calls -e trace=ioctl grafitectl read store --keys - --stale >/dev/null
	grep -c '0xfd, 0xc5' calls || true
}

test_compact_changes_no_key() {
	local bytes=(--type bytes --key k)
	on_one_kernel
	new_store
	grafitectl add store - "${bytes[@]}" <<<$'k,v\n"ann",1'
	grafitectl add store - --encoding raw <<<$'k,v\nC:\\temp,2'
	grafitectl compact store
	grafitectl add store - --no-quotes <<<$'k,v\nbob,"Hi" he said'
	refuses 6 'do not read as they did' grafitectl compact store
	prints '"ann",1' grafitectl read store ann ann --rows
	grafitectl add store - --keyspace 1 --key 1 <<<1,a
	grafitectl add store - --keyspace 1 <<<2,b,c
	refuses 1 'in its number of fields' grafitectl compact store --keyspace 1
}

test_a_length_cuts_no_sound_run_short() {
	on_one_kernel
	new_store
	grafitectl add store - --key 1 --keyspace 1 <<<5,x
	printf '5,x\n6,y\n' | put /dev/mapper/store
	grafitectl add store - --key 1 <<<$'1,a\n2,b\n3,c'
	refuses 1 'repair .*1 --keyspace 1 --length' grafitectl repair store --all
	refuses 1 'is not stale' grafitectl repair store 1 --length 8
	grafitectl repair store 1 --keyspace 1 --length 8
	has '1,a 2,b 3,c'
	has '5,x 6,y' --keyspace 1
}

test_repair_takes_the_rows_that_are_there() {
	on_one_kernel
	new_store
	printf 'k,v\n10,a\n20,b\n30,c\n' | grafitectl add store - --key k --bits 9.5 --hash
	printf 'k,v\n10,a\n75,b\n30,c\n' | put /dev/mapper/store
	refuses 6 'extent 1 is stale' grafitectl read store 75 75 --rows
	refuses 6 'extent 1 is stale' grafitectl compact store 1 2
	prints 75,b grafitectl read store 75 75 --rows --stale
	prints "$(lists_for 75)" lists_for {1..100}
	grep -q '0xfd, 0xc4' calls
	grafitectl list store --json | grep 'a filter that is known to describe its bytes'
	grafitectl repair store --all
	same "$(grafitectl list store | cut -f 4,8,10)" $'ok\thashed\t9.5'

	# The header has become a row, and a row behind the old end would be left out.
	printf '5,v\n10,a\n75,b\n30,c\n99,d\n' | put /dev/mapper/store
	refuses 1 'extent 1.*--length' grafitectl repair store 1
	grafitectl repair store 1 --length 24
	has '5,v 10,a 30,c 75,b 99,d'

	printf 'none\nof\nthese\nkeys\n' | put /dev/mapper/store
	refuses 1 'extent 1' grafitectl repair store 1
	grafitectl repair store 1 --unfiltered
	prints $'1\t1\t0\t24\tmaybe' grafitectl query store 1000 1000
}

tap_main "$@"

#!/bin/bash
# SPDX-License-Identifier: MIT
# add, read --rows, repair and verify on a device. awk and sort say what is right.
# shellcheck source=userspace/tests/support/tap.sh
. "$(dirname "$0")/../../support/tap.sh"
export LC_ALL=C

cleanup() {
	dmsetup remove_all
}

# put FILE KIB: writes the file to the store at that offset.
put() {
	dd if="$1" of=/dev/mapper/store bs=1K seek="$2" conv=fsync status=none
}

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

test_rows_of_several_runs_come_merged() {
	local range
	on_one_kernel
	orders 30000 7919 >a.csv
	orders 2000 31 >b.csv
	grafitectl open /dev/vda store
	TMPDIR=. grafitectl add store a.csv --key order_id --at 0 --memory 1M
	grafitectl add store - --key 2 --at 1M <b.csv
	for range in '1000 1999' '0 0' '31 39' '0 99999'; do
		# shellcheck disable=SC2086
		TMPDIR=. grafitectl read store $range --rows --memory 1M | cmp - <(between $range a.csv b.csv)
	done
	prints "$(between 300 309 a.csv b.csv)" grafitectl read store 300 310 --rows --exclusive
	same "$(ls -A)" $'a.csv\nb.csv'
	same "$(grafitectl list store | cut -f 1,2,3)" \
		"$(printf '1\t0\t%d\n2\t1048576\t%d' "$(wc -c <a.csv)" "$(wc -c <b.csv)")"
}

# finds ROWS OPTIONS BOUNDS WANTED: in a keyspace of their own, with a fence at each row.
finds() {
	local options bounds
	read -ra options <<<"$2"
	read -ra bounds <<<"$3"
	((++keyspace))
	printf '%b' "$1" >rows
	grafitectl add store rows "${options[@]}" --fences 1 --keyspace "$keyspace" --at "${keyspace}M"
	grafitectl read store --rows --keyspace "$keyspace" "${bounds[@]}" | cmp - <(printf '%b' "$4")
}

test_every_key_type_and_spelling() {
	local keyspace=0 long=a-prefix-of-over-16-bytes
	on_one_kernel
	grafitectl open /dev/vda store
	finds '3\n-7\n-20\n0' '--type i64' '-- -10 0' '-7\n0\n'
	finds 'at;v\n2026-04-03T01:00+02:00;a\n2026-04-02T23:30Z;b\n2026-04-02;c\n' \
		'--key at --type time' '2026-04-02T12:00Z 2026-04-03' \
		'2026-04-03T01:00+02:00;a\n2026-04-02T23:30Z;b\n'
	finds "$long-d\n$long-b\n$long-c\n$long-a\n" '--type string --no-header' "$long-b $long-c" \
		"$long-b\n$long-c\n"
	finds "$long/2\n$long\n$long/1\n${long}0\n" '--type bytes --no-header --cut / --bits 32' \
		"--prefix $long/" "$long/1\n$long/2\n"
	finds 'ff00\n00\nff\n' '--type bytes --no-header --encoding hex' '--encoding hex 01 ff00' \
		'ff\nff00\n'
	finds '10.0.0.10\n::1\n10.0.0.9\n10.0.1.0\n' '--type ip' '--prefix 10.0.0.0/24' \
		'10.0.0.9\n10.0.0.10\n'
	finds '2,5\n1,6\n1,5\n' '--group 1 --key 2' '0 9 --group 1' '1,5\n1,6\n'
	finds 's,k\nb,2\na,1\nb,1\n' '--group s --group-type name --key k' '0 9 --group b' 'b,1\nb,2\n'
	finds '\xef\xbb\xbf# a remark\r\nt,k\r\n"x,\r\ny",3\r\n\r\n# another\r\nz,1\r\nw,9\r\n' '--key k' \
		'1 3' 'z,1\r\n"x,\r\ny",3\r\n'
	finds '\2\0\0\0\0\0\0\0\t\0\0\0\0\0\0\0\1\0\0\0\0\0\0\0' '--format sosd' '0 5' '\1\0\0\0\0\0\0\0'
}

test_a_loaded_run_takes_the_key_options() {
	on_one_kernel
	printf 'note,order_id\na,1\nb,2\nc,3\n' >a.csv
	grafitectl build a.csv --key order_id --fences 1 -o a.grf
	grafitectl open /dev/vda store
	put a.csv 0
	grafitectl load store a.grf --id 1 --at 0
	refuses 1 'extent 1 .*give.*--key' grafitectl read store 3 3 --rows
	prints c,3 grafitectl read store 3 3 --rows --key order_id
}

test_add_overwrites_nothing() {
	on_one_kernel
	seq 2000 >a
	grafitectl open /dev/vda store
	refuses 1 'give --at' grafitectl add store a
	grafitectl add store a --at 8K --keyspace 5
	refuses 1 'would overwrite extent 1 of keyspace 5' grafitectl add store a --at 0
	refuses 1 'id 1 is taken' grafitectl add store a --at 1M --keyspace 5 --id 1
	refuses 1 'differs .* --type' grafitectl add store a --at 1M --keyspace 5 --type i64
	refuses 1 'line 2' grafitectl add store - --at 1M --keyspace 5 <<<$'1\nx'
	cmp -n 16K /dev/mapper/store /dev/zero 1M
	prints $'5\t1\tok\tok' grafitectl verify store
}

test_repair_and_verify() {
	on_one_kernel
	printf 'k,v\n10,a\n20,b\n30,c\n' >a.csv
	grafitectl open /dev/vda store
	grafitectl add store a.csv --key k --at 0 --bits 9.5 --hash
	grafitectl add store a.csv --key k --at 4K
	printf 'k,v\n10,a\n75,b\n30,c\n' >changed.csv
	put changed.csv 0
	refuses 6 'extent 1 .*repair' grafitectl verify store
	refuses 6 'extent 1 is stale' grafitectl read store 75 75 --rows
	prints 75,b grafitectl read store 75 75 --rows --stale
	grafitectl repair store 1
	prints $'30,c\n30,c\n75,b' grafitectl read store 21 99 --rows
	same "$(grafitectl list store | cut -f 4,8,10)" $'ok\thashed\t9.5\nok\texact\t16'
	prints $'0\t1\tok\tok\n0\t2\tok\tok' grafitectl verify store

	# A row behind the old end would be left out.
	echo 99,d >>a.csv
	put a.csv 4
	refuses 1 'extent 2.*--length' grafitectl repair store 2
	grafitectl repair store 2 --length "$(wc -c <a.csv)"
	prints 99,d grafitectl read store 76 99 --rows

	# The first line was a header, and is now a row.
	printf '5,v\n10,a\n75,b\n30,c\n' >changed.csv
	put changed.csv 0
	grafitectl repair store 1
	prints 5,v grafitectl read store 0 9 --rows

	printf 'none\nof\nthese\nkeys\n' >junk
	put junk 0
	refuses 1 'extent 1.*--unfiltered' grafitectl repair store 1 2
	grafitectl repair store 1 --unfiltered
	prints $'1\t1\t0\t19\tmaybe' grafitectl query store 1000 1000
}

test_repair_and_a_manifest_lose_no_row_by_default() {
	on_one_kernel
	printf '10\n20\n30\n' >hex
	grafitectl build hex --encoding hex --fences 4K -o hex.grf
	grafitectl open /dev/vda store
	grafitectl add store hex --encoding hex --at 0
	grafitectl load store hex.grf --id 2 --at 0
	refuses 1 'extent 1 records' grafitectl repair store 1 --key 1
	refuses 1 'extent 2 does not record' grafitectl repair store 2
	grafitectl repair store 1 2 --format text --encoding hex
	same "$(grafitectl query store 0x20 0x20 | wc -l)" 2

	echo '1 4K hex.grf' >manifest
	refuses 1 'lacks extent 1 at offset 0' grafitectl load store --manifest manifest

	# These rows end with a block.
	seq 1000000 1000511 >whole
	grafitectl add store whole --at 8K
	echo 1000512 >>whole
	put whole 8
	refuses 1 'extent 3.*--length' grafitectl repair store 3
}

test_a_damaged_run_comes_in_stale() {
	local id
	on_one_kernel
	grafitectl open /dev/vda store
	head -c 16K /dev/zero >zeros
	put zeros 0
	for id in 1 2 3; do
		seq "${id}0" "${id}5" >run
		grafitectl build run --fences 4K -o $id.grf
		put run $((4 * id))
		echo "$id $((4 * id))K $id.grf" >>manifest
	done
	echo 19 >run
	put run 4
	echo >>2.grf
	refuses 6 'line 1.*--allow-stale' grafitectl load store --manifest manifest --verify
	grafitectl load store --manifest manifest --allow-stale
	same "$(grafitectl list store | cut -f 1-4)" $'1\t4096\t18\tstale\n2\t8192\t4096\tstale\n3\t12288\t18\tok'
	grafitectl repair store 1 2 --key 1 --fences 4K
	prints $'19\n20' grafitectl read store 16 20 --rows
}

tap_main "$@"

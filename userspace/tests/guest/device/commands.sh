#!/bin/bash
# SPDX-License-Identifier: MIT
# open, close, status and load, on a disk that is not formatted.
# shellcheck source=userspace/tests/support/tap.sh
. "$(dirname "$0")/../../support/tap.sh"

cleanup() {
	dmsetup remove_all
}

reads() {
	local count _
	read -r count _ </sys/block/vda/stat
	echo "$count"
}

# put FILE KIB: writes the file to the store at that offset.
put() {
	dd if="$1" of=/dev/mapper/store bs=1K seek="$2" conv=fsync status=none
}

# Two runs on an open store: a.csv at 0, with no final newline, and b.csv at 64K.
two_runs() {
	mkdir 'my runs'
	printf '10,a\n30,a' >a.csv
	printf '5,b\n20,b\n' >b.csv
	grafitectl build a.csv --key 1 --fences 4K -o 'my runs/run a, 1.grf'
	grafitectl build b.csv --key 1 --fences 4K -o b.grf
	grafitectl open /dev/vda store
	put a.csv 0
	put b.csv 64
}

test_an_empty_range_costs_no_read() {
	awk 'BEGIN { print "id,name"; for (i = 1; i <= 3000; i++) printf "%.0f,row %d\n", i^3, i }' \
		>data.csv
	grafitectl build data.csv --key 1 --fences 4096 -o /tmp/data.grf --seed 1
	grafitectl open /dev/vda store
	dd if=data.csv of=/dev/mapper/store bs=1M conv=fsync
	grafitectl load store /tmp/data.grf --id 1 --at 0
	rm /tmp/data.grf

	local before rows
	before=$(reads)
	rows=$(grafitectl read store 1000000001 1000000032)
	same "$rows" ''
	same "$(reads)" "$before"

	grafitectl read store 1000000000 3375000000 >found
	[ "$(reads)" -gt "$before" ]
	same "$(grep -cFxf <(sed -n 1001,1501p data.csv) found)" 501
	same "$(grep -cvFxf data.csv found || true)" 0
	[ "$(wc -l <found)" -lt 1000 ]
	same "$(grafitectl status store --json | jq -c '.devices[] |
		[.name, .extents, .queries, .ruled_out_by_filter, .passed, .bytes_read > 0]')" \
		'["store",1,2,1,1,true]'
	grafitectl close store
	[ ! -e /dev/mapper/store ]
}

test_manifests_and_reading() {
	on_one_kernel
	two_runs
	printf '\xef\xbb\xbfid offset filter\r\n# runs\r\n9  64K\t../b.grf\r\n2 0 run a, 1.grf' \
		>'my runs/manifest'
	grafitectl load store --manifest 'my runs/manifest' --verify
	same "$(grafitectl list store | cut -f 1-9)" \
		$'2\t0\t9\tok\t2\t10\t30\texact\tnever\n9\t65536\t9\tok\t2\t5\t20\texact\tnever'
	same "$(grafitectl read store 0 99)" $'10,a\n30,a\n5,b\n20,b'
	awk 'BEGIN { for (i = 0; i < 5000; i++) print 11, 19; print 20, 20 }' >ranges
	same "$(grafitectl query store --ranges ranges)" $'5001\t9\t65536\t9\tmaybe'

	refuses 6 'line 1: .*the data at offset 0 is not' \
		grafitectl load store --manifest - --verify <<<'1 0 b.grf'
	refuses 1 'allow-empty' grafitectl load store --manifest /dev/null
	grafitectl load store --manifest - <<<'18446744073709551615,65536,"b.grf"'
	same "$(grafitectl list store --json | jq -c '[.version, .extents[].id]')" \
		'[2,"18446744073709551615"]'
}

test_load_drop_and_stale() {
	on_one_kernel
	two_runs
	refuses 6 'no filters are loaded in keyspace 0.*all its extents.*--manifest' \
		grafitectl query store 1 2
	grafitectl load store b.grf --id 1 --at 64K
	refuses 1 'id 1 is taken.*--drop 1' grafitectl load store 'my runs/run a, 1.grf' --id 1 --at 0
	refuses 1 'not a multiple' grafitectl load store b.grf --id 2 --at 100
	refuses 1 'do not fit' grafitectl load store b.grf --id 2 --at 1G
	refuses 1 'no extent 7' grafitectl drop store 1 7

	put b.csv 64
	same "$(grafitectl query store 100 200)" $'1\t1\t65536\t9\tstale'
	refuses 6 'extent 1 is stale.*not known to be.*--stale.*repair' grafitectl read store 5 5
	prints "$(<b.csv)" grafitectl read store 100 200 --stale
	grafitectl load store b.grf --id 1 --at 64K --drop 1
	same "$(grafitectl read store 5 5)" "$(<b.csv)"
	grafitectl drop store 1
	same "$(grafitectl query store 5 5 --json)" '{"spans":[],"ranges":1}'
}

# Of several commands for one disk, one maps it.
test_racing_opens() {
	local name pid pids=() statuses=
	on_one_kernel
	for name in one one two three; do
		grafitectl open /dev/vda $name &
		pids+=($!)
	done
	for pid in "${pids[@]}"; do
		wait "$pid" || statuses+=$?
	done
	same "$statuses $(dmsetup ls --target grafite | wc -l)" '555 1'
}

test_keyspaces_parse_their_own_bounds() {
	on_one_kernel
	grafitectl open /dev/vda store
	grafitectl build - --group 1 --group-type name --key 2 --type time -o t.grf <<<'s1,2026-04-03'
	grafitectl build - -o n.grf <<<1
	refuses 1 'give --length' grafitectl load store t.grf --id 1 --at 0
	grafitectl load store t.grf --id 1 --at 4K --length 1K --keyspace 3
	same "$(grafitectl query store 2026-04-01 2026-04-05 --group s1 --keyspace 3)" \
		$'1\t1\t4096\t1024\tmaybe'
	refuses 1 'extent 2 differs' grafitectl load store n.grf --id 2 --at 0 --length 1 --keyspace 3
	refuses 1 'no checksum' grafitectl load store n.grf --id 2 --at 0 --length 1 --verify
	script -qec 'grafitectl list store --keyspace 3' /dev/null >screen
	[[ $(<screen) =~ ID\ +OFFSET\ +LENGTH.*4096\ +1.0\ KiB ]]
}

test_open_close_and_status() {
	refuses 1 'cannot name' grafitectl open /dev/vda 'a b'
	grafitectl open /dev/vda store --max-memory 1MiB --plain-reads observe --read-only
	dmsetup create other --table '0 8 zero'
	same "$(blockdev --getro --getsize64 /dev/mapper/store)" $'1\n1073741824'
	same "$(grafitectl status --watch --interval 1ms --count 2 --json |
		jq -j '.devices[] | .name, .max_memory, .plain_reads')" \
		store1048576observestore1048576observe
	refuses 5 'exists already' grafitectl open /dev/mapper/other store
	refuses 5 'backing device is in use' grafitectl open /dev/vda second
	refuses 4 'not a block device' grafitectl open /dev/null second
	refuses 4 'not a grafite device' grafitectl close other
	refuses 4 'not a grafite device' grafitectl list other
	refuses 4 'no such device' grafitectl status second
	refuses 5 'in use' grafitectl close store 3</dev/mapper/store
	local nobody=(setpriv --reuid 65534 --regid 65534 --clear-groups /proc/self/fd/3)
	refuses 2 'no permission' "${nobody[@]}" list store 3<"$top/build/grafitectl"
	refuses 2 'no permission' "${nobody[@]}" close store 3<"$top/build/grafitectl"
	grafitectl close /dev/mapper/store
	same "$(grafitectl status --json)" '{"devices":[]}'
}

test_without_the_module() {
	rmmod dm_grafite
	trap 'insmod "$GUEST_MODULE"' EXIT
	refuses 4 'module is not loaded' grafitectl open /dev/vda store
	refuses 4 'module is not loaded' grafitectl list /dev/vda
}

test_a_full_disk_keeps_the_earlier_filter() {
	on_one_kernel
	mkdir small
	mount -t tmpfs -o size=8K tmpfs small
	trap 'umount small' EXIT
	echo earlier >small/f.grf
	refuses 6 'No space left' grafitectl build <(seq 0 1000 9999000) --hash -o small/f.grf
	same "$(ls -A small) $(<small/f.grf)" 'f.grf earlier'
}

tap_main "$@"

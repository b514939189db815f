#!/bin/bash
# SPDX-License-Identifier: MIT
# format, and what a formatted device keeps, through the tool.
# shellcheck source=userspace/tests/support/tap.sh
. "$(dirname "$0")/../../support/tap.sh"

golden=$top/userspace/tests/golden

cleanup() {
	dmsetup remove_all
	losetup -D
}

# new_disk SIZE [OPTION...]: prints the path of an empty device.
new_disk() {
	local file
	modprobe loop
	file=$(mktemp -p /run)
	truncate -s "$1" "$file"
	losetup --find --show "${@:2}" "$file"
	rm "$file"
}

log_of() {
	grafitectl status store | awk '$1 == "log" { print $2 }'
}

test_a_power_cut_leaves_the_same_answers() {
	local disk copy
	on_one_kernel
	disk=$(new_disk 32M --sector-size 4096) copy=$(new_disk 32M --sector-size 4096)
	seq 1000 10 9990 >a
	grafitectl format "$disk"
	grafitectl open "$disk" store
	seq 100 | grafitectl add store - --keyspace 1
	grafitectl add store a --keyspace 5
	grafitectl list store --keyspace 1 >before
	# The copy is of a device that was never closed.
	dd if="$disk" of="$copy" bs=1M iflag=direct status=none
	grafitectl close store

	grafitectl open "$copy" store --read-only
	grafitectl list store --keyspace 1 | cmp - before
	prints 9990 grafitectl read store 9985 9999 --rows --keyspace 5
	refuses 2 'read-only' grafitectl drop store 1 --keyspace 1
}

test_format_overwrites_nothing_unasked() {
	local disk
	on_one_kernel
	disk=$(new_disk 32M)
	echo rows | dd of="$disk" bs=1K seek=900 status=none
	refuses 1 'has data in its first' grafitectl format "$disk"
	mkfs.ext4 -qF "$disk"
	refuses 1 'signature of ext4' grafitectl format "$disk"
	refuses 1 'no room' grafitectl format "$disk" --force --metadata-size 32M
	e2fsck -fn "$disk"
	grafitectl format "$disk" --force
	same "$(blkid -p "$disk")" ""
	refuses 1 'formatted already' grafitectl format "$disk"
	grafitectl open "$disk" store
	refuses 5 'in use' grafitectl format "$disk" --force
	mkfs.ext4 -qF /dev/mapper/store
	refuses 1 'filesystem.*give --at' grafitectl add store /dev/null
}

test_a_separate_area_is_tied_to_its_data_and_can_be_replaced() {
	local disk area other
	on_one_kernel
	disk=$(new_disk 8M) area=$(new_disk 1M) other=$(new_disk 1M)
	seq 100 >a
	grafitectl build a --fences 4K -o a.grf
	echo '1 0 a.grf' >manifest
	grafitectl format "$disk" --metadata "$area"
	refuses 4 'give that as --metadata' grafitectl open "$disk" store
	refuses 4 'metadata of another device' grafitectl open "$area" store
	grafitectl open "$disk" store --metadata "$area"
	grafitectl add store a
	grafitectl close store

	refuses 0 "not this data's" grafitectl open "$disk" store --metadata "$other"
	refuses 6 'does not mean "empty"' grafitectl query store 5 5
	cmp -n "$(wc -c <a)" a /dev/mapper/store
	grafitectl close store
	grafitectl format "$disk" --keep-data --metadata "$other"
	grafitectl open "$disk" store --metadata "$other"
	same "$(log_of)" lost
	refuses 1 'give --at' grafitectl add store a
	grafitectl load store --manifest manifest --verify --complete
	grafitectl add store a
	prints $'5\n5' grafitectl read store 5 5 --rows
	grafitectl close store
	refuses 0 "not this data's" grafitectl open "$disk" store --metadata "$area"
}

test_a_manifest_after_a_lost_log_does_not_hide_an_overwrite() {
	local disk
	on_one_kernel
	disk=$(new_disk 8M)
	seq 10 10 90 >a
	grafitectl build a --fences 4K -o a.grf
	echo '1 0 a.grf' >manifest
	grafitectl format "$disk"
	grafitectl open "$disk" store
	grafitectl add store a
	echo 15 | dd of=/dev/mapper/store conv=fsync status=none
	grafitectl close store
	refuses 1 'its log would be lost' grafitectl format "$disk" --keep-data
	grafitectl format "$disk" --keep-data --force
	grafitectl open "$disk" store
	refuses 0 'comes in stale' grafitectl load store --manifest manifest --complete
	same "$(grafitectl query store 15 15 | cut -f 5)" stale
}

test_a_disk_whose_front_cannot_be_read_is_not_taken_as_unformatted() {
	on_one_kernel
	dmsetup create broken --table '0 8192 error'
	dmsetup mknodes broken
	refuses 4 'whether it has a label' grafitectl open /dev/mapper/broken store
}

test_adds_run_side_by_side_and_a_killed_one_leaves_nothing() {
	local disk run
	on_one_kernel
	disk=$(new_disk 32M)
	grafitectl format "$disk"
	grafitectl open "$disk" store
	for run in 1 2 3; do
		seq "$run" 3 30000 | grafitectl add store - &
	done
	wait
	grafitectl read store 0 99999 --rows | cmp - <(seq 30000)
	grafitectl list store >before
	dmsetup suspend store
	seq 5 >a
	grafitectl add store a &
	until grep -q ') D ' /proc/$!/stat; do sleep 0.05; done
	kill -9 $!
	dmsetup resume store
	wait
	grafitectl list store | cmp - before
	grafitectl verify store
}

test_the_golden_area_opens() {
	local disk
	disk=$(new_disk 2M)
	gzip -dc "$golden/area-1.img.gz" >"$disk"
	grafitectl open "$disk" store
	same "$(log_of)" ok
	same "$(grafitectl keyspaces store | cut -f 1-6)" "$(cat "$golden/area-1.keyspaces")"
	prints $'1\t2\t4096\t18\tstale\n1\t3\t8192\t18\tmaybe' grafitectl query store 30 30
	prints b/1 grafitectl read store --keyspace 7 --prefix b/ --rows
}

tap_main "$@"

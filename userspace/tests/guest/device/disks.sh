#!/bin/bash
# SPDX-License-Identifier: MIT
# Formatting, opening, moving the area, and disks that change their size.
# shellcheck disable=SC2119
# shellcheck source=userspace/tests/support/disks.sh
. "$(dirname "$0")/../../support/disks.sh"

test_a_power_cut_leaves_the_same_answers() {
	local copy
	on_one_kernel
	disk=$(new_disk 8M --sector-size 4096) copy=$(new_disk 8M --sector-size 4096) area=''
	grafitectl format "$disk"
	open_store
	grafitectl add store - --key 1 <<<7,b
	# The copy is of a device that was never closed.
	dd if="$disk" of="$copy" bs=1M iflag=direct status=none
	grafitectl close store
	grafitectl open "$copy" store --read-only
	has 7,b
	refuses 2 'read-only' grafitectl drop store 1
}

test_format_overwrites_nothing_unasked() {
	on_one_kernel
	disk=$(new_disk 32M) area=''
	put "$disk" 8190 <<<rows
	refuses 1 'has data at byte 33546240' grafitectl format "$disk"
	put "$disk" 200 <<<rows
	refuses 1 'has data at byte 819200' grafitectl format "$disk"
	mkfs.ext4 -qF "$disk"
	refuses 1 'signature of ext4' grafitectl format "$disk"
	refuses 1 'no room' grafitectl format "$disk" --force --metadata-size 32M
	e2fsck -fn "$disk"
	grafitectl format "$disk" --force
	refuses 1 'formatted already' grafitectl format "$disk"
	open_store
	refuses 5 'in use' grafitectl format "$disk" --force
	mkfs.ext4 -qF /dev/mapper/store
	refuses 1 'for a filesystem' grafitectl add store - <<<1
	# So a line of fstab that names the filesystem's UUID cannot mount it around the target.
	prints 'PTTYPE="PMBR"' cut -d ' ' -f 2- <(blkid -p "$disk")
}

test_a_disk_that_cannot_be_zeroed_forgets_its_filesystem() {
	on_one_kernel
	modprobe dm-delay
	dmsetup create slow --table "0 65536 delay $(new_disk 32M) 0 0"
	disk=/dev/mapper/slow
	grafitectl format $disk
	open_store
	mkfs.ext4 -qF /dev/mapper/store
	grafitectl close store
	grafitectl format $disk --force
	open_store
	grafitectl add store - --key 1 <<<7,b
	has 7,b
}

test_other_programs_leave_a_formatted_disk_and_its_area_alone() {
	on_one_kernel
	disk=$(new_disk 320M) area=$(new_disk 320M)
	grafitectl format "$disk" --metadata "$area"
	refuses 1 'partition table' mkfs.xfs -q "$disk"
	open_store
	grafitectl add store - --key 1 <<<7,b
	grafitectl close store
	refuses 1 'partition table' mkfs.xfs -q "$disk"
	refuses 1 'partition table' mkfs.xfs -q "$area"
	open_store
	has 7,b
}

test_the_target_refuses_a_table_that_would_miss_writes() {
	local other
	new_store
	other=$(new_disk 1M)
	refuses 1 busy dmsetup create twin --table "$(dmsetup table store)"
	grafitectl close store
	refuses 1 Invalid dmsetup create bare --table "0 14336 grafite $disk 2048"
	dmsetup create bare --readonly --table "0 14336 grafite $disk 2048"
	dmsetup create front --table "0 1024 grafite $other 0"
	refuses 1 busy dmsetup create back --table "0 1024 grafite $other 1016"
	dmsetup create back --table "0 1024 grafite $other 1024"
}

test_a_disk_whose_front_cannot_be_read_is_not_taken_as_unformatted() {
	on_one_kernel
	dmsetup create broken --table '0 8192 error'
	dmsetup mknodes broken
	refuses 4 'whether it has a label' grafitectl open /dev/mapper/broken store
	refuses 1 'Input/output' dmsetup create store --table '0 8192 grafite /dev/mapper/broken 0'
}

test_a_healthy_log_moves_with_keep_data() {
	local old
	on_one_kernel
	new_store
	own_run a 1,a 0
	grafitectl load store a.grf --id 1 --at 0 --keyspace 2
	grafitectl add store - --key 1 <<<7,b
	for area in "$(new_disk 1M)" "$(new_disk 2M)"; do
		closed grafitectl format "$disk" --keep-data --metadata "$area"
		has 7,b
		old=${old-$area}
	done
	resize "$area" 4M
	closed grafitectl format "$disk" --keep-data --metadata "$area"
	same "$(status_of log_size)" $((2048 * 1024 - 4096))
	grafitectl add store - --key 1 <<<8,c
	has '7,b 8,c'
	has 1,a --keyspace 2 --key 1

	grafitectl close store
	refuses 4 'give that as --metadata' grafitectl open "$disk" store
	refuses 4 'metadata of another device' grafitectl open "$area" store
	refuses 0 "not this data's" grafitectl open "$disk" store --metadata "$old"
	refuses 6 'does not mean "empty"' grafitectl query store 7 7
}

test_force_erases_no_more_than_its_advice_says() {
	local spare
	on_one_kernel
	new_store
	seq 40000 | awk '{ print $1 * $1 }' | grafitectl add store - --hash
	grafitectl close store
	spare=$(new_disk 2M)
	mkswap "$spare"
	refuses 1 "signature of swap.*erases $disk too" grafitectl format "$disk" --metadata "$spare"
	refuses 6 'give it a larger one' \
		grafitectl format "$disk" --metadata "$spare" --metadata-size 128K --keep-data --force
	open_store
	same "$(status_of log)" ok
}

test_runs_outlive_an_area_that_is_gone() {
	on_one_kernel
	new_store 1M
	grafitectl add store - --key 1 <<<7,b
	grafitectl close store
	losetup -d "$area"
	area=$(new_disk 1M)
	refuses 1 'no device has its log.*--force' grafitectl format "$disk" --keep-data --metadata "$area"
	grafitectl format "$disk" --keep-data --metadata "$area" --force
	refuses 0 'repair --all' open_store
	grafitectl repair store --all
	has 7,b
}

test_a_grown_disk_is_used_and_a_shrunk_one_is_named() {
	on_one_kernel
	new_store
	head -c 7M /dev/zero >big
	refuses 6 'free in one piece' grafitectl add store big --format u64le
	closed resize "$disk" 16M
	grafitectl add store big --format u64le
	closed lose_log "$disk"
	grafitectl repair store --all
	grafitectl verify store
	grafitectl close store
	resize "$disk" 12M
	refuses 4 'shrunk from 16777216 to 12582912 bytes' open_store
	resize "$disk" 16M
	open_store
	same "$(status_of log)" ok
}

tap_main "$@"

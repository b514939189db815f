#!/bin/bash
# SPDX-License-Identifier: MIT
# Where add writes, and what it refuses.
# shellcheck disable=SC2119
# shellcheck source=userspace/tests/support/disks.sh
. "$(dirname "$0")/../../support/disks.sh"

test_add_leaves_other_data_alone_until_it_is_reclaimed() {
	on_one_kernel
	disk=$(new_disk 8M) area=''
	head -c 6M <(yes precious) >data
	put "$disk" 256 <data
	grafitectl format "$disk"
	open_store
	head -c 400K /dev/zero >keys
	grafitectl add store keys --format u64le
	refuses 6 'did not write.*--reclaim' grafitectl add store keys --format u64le --again
	# The room of its own run is the store's to use again.
	grafitectl drop store 1
	grafitectl add store keys --format u64le
	cmp -n 6M data /dev/mapper/store
	grafitectl close store
	open_store --reclaim
	grafitectl add store keys --format u64le --again
	same "$(grafitectl list store | cut -f 2 | xargs)" "$(grafitectl list store | head -n 1 | cut -f 2) 0"
}

# dm-flakey cannot zero blocks without writing them.
test_a_forced_format_gives_the_store_all_of_a_disk_that_it_cannot_blank() {
	local below
	on_one_kernel
	below=$(new_disk 4M) disk=/dev/mapper/below area=''
	head -c 4M <(yes old) | put "$below"
	modprobe dm-flakey
	dmsetup create below --table "0 8192 flakey $below 0 1 0"
	dmsetup mknodes below
	grafitectl format "$disk" --force
	open_store
	cmp -n 4K <(yes old) /dev/mapper/store
	grafitectl add store - --key 1 <<<7,b
	has 7,b
}

test_the_bytes_of_a_loaded_run_stay_after_its_drop() {
	on_one_kernel
	new_store
	own_run a 1,a 0
	grafitectl load store a.grf --id 1 --at 0
	grafitectl drop store 1
	grafitectl add store - --key 1 <<<7,b
	grafitectl load store a.grf --id 2 --at 0
	has '1,a 7,b' --key 1
}

test_a_disk_that_would_forget_a_run_takes_none() {
	on_one_kernel
	grafitectl open "$(new_disk 1M)" store
	refuses 1 'would forget.*grafitectl format' grafitectl add store - --key 1 --at 0 <<<7,b
	cmp -n 4K /dev/zero /dev/mapper/store
}

test_the_same_rows_come_twice_only_when_asked() {
	on_one_kernel
	new_store
	echo 7,b >rows
	grafitectl add store rows --key 1
	refuses 1 'extent 1 has these very rows.*--again' grafitectl add store rows
	grafitectl add store - <<<7,c
	grafitectl add store rows --drop 1
	grafitectl add store rows --again
	has '7,c 7,b 7,b'
}

test_adds_run_side_by_side() {
	local run
	on_one_kernel
	new_store
	for run in 1 2 3; do
		seq "$run" 3 9000 | grafitectl add store - &
	done
	wait
	grafitectl read store 0 99999 --rows | cmp - <(seq 9000)
}

test_a_killed_add_keeps_its_room_until_its_commit_has_landed() {
	local below
	below=$(new_disk 1M) disk=$(new_disk 8M) area=/dev/mapper/slow
	modprobe dm-delay
	dmsetup create slow --table "0 2048 linear $below 0"
	dmsetup mknodes slow
	grafitectl format "$disk" --metadata "$area"
	open_store
	echo 1,a >a
	echo 7,b >b
	dmsetup reload slow --table "0 2048 delay $below 0 0 $below 0 3600000"
	dmsetup resume slow
	grafitectl add store a --key 1 &
	until [[ $(dmsetup status slow) = *'delay 0 1'* ]]; do sleep 0.05; done
	kill -9 $!
	wait $! || true
	grafitectl add store b --key 1 &
	until grep -q -- '->' /proc/locks; do kill -0 $! && sleep 0.05; done
	dmsetup reload slow --table "0 2048 linear $below 0"
	dmsetup resume slow
	wait $!
	has '1,a 7,b'
}

test_status_shows_free_room_and_counts_a_read_once() {
	local before
	on_one_kernel
	new_store
	before=$(status_of free)
	same "$before" $((7 * 1024 * 1024 - 256 * 1024))
	head -c 400K /dev/zero | grafitectl add store - --format u64le
	same "$(status_of free)" $((before - 400 * 1024))
	grafitectl read store 0 9 >/dev/null
	same "$(status_of queries)" 1
}

tap_main "$@"

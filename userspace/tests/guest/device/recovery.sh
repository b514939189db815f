#!/bin/bash
# SPDX-License-Identifier: MIT
# Runs outlive their log, and no keyspace answers while it may lack one.
# shellcheck disable=SC2119
# shellcheck source=userspace/tests/support/disks.sh
. "$(dirname "$0")/../../support/disks.sh"

golden=$top/userspace/tests/golden

is_refused_until_a_repair() {
	refuses 6 'does not mean "empty".*repair --all' grafitectl query store 7 7
	grafitectl repair store --all
	same "$(status_of log)" ok
}

# copy FROM TO
copy() {
	dd if="$1" of="$2" bs=1M conv=fsync status=none
}

test_repair_brings_back_ids_keyspaces_and_recipes_but_no_dropped_run() {
	on_one_kernel
	new_store
	grafitectl add store - --key id --id 5 <<<$'v,id\nb,7'
	grafitectl add store - <<<$'v,id\ndropped,8'
	grafitectl add store - --keyspace 3 --type bytes --key 1 --header <<<$'name,v\nann,1'
	grafitectl drop store 6
	closed lose_log "$disk"
	refuses 6 'repair --all' grafitectl add store - --key 1 --keyspace 9 <<<1,a
	is_refused_until_a_repair
	same "$(grafitectl list store | cut -f 1)" 5
	grafitectl add store - <<<$'v,id\nc,9'
	has 'b,7 c,9'
	prints ann,1 grafitectl read store a z --rows --keyspace 3
}

test_a_manifest_after_a_lost_log_keeps_the_runs_of_add() {
	on_one_kernel
	new_store
	own_run a 1,a 0
	grafitectl load store a.grf --id 10 --at 0
	grafitectl add store - --key 1 --id 1 <<<7,b
	grafitectl add store - --key 2 --keyspace 2 <<<3,4
	closed lose_log "$disk"
	grafitectl load store --manifest - --complete <<<'10 0 a.grf'
	refuses 6 'stale.*repair' grafitectl read store 7 7 --rows --key 1
	closed lose_log "$disk"
	grafitectl repair store --all --format text --key 1
	has '1,a 7,b' --key 1
	prints 3,4 grafitectl read store 4 4 --rows --keyspace 2
}

test_the_options_for_a_loaded_run_leave_those_of_add_alone() {
	on_one_kernel
	new_store
	own_run a 3,c 0
	grafitectl load store a.grf --id 10 --at 0
	grafitectl add store - --key 2 --id 1 <<<1,77
	closed lose_log "$disk"
	grafitectl repair store --all --format text --key 1
	prints 1,77 grafitectl read store 77 77 --rows
	closed lose_log "$disk"
	grafitectl repair store --all --key 1
	prints 1,77 grafitectl read store 77 77 --rows
}

test_a_damaged_keyspace_keeps_its_room() {
	on_one_kernel
	new_store
	own_run a 1,a 0
	grafitectl load store a.grf --id 1 --at 0
	grafitectl add store - --key 1 <<<7,precious
	closed dd of="$disk" bs=1 seek=$((4 * 4096 + 150)) conv=fsync status=none <<<Z
	same "$(status_of log)" damaged
	grafitectl load store --manifest - <<<'1 0 a.grf'
	grafitectl add store - <<<9,c
	grafitectl repair store --all
	has '1,a 7,precious 9,c' --key 1
}

test_a_run_that_changed_meanwhile_comes_back_stale() {
	on_one_kernel
	new_store
	grafitectl add store - --key 1 <<<1,a
	put "$disk" 256 <<<7,b
	closed lose_log "$disk"
	refuses 6 'no longer have the bytes' grafitectl repair store --all
	refuses 6 stale grafitectl read store 7 7 --rows
	grafitectl repair store --all
	has 7,b
}

test_without_its_roster_a_keyspace_needs_the_users_word() {
	on_one_kernel
	new_store
	own_run a 1,a 0
	grafitectl add store - --key 1 <<<7,b
	head -c 256K /dev/zero | put /dev/mapper/store $((7 * 256 - 64))
	closed lose_log "$disk"
	refuses 6 'may lack runs.*--complete' grafitectl repair store --all
	refuses 6 'nothing tells which runs' grafitectl load store --manifest - <<<'1 0 a.grf'
	grafitectl load store --manifest - --complete <<<'1 0 a.grf'
	grafitectl add store - --key 1 <<<9,c
	grep -qa 7,b /dev/mapper/store
}

test_a_roster_that_may_lack_runs_stands_for_no_keyspace() {
	on_one_kernel
	new_store
	own_run a 1,a 0
	grafitectl add store - --key 1 --keyspace 2 <<<7,b
	grafitectl add store - --keyspace 2 <<<8,c
	grafitectl load store --manifest - --allow-stale <<<$'1 0 a.grf\n2 1M lost.grf'
	refuses 1 'reaches into the roster' grafitectl add store - --keyspace 2 <<<9,d
	grafitectl close store
	lose_log "$disk"
	# That is one of the roster's two heads.
	head -c 4K /dev/zero | put "$disk" $((8 * 256 - 64))
	open_store
	refuses 0 'names other keyspaces' grafitectl load store --manifest - --complete <<<'1 0 a.grf'
	refuses 6 'does not mean "empty"' grafitectl query store 8 8 --keyspace 2
}

test_a_rollback_of_the_data_or_of_the_area_is_noticed() {
	new_store 1M
	grafitectl add store - --key 1 <<<7,b
	copy "$disk" old-data
	grafitectl drop store 1
	grafitectl add store - --key 1 <<<1,a
	closed copy old-data "$disk"
	is_refused_until_a_repair
	has 7,b

	# All that the older area lacks is a mark.
	copy "$area" old-area
	put /dev/mapper/store <<<8,c
	closed copy old-area "$area"
	refuses 6 'repair --all' grafitectl query store 8 8
}

check_golden_rows() {
	has "$1"
	prints b/y,2 grafitectl read store --prefix b/ --rows --keyspace 1
	prints web,2026-04-03T10:00:00Z grafitectl read store 2026-04-03 2026-04-04 --group web --rows --keyspace 2
	prints '10.0.0.9;y' grafitectl read store 10.0.0.2 10.0.0.255 --rows --keyspace 3
	prints 505,loaded grafitectl read store 505 505 --rows --key 1 --keyspace 4
}

test_a_disk_of_version_1_takes_more_rows_and_then_outlives_its_log() {
	on_one_kernel
	disk=$(new_disk 2M) area=''
	gzip -dc "$golden/disk-1.img.gz" | put "$disk"
	open_store
	grafitectl add store - <<<$'id,v\n5,e'
	check_golden_rows '1,a 5,e 7,b 8,c 9,d'
	closed lose_log "$disk"
	refuses 6 'no recipe are stale' grafitectl repair store --all
	grafitectl repair store --all --keyspace 4 --key 1
	check_golden_rows '1,a 5,e 7,b 8,c 9,d'
}

test_a_disk_of_version_1_with_a_separate_area_does_too() {
	on_one_kernel
	disk=$(new_disk 2M) area=$(new_disk 128K)
	gzip -dc "$golden/disk-1-data.img.gz" | put "$disk"
	gzip -dc "$golden/disk-1-area.img.gz" | put "$area"
	copy "$area" old-area
	open_store
	blkid -p "$disk"
	grafitectl add store - --keyspace 1 --key path <<<$'path,n\nc/z,3'
	check_golden_rows '1,a 7,b 8,c 9,d'
	closed copy old-area "$area"
	refuses 6 'no recipe are stale' grafitectl repair store --all
	prints c/z,3 grafitectl read store --prefix c/ --rows --keyspace 1
}

test_the_golden_area_opens() {
	disk=$(new_disk 2M) area=''
	gzip -dc "$golden/area-1.img.gz" | put "$disk"
	open_store
	same "$(status_of log)" ok
	same "$(grafitectl keyspaces store | cut -f 1-6)" "$(cat "$golden/area-1.keyspaces")"
	prints $'1\t2\t4096\t18\tstale\n1\t3\t8192\t18\tmaybe' grafitectl query store 30 30
	prints b/1 grafitectl read store --keyspace 7 --prefix b/ --rows
}

tap_main "$@"

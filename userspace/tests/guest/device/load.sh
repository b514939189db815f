#!/bin/bash
# SPDX-License-Identifier: MIT
# Filters for rows that the user wrote: load, manifests and verify.
# shellcheck disable=SC2119
# shellcheck source=userspace/tests/support/disks.sh
. "$(dirname "$0")/../../support/disks.sh"

test_a_mismatch_never_comes_in_fresh() {
	on_one_kernel
	new_store
	own_run a 1,a 0
	put /dev/mapper/store <<<7,b
	refuses 6 'not what the filter.*--allow-stale' grafitectl load store a.grf --id 1 --at 0
	refuses 0 'comes in stale' grafitectl load store a.grf --id 1 --at 0 --allow-stale
	refuses 6 stale grafitectl read store 7 7 --rows --key 1
	grafitectl repair store --all --key 1
	has 7,b
}

test_a_manifest_is_checked_after_a_reopen() {
	on_one_kernel
	disk=$(new_disk 1M) area=''
	open_store
	own_run a 1,a 0
	echo 1 0 a.grf >manifest
	grafitectl load store --manifest manifest
	closed put "$disk" <<<7,b
	refuses 6 'line 1.*not what the filter' grafitectl load store --manifest manifest
	refuses 6 'does not mean "empty"' grafitectl query store 7 7
}

test_fresh_extents_do_not_overlap() {
	on_one_kernel
	new_store
	own_run a 1,a 0
	grafitectl load store a.grf --id 1 --at 0
	refuses 1 'would overlap' grafitectl load store a.grf --id 2 --at 0
	grafitectl load store a.grf --id 2 --at 0 --keyspace 1
	grafitectl load store a.grf --id 2 --at 0 --drop 1
	has 1,a --key 1
}

test_a_manifest_keeps_the_runs_of_add_even_if_one_comes_meanwhile() {
	local load
	on_one_kernel
	new_store
	own_run a 1,a 0
	own_run gone 2,gone 1
	grafitectl load store gone.grf --id 1 --at 4K
	grafitectl add store - --key 1 <<<5,e
	refuses 1 'id 2 is that of the run which add put' grafitectl load store --manifest - <<<'2 0 a.grf'
	mkfifo slow.grf
	grafitectl load store --manifest - <<<'1 0 slow.grf' &
	load=$!
	exec 4>slow.grf
	grafitectl add store - <<<7,b 4>&- &
	until grep -q -- '->' /proc/locks; do kill -0 $! && sleep 0.05; done
	cat a.grf >&4
	exec 4>&-
	wait $load
	wait $!
	has '1,a 5,e 7,b' --key 1
}

test_what_verify_finds_stays_stale() {
	on_one_kernel
	new_store
	grafitectl add store - --key 1 <<<1,a
	put "$disk" 256 <<<7,b
	refuses 6 repair grafitectl verify store
	closed true
	refuses 6 'stale.*repair' grafitectl read store 7 7 --rows
	grafitectl repair store --all
	has 7,b
}

test_so_does_what_compact_finds() {
	local row
	on_one_kernel
	new_store
	grafitectl add store - --key 1 <<<$'1,a\n1,b'
	grafitectl add store - <<<2,a
	for row in 7,b x,b; do
		printf '1,a\n%s\n' $row | put "$disk" 256
		! grafitectl compact store 2>said || fail "it merged '$row'"
		grep 'extent 1 .*is not what its filter was built from' said
		refuses 6 'stale.*repair' grafitectl read store 7 7 --rows
		printf '1,a\n1,b\n' | put /dev/mapper/store
		grafitectl repair store --all
	done
}

tap_main "$@"

#!/bin/bash
# SPDX-License-Identifier: MIT
# grafitectl scan: what it loads, what it says, and what it refuses.
# shellcheck source=userspace/tests/support/tap.sh
. "$(dirname "$0")/../../support/tap.sh"
# shellcheck source=userspace/tests/support/plain.sh
. "$top/userspace/tests/support/plain.sh"

# put FILE OFFSET: one byte of data.
put() {
	dd of="$1" seek="$2" bs=1 conv=notrunc,fsync status=none <<<''
}

has() {
	[[ $(<"$1") == *$2* ]] || fail "$1 has no '$2': $(<"$1")"
}

filter_size() {
	local status
	read -ra status < <(dmsetup status plain)
	echo "${status[13]}"
}

test_an_offset_and_a_partial_last_block() {
	local sectors=8195 start=11
	truncate -s 5M image
	put image $((start * 512 + 40960))
	put image $(((start + sectors) * 512 - 1))
	attach image
	dmsetup create plain --table "0 $sectors grafite /dev/loop0 $start 2 plain_reads on"
	scan --json
	has report '"blocks":1025,"empty_blocks":1023,"skipped_blocks":1023,"percent_of_empty":100,'
	has said 'will skip 100% of the empty blocks'
	cmp -n $((sectors * 512)) $plain image 0 $((start * 512))

	# Each of the image's pages lies across two of the device's blocks.
	scan --json --map image
	has report '"empty_blocks":1021,"skipped_blocks":1021,'
	cmp -n $((sectors * 512)) $plain image 0 $((start * 512))
}

test_a_bad_map_keeps_the_filter_and_a_scan_repairs_a_wrong_one() {
	wipe 4
	put /dev/vda 100
	open_plain /dev/vda 4 on
	scan --map - <<<'[{ "start": 0, "length": 1073741824, "zero": true }]'
	echo '[{ "start": 0, "length": 4194304, "zero": false }]' >short.json
	refuses 1 'ends at byte 4194304, but the backing device has 1073741824' \
		grafitectl scan plain --map short.json
	cmp -n 4M $plain /dev/zero
	scan
	cmp -n 4M $plain /dev/vda
}

test_coarsening_to_fit_the_cap() {
	local bitmap=64 room=320
	truncate -s 32M image
	"$scatter" write image
	put image 4096
	attach image --read-only
	grafitectl open /dev/loop0 plain --plain-reads on --max-memory $((bitmap + room))
	scan --json --map image
	has report '"filter":"coarsened"'
	has said 'to fit max_memory'
	cmp $plain image
	# Now the old filter is in the way.
	scan --map image
	(($(filter_size) > room / 2 && $(filter_size) <= room))
}

test_a_full_device() {
	head -c 1M /dev/urandom >/dev/vda
	open_plain /dev/vda 1 observe
	scan --json
	has said 'too full to gain'
	has report '"percent_of_empty":null'
}

test_refusals() {
	open_plain /dev/vda 1 off
	refuses 4 'plain reads are off' grafitectl scan plain
	dmsetup reload plain --table "0 2048 grafite /dev/vda 0 4 plain_reads on max_memory 100"
	dmsetup resume plain
	refuses 3 'no filter fits' grafitectl scan plain
	refuses 2 CAP_SYS_ADMIN setpriv --bounding-set -sys_admin grafitectl scan plain
}

test_a_read_error() {
	# The target itself reads the start, to look for a label.
	printf '0 64 zero\n64 1984 error\n' | dmsetup create linear
	open_plain /dev/mapper/linear 1 on
	refuses 6 'cannot read .*Input/output error' grafitectl scan plain
	same "$(filter_size)" 0
}

# These are about grafitectl, and take long where a process is slow to start.
if [ "$GUEST_KERNEL" != 6.12 ]; then
	echo "ok - grafitectl scan # SKIP the kernel makes no difference; runs on 6.12"
	exit
fi
tap_main "$@"

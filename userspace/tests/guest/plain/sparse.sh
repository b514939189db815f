#!/bin/bash
# SPDX-License-Identifier: MIT
# shellcheck disable=SC2119
# A volume that is 2% full costs its backing device little, be that local or remote.
# `make bench-plain` does the same on 1 GiB, which takes too long to emulate here.
# shellcheck source=userspace/tests/support/tap.sh
. "$(dirname "$0")/../../support/tap.sh"
# shellcheck source=userspace/tests/support/plain.sh
. "$top/userspace/tests/support/plain.sh"

size=64

check_savings() {
	count_reads "$1" read_all $plain
	((bytes > 0 && bytes * 100 <= 5 * (size << 20))) || fail "dd took $bytes bytes"
	count_reads "$1" "$scatter" check-empty $plain 1000
	((reads < 10)) || fail "$reads of 1000 empty reads went down"
	"$scatter" check $plain
}

test_local_disk() {
	wipe $size
	dmsetup create linear --table "0 $((size * 2048)) linear /dev/vda 0"
	"$scatter" write /dev/mapper/linear
	open_plain /dev/vda $size on
	count_reads /dev/vda read_all $plain
	same $bytes $((size << 20))
	scan
	check_savings /dev/vda
}

test_nbd_export_by_its_map() {
	on_one_kernel
	start_nbd $size 1ms
	"$scatter" write /dev/nbd0
	grafitectl open /dev/nbd0 plain --plain-reads on
	nbdinfo --map --json 'nbd+unix://?socket=/run/plain-nbd.sock' >map.json
	count_reads /dev/nbd0 scan --map map.json
	same $reads 0
	check_savings /dev/nbd0
}

if [ "$GUEST_KERNEL" = 6.1 ]; then
	echo "ok - ${0##*/} # SKIP programs are slow to start on 6.1; plain-model runs there"
	exit
fi
tap_main "$@"

# SPDX-License-Identifier: MIT
# shellcheck shell=bash disable=SC2119,SC2120
# Sourced by guest tests that format loop devices. Their store is called "store".
# shellcheck source=userspace/tests/support/tap.sh
. "$(dirname "${BASH_SOURCE[0]}")/tap.sh"

cleanup() {
	dmsetup remove_all
	losetup -D
}

# new_disk SIZE [OPTION...]: prints the path of an empty device, whose file is in this folder.
new_disk() {
	local file
	[ -e /dev/loop-control ] || modprobe loop
	file=$(mktemp -p .)
	truncate -s "$1" "$file"
	losetup --find --show "${@:2}" "$file"
}

# resize DISK SIZE
resize() {
	truncate -s "$2" "$(<"/sys/block/${1#/dev/}/loop/backing_file")"
	losetup --set-capacity "$1"
}

# new_store [AREA-SIZE]: sets $disk and, for a separate area, $area.
new_store() {
	disk=$(new_disk 8M) area=${1:+$(new_disk "$1")}
	grafitectl format "$disk" ${area:+--metadata "$area"}
	open_store
}

open_store() {
	grafitectl open "$disk" store ${area:+--metadata "$area"} "$@"
}

# closed COMMAND...: runs it while the store is closed.
closed() {
	grafitectl close store
	"$@"
	open_store
}

# put DEVICE [BLOCK]: writes standard input there, durably.
put() {
	dd of="$1" bs=4k seek="${2-0}" conv=fsync,notrunc status=none
}

# lose_log DISK: erases all of an area of the smallest default size.
lose_log() {
	dd if=/dev/zero of="$1" bs=4k seek=2 count=254 conv=fsync status=none
}

# status_of FIELD
status_of() {
	grafitectl status store | awk -v field="$1" '$1 == field { print $2 }'
}

# has ROWS [OPTION...]: these are all rows of a keyspace of numbers, with blanks between them.
has() {
	prints "${1// /$'\n'}" grafitectl read store 0 999999 --rows "${@:2}"
}

# own_run NAME ROW BLOCK: writes a row as a user would, and builds NAME.grf.
own_run() {
	echo "$2" >"$1"
	grafitectl build "$1" --key 1 --fences 4K -o "$1.grf"
	put /dev/mapper/store "$3" <"$1"
}

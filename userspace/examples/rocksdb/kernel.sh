#!/bin/bash
# SPDX-License-Identifier: MIT
# Usage, in the guest: userspace/examples/rocksdb/kernel.sh check|measure KEYS SCANS
#
# check: a reader follows a writer that is killed in a compaction and starts again.
# measure: the disk's reads on a cold cache, and the memory of four readers.
set -euo pipefail
keys=$2 scans=$3
process=$(realpath "$(dirname "$0")/../../../build/examples/rocksdb-process")
root=/run/rocksdb

check() {
	local db=$root/db status=0
	mkdir $db
	"$process" crash kernel $db "$keys" || status=$?
	[ $status = 137 ]
	# The reader starts on what the crash left, and ends when the writer closes the pipe.
	(sleep 2 && "$process" write kernel $db "$keys") | "$process" check kernel $db "$keys" "$scans"
	diff <(grafitectl list $db | cut -f 14 | sort) <(cd $db && printf '%s\n' *.sst)
}

measure() {
	local filters reads heap shared
	printf '%-8s %15s %26s\n' filters 'reads per scan' 'KiB for four open readers'
	for filters in none bloom library kernel; do
		mkdir $root/$filters
		"$process" write $filters $root/$filters "$keys"
		sync
		echo 3 >/proc/sys/vm/drop_caches
		read -r reads heap < <("$process" scan $filters $root/$filters "$keys" "$scans")
		shared=$(grafitectl status store | awk '$1 == "memory" { print $2 }')
		printf '%-8s %15s %26s\n' $filters "$reads" $(((4 * heap + shared) / 1024))
	done
}

grafitectl open /dev/vda store --files
mkfs.ext4 -qF -E nodiscard /dev/mapper/store
mount -m -o noinit_itable /dev/mapper/store $root
trap 'umount $root && grafitectl close store' EXIT
case $1 in
check) check ;;
measure) measure ;;
esac

#!/bin/bash
# SPDX-License-Identifier: MIT
# Debian's db_bench, unchanged, on a filesystem whose device was opened with --files.
# shellcheck source=userspace/tests/support/tap.sh
. "$(dirname "$0")/../../support/tap.sh"

db=/run/mounted/db readers=()
options=("--db=$db" --num=5000000 --seed=1 --disable_auto_compactions --compression_type=none)
scans=("${options[@]}" --use_existing_db --benchmarks=seekrandom --max_scan_distance=4
	--use_direct_reads --cache_size=100000)

cleanup() {
	umount -q /run/mounted
	dmsetup remove_all
}

disk_reads() {
	awk '{ print $1 }' /sys/block/vda/stat
}

# scan COMMAND...: prints the disk's reads and the scans that found a row.
scan() {
	local before found
	before=$(disk_reads)
	found=$("$@" "${scans[@]}" --reads=500 --statistics |
		awk '$1 == "rocksdb.number.db.seek.found" { print $4 }')
	echo "$(($(disk_reads) - before)) $found"
}

module_has() {
	grafitectl status store | awk -v name="$1" '$1 == name { print $2 }'
}

has_answered() {
	[ "$(module_has queries)" -gt "$1" ]
}

has_thread() {
	grep -qx "$2" "/proc/$1"/task/*/comm
}

await() {
	for _ in {1..300}; do
		! "$@" || return 0
		sleep 0.5
	done
	fail "$*: not in time"
}

test_reads_fall_and_readers_share_the_modules_filters() {
	local plain filtered memory reader
	on_one_kernel
	grafitectl open /dev/vda store --files
	mkfs.ext4 -qF -E nodiscard /dev/mapper/store 256M
	mount -m -o noinit_itable /dev/mapper/store /run/mounted
	grafite-rocksdb db_bench "${options[@]}" --benchmarks=fillrandom,flush --writes=20000 \
		--write_buffer_size=1000000 --disable_wal

	read -ra plain <<<"$(scan db_bench)"
	read -ra filtered <<<"$(scan grafite-rocksdb db_bench)"
	echo "disk reads: ${plain[0]} without the plug-in, and ${filtered[0]} with it"
	same "${filtered[1]}" "${plain[1]}"
	[ $((5 * filtered[0])) -lt "${plain[0]}" ]

	memory=$(module_has memory)
	[ "$memory" -gt 20000 ]
	for _ in 1 2 3; do
		grafite-rocksdb db_bench "${scans[@]}" --readonly --duration=600 &>/dev/null &
		readers+=($!)
	done
	trap 'kill "${readers[@]}" && wait' EXIT
	# The plug-in starts its thread once it has a view of the filters.
	for reader in "${readers[@]}"; do
		await has_thread "$reader" grafite
	done
	await has_answered $(($(module_has queries) + 1000))
	for reader in "${readers[@]}"; do
		prints 0 awk '/\/\.grafite\// { n++ } END { print n + 0 }' "/proc/$reader/maps"
	done
	echo "kernel memory: $memory bytes before three readers, and $(module_has memory) with them"
	[ "$(module_has memory)" -lt $((memory * 11 / 10)) ]
}

tap_main "$@"

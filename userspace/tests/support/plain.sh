# SPDX-License-Identifier: MIT
# shellcheck shell=bash disable=SC2034,SC2154,SC2120
# Devices for the guest's tests and benchmarks of plain reads. Sizes are in MiB.

scatter=$top/build/plain/scatter
plain=/dev/mapper/plain

# wipe SIZE: zeros at the start of /dev/vda.
wipe() {
	fallocate --punch-hole --length "$1MiB" /dev/vda
}

# open_plain BACKING SIZE MODE
open_plain() {
	dmsetup create plain --table "0 $(($2 * 2048)) grafite $1 0 2 plain_reads $3"
}

scan() {
	grafitectl scan plain "$@" >report 2>said || { cat said >&2 && return 1; }
}

read_all() {
	dd if="$1" of=/dev/null bs=1M iflag=direct status=none
}

# count_reads BACKING COMMAND...: sets reads and bytes to what BACKING served meanwhile.
count_reads() {
	local stat=/sys/block/${1##*/}/stat before after
	read -ra before <"$stat"
	"${@:2}"
	read -ra after <"$stat"
	reads=$((after[0] - before[0])) bytes=$(((after[2] - before[2]) * 512))
}

# attach FILE [OPTION...]: as /dev/loop0.
attach() {
	modprobe loop
	losetup "${@:2}" /dev/loop0 "$1"
	: >/run/plain-loop
}

# start_nbd SIZE DELAY: an empty /dev/nbd0. nbdkit forks once it listens.
start_nbd() {
	modprobe nbd nbds_max=1 max_part=0
	nbdkit --unix /run/plain-nbd.sock --pidfile /run/plain-nbd.pid --filter=delay \
		memory "$1M" rdelay="$2"
	nbd-client -unix /run/plain-nbd.sock /dev/nbd0 -block-size 512 >/dev/null 2>&1
}

cleanup() {
	local name
	[ ! -d /run/plain-mount ] || { umount -q /run/plain-mount; rmdir /run/plain-mount; }
	for name in plain linear; do
		[ ! -e /dev/mapper/$name ] || dmsetup remove $name
	done
	[ ! -e /run/plain-loop ] || { losetup -d /dev/loop0 && rm /run/plain-loop; }
	if [ -e /run/plain-nbd.sock ]; then
		nbd-client -d /dev/nbd0 >/dev/null
		kill "$(</run/plain-nbd.pid)"
		rm -f /run/plain-nbd.{pid,sock}
	fi
}

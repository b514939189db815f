#!/bin/bash
# SPDX-License-Identifier: MIT
# Usage, in the guest: compare.sh ROWS WINDOWS
#
# Runs eventd-compare against a new store on /dev/vda, behind 1 ms of read delay.
set -euo pipefail
[ -n "${GUEST_KERNEL-}" ] || { echo "$0 overwrites /dev/vda: use scripts/vm" >&2 && exit 1; }
examples=$(dirname "$0")/../../../build/examples

finish() {
	[ -z "${daemon-}" ] || { kill "$daemon" && wait "$daemon"; } || true
	dmsetup remove --retry compared delayed
	blkdiscard -fz /dev/vda 2>/dev/null
}

sectors=$(blockdev --getsz /dev/vda)
modprobe dm-delay
dmsetup create delayed --table "0 $sectors delay /dev/vda 0 1 /dev/vda 0 0"
trap finish EXIT
"$examples/../grafitectl" format /dev/mapper/delayed --force 2>/dev/null
"$examples/../grafitectl" open /dev/mapper/delayed compared

exec 3< <(exec "$examples/eventd" /dev/mapper/compared /run/compared.sock)
daemon=$!
read -r -u 3
"$examples/eventd-compare" /run/compared.sock /sys/block/vda/stat "$@"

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
}

sectors=$(blockdev --getsz /dev/vda)
dd if=/dev/zero of=/dev/vda bs=8k count=1 oflag=direct status=none
modprobe dm-delay
dmsetup create delayed --table "0 $sectors delay /dev/vda 0 1 /dev/vda 0 0"
trap finish EXIT
dmsetup create compared --table "0 $sectors grafite /dev/mapper/delayed 0"

exec 3< <(exec "$examples/eventd" --create /dev/mapper/compared /run/compared.sock)
daemon=$!
read -r -u 3
"$examples/eventd-compare" /run/compared.sock /sys/block/vda/stat "$@"

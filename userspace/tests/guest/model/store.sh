#!/bin/bash
# SPDX-License-Identifier: MIT
# Stores on disks against their model: see tests/model. SEED and ROUNDS choose the rounds.
# shellcheck source=userspace/tests/support/tap.sh
. "$(dirname "$0")/../../support/tap.sh"

cleanup() {
	! mountpoint -q "$work/mounted" || umount "$work/mounted"
	dmsetup remove_all
	losetup --detach-all
}

play() {
	modprobe -q loop || true
	truncate -s 8M data.img
	truncate -s 1M area.img
	ln -s "$(losetup --find --show data.img)" data
	ln -s "$(losetup --find --show area.img)" area
	"$top/build/model" "$1" "${SEED:-1}" "${ROUNDS:-1}"
}

test_an_embedded_store_follows_the_model_through_power_cuts() {
	on_one_kernel
	play ext4
}

test_a_directory_with_the_module_follows_the_model() {
	play module
}

test_a_device_follows_the_model() {
	play device
}

tap_main "$@"

#!/bin/bash
# SPDX-License-Identifier: MIT
# Named to run after every other test.
# shellcheck source=userspace/tests/support/tap.sh
. "$(dirname "$0")/../support/tap.sh"

# kmemleak reports what is 5 seconds old, and unchanged since the scan before.
test_the_kernel_leaked_nothing() {
	local kmemleak=/sys/kernel/debug/kmemleak
	[ "$GUEST_KERNEL" = test ] || skip "only the test kernel has kmemleak"
	sleep 5 &
	echo scan >$kmemleak
	wait
	echo scan >$kmemleak
	same "$(cat $kmemleak)" ""
}

tap_main "$@"

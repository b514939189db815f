#!/bin/bash
# SPDX-License-Identifier: MIT
# The README's walk-through, as typed.
# shellcheck source=userspace/tests/support/tap.sh
. "$(dirname "$0")/../../support/tap.sh"

test_walk_through() {
	on_one_kernel
	# shellcheck disable=SC2016
	sed -n '/^## Walk-through/,/^## F/p' "$top/README.md" | sed -n '/^```sh/,/^```$/{/^```/!p}' >walk.sh
	blkdiscard -fz -l 64M /dev/vda
	bash -eo pipefail walk.sh >said
	same "$(head -n 5 said)" "$(sed -n '/^## Walk-through/,/^## F/{/^    [0-9]/s/^ *//p}' "$top/README.md")"
	same "$(dmsetup ls --target grafite)" "No devices found"
}

cleanup() {
	dmsetup remove_all
	blkdiscard -fz -l 1M /dev/vda
}

tap_main "$@"

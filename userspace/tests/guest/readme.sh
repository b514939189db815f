#!/bin/bash
# SPDX-License-Identifier: MIT
# The README's walk-through, as typed.
# shellcheck source=userspace/tests/support/tap.sh
. "$(dirname "$0")/../support/tap.sh"

test_walk_through() {
	stock_kernels_only
	# shellcheck disable=SC2016
	sed -n '/^## Walk-through/,/^## F/p' "$top/README.md" | sed -n '/^```sh/,/^```$/{/^```/!p}' >walk.sh
	bash -eo pipefail walk.sh >said
	same "$(head -n 2 said)" $'25000500,row 500\n0'
	same "$(dmsetup ls --target grafite)" "No devices found"
}

cleanup() {
	dmsetup remove_all
}

tap_main "$@"

#!/bin/bash
# SPDX-License-Identifier: MIT
# The demo's first act, which checks its own rows, on fewer rows and ranges.
# shellcheck source=userspace/tests/support/tap.sh
. "$(dirname "$0")/../support/tap.sh"

test_filters_save_reads_on_empty_ranges() {
	local without with
	stock_kernels_only
	awk 'BEGIN { for (i = 0; i < 8000; i++) printf "%.0f,0,XX\n", key += 300 + i * i % 99991 }' >table
	(cd "$top" && userspace/demo/ranges "$OLDPWD/table" 100) >said
	read -r without with < <(awk '/^right after keys +empty/ { print $7, $8 }' said)
	((without > 0 && without >= 20 * with)) || fail "$(cat said)"
}

cleanup() {
	dmsetup remove_all
}

tap_main "$@"

#!/bin/bash
# SPDX-License-Identifier: MIT
# The demo's first two acts. The first checks its own rows, here on fewer rows and ranges.
# shellcheck source=userspace/tests/support/tap.sh
. "$(dirname "$0")/../../support/tap.sh"

test_filters_save_reads_on_empty_ranges() {
	local without with
	on_one_kernel
	awk 'BEGIN { for (i = 0; i < 8000; i++) printf "%.0f,0,XX\n", key += 300 + i * i % 99991 }' >table
	(cd "$top" && userspace/demo/ranges "$OLDPWD/table" 100) >said
	read -r without with < <(awk '/^right after keys +empty/ { print $7, $8 }' said)
	((without > 0 && without >= 20 * with)) || fail "$(cat said)"
}

test_an_empty_range_of_a_file_costs_no_read() {
	on_one_kernel
	(cd "$top" && userspace/demo/files) | tee said
	grep -q '1999: 2 rows, [1-9]' said
	grep -q '1499: 0 rows, 0 disk reads' said
	grep -q 'refused: .*busy' said
}

cleanup() {
	dmsetup remove_all
}

tap_main "$@"

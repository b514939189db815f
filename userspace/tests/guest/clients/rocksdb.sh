#!/bin/bash
# SPDX-License-Identifier: MIT
# RocksDB through the module. The example compares its rows with unfiltered ones.
# shellcheck source=userspace/tests/support/tap.sh
. "$(dirname "$0")/../../support/tap.sh"

test_a_second_process_shares_the_filters_across_a_crash() {
	on_one_kernel
	"$top/userspace/examples/rocksdb/kernel.sh" check 10000 40 | tee report
	awk '$1 > 2 && $13 > 3 * $10 { found = 1 } END { exit !found }' report
}

tap_main "$@"

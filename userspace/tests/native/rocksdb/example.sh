#!/bin/bash
# SPDX-License-Identifier: MIT
# The RocksDB example: its own cases, and a short form of its comparison.
# shellcheck source=userspace/tests/support/tap.sh
. "$(dirname "$0")/../../support/tap.sh"

# With fewer keys a file has about one for each series, and the cuts take half of the bits.
test_the_comparison_finds_the_same_rows_in_fewer_blocks() {
	"$top/build/examples/rocksdb-compare" 250000 500 | tee report
	awk '$1 == "after-key" && $2 == 32 && $3 > 20 * $9 { found++ } END { exit found < 3 }' report
}

"$top/build/examples/rocksdb-test"
status=$?
tap_main "$@" && exit $status

#!/bin/bash
# SPDX-License-Identifier: MIT
# Two seconds of each fuzz target, from its seeds.
# shellcheck source=userspace/tests/support/tap.sh
. "$(dirname "$0")/../../support/tap.sh"

fuzz() {
	"$top/userspace/tests/fuzz/run" "$1" 2 corpus -seed=1
	[ -e corpus/seed-0 ] || fail "$1 wrote no seeds"
}

for source in "$top"/userspace/tests/fuzz/*.c; do
	target=$(basename "$source" .c)
	eval "test_fuzz_$target() { fuzz $target; }"
done

tap_main "$@"

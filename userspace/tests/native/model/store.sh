#!/bin/bash
# SPDX-License-Identifier: MIT
# The embedded store against its model: see tests/model. SEED and ROUNDS choose the rounds.
# shellcheck source=userspace/tests/support/tap.sh
. "$(dirname "$0")/../../support/tap.sh"

test_a_directory_follows_the_model() {
	# A full quarantine would make each fork slow.
	ASAN_OPTIONS=${ASAN_OPTIONS-}:quarantine_size_mb=4 "$top/build/san/model" directory "${SEED:-1}" "${ROUNDS:-8}"
}

tap_main "$@"

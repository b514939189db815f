#!/bin/bash
# SPDX-License-Identifier: MIT
# The daemon that docs/daemons.md shows. The build takes it from that page.
# shellcheck disable=SC2119
# shellcheck source=userspace/tests/support/disks.sh
. "$(dirname "$0")/../../support/disks.sh"

rows=$top/build/examples/rows

test_committed_rows_outlast_the_daemon_and_the_device() {
	new_store
	prints $'ok\nok\nok\nok' "$rows" store <<<$'put 7 70\nput 3 30\ncommit\nput 8 80'
	closed true
	prints $'7 70\nok\nok' "$rows" store <<<$'get 5 9\nget 4 6'
	closed lose_log "$disk"
	refuses 1 'log is lost' "$rows" store <<<'get 5 9'
}

test_it_works_in_a_directory_too() {
	on_one_kernel
	mkdir runs
	"$rows" runs <<<$'put 7 70\ncommit'
	prints $'7 70\nok' "$rows" runs <<<'get 5 9'
}

tap_main "$@"

#!/bin/bash
# SPDX-License-Identifier: MIT
# The manual's commands that need the module.
# shellcheck source=userspace/tests/support/tap.sh
. "$(dirname "$0")/../../support/tap.sh"
# shellcheck source=userspace/tests/support/manual.sh
. "$top/userspace/tests/support/manual.sh"

define_cases() {
	if has_blocks sh "$2" && needs_the_module "$2"; then
		eval "test_the_commands_of_$1() { empty_disks; split_page $2; run_commands; }"
	fi
}

cleanup() {
	empty_disks
}

# Even to read the pages takes a minute under emulation.
if is_the_one_kernel; then
	for_each_part define_cases
else
	test_the_commands_of_the_manual() { on_one_kernel; }
fi
tap_main "$@"

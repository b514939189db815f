#!/bin/bash
# SPDX-License-Identifier: MIT
# The cases of userspace/tests/rocksdb: all with AddressSanitizer, and those in which threads meet
# with ThreadSanitizer too.
top=$(cd "$(dirname "$0")/../../../.." && pwd)
programs=$top/${ROCKSDB_BUILD:-build}/tests/rocksdb
status=0

"$programs/address" || status=1
# RocksDB is not instrumented: the sanitizer would see its copies, but not the atomics between them.
options='halt_on_error=1 intercept_intrin=0 intercept_memcmp=0'
TSAN_OPTIONS="$options suppressions='$top/userspace/tests/rocksdb/races.supp'" \
	"$programs/thread" random_calls_give_what_rocksdb_gives \
	both_inner_iterators_show_one_moment_under_a_busy_writer \
	filters_are_rebuilt_for_the_scans_that_come \
	a_program_may_exit_while_filters_are_being_built || status=1
exit $status

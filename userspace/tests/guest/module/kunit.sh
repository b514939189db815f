#!/bin/bash
# SPDX-License-Identifier: MIT
# The KUnit suites run when the module loads, unless the filter excludes them.
set -euo pipefail
filter=/sys/module/kunit/parameters/filter_glob

if [ "$GUEST_KERNEL" != test ]; then
	echo "ok - KUnit # SKIP Debian's kernels are built without it"
	exit
fi
rmmod dm-grafite
printf 'dm-grafite-*' >$filter
insmod "$GUEST_MODULE"
printf none >$filter

results=$(cat /sys/kernel/debug/kunit/dm-grafite-*/results)
sed -n 's/^ \+\(\(not \)\?ok\) [0-9]* /\1 - kunit: /p; s/^ \+\(#.*\)/\1/p' <<<"$results"
[ "$(grep -cE '^ +ok' <<<"$results")" = "$(grep -oh KUNIT_CASE kunit/*-test.c | wc -l)" ]

#!/bin/bash
# SPDX-License-Identifier: MIT
# The core's KUnit suites: under ASan and UBSan, then big-endian, on Arm and in 32 bits.
set -euo pipefail

build/tests/core
for arch in s390x aarch64 i686; do
	"qemu-${arch/686/386}" build/tests/core-$arch | sed "s/ok - /&$arch: /"
done

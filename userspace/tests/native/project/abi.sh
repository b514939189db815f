#!/bin/bash
# SPDX-License-Identifier: MIT
# The binary interfaces are those in ../abi/.
# shellcheck source=userspace/tests/support/tap.sh
. "$(dirname "$0")/../../support/tap.sh"
export LC_ALL=C

test_layouts_and_numbers_on_four_architectures() {
	local arch
	for arch in x86_64 i686 aarch64 s390x; do
		$arch-linux-gnu-gcc -fsyntax-only -I"$top/uapi" -I"$top/userspace/include" \
			"$top/userspace/tests/abi/layout.c"
	done
}

test_ioctl_structs_have_no_padding() {
	gcc -fsyntax-only -Werror=padded -xc "$top/uapi/linux/dm-grafite.h"
}

test_exported_symbols() {
	nm -D --defined-only "$top/build/libgrafite.so" | awk '$2 != "A" { print $3 }' | sort |
		diff "$top/userspace/tests/abi/symbols" -
}

test_every_declared_function_is_exported() {
	gcc -fsyntax-only -aux-info declared -DGRAFITE_INLINE= -I"$top/uapi" \
		-I"$top/userspace/include" -xc "$top/userspace/include/grafite.h"
	grep ' extern ' declared | grep -oP 'grafite_\w+(?= \([^*])' | sort |
		diff - <(sed 's/@.*//' "$top/userspace/tests/abi/symbols" | sort)
}

test_every_limit_is_in_the_manual() {
	local limit
	while read -r limit; do
		grep -q "$limit" "$top/docs/promises.md" || fail "docs/promises.md lacks $limit"
	done < <(grep -ohE 'GRAFITE_(MAX|MIN|DEFAULT)_[A-Z_]+' "$top/uapi/linux/dm-grafite.h" | sort -u)
}

tap_main "$@"

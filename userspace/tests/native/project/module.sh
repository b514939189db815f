#!/bin/bash
# SPDX-License-Identifier: MIT
# What the compiled module may and may not contain.
# shellcheck source=userspace/tests/support/tap.sh
. "$(dirname "$0")/../../support/tap.sh"

# build KERNEL [KBUILD-ARGUMENT...]: prints the module's path. A warning is an error.
# With the same folder and flags as scripts/vm, the guests load this very module.
build() {
	local out=$top/build/module-$1
	"$top/scripts/module" "$("$top/scripts/kernel" "$1")/build" "$out" \
		KCFLAGS='-Werror -g0' "${@:2}" >&2
	echo "$out/dm-grafite.ko"
}

# x87 mnemonics begin with f. The rest name their registers, but for a few on their state.
not_integer() {
	objdump -d --no-show-raw-insn "$1" | cut -sf2 |
		grep -E '%([xyzt]?mm[0-9]|st|k[0-7])|^(f[a-z0-9]{2,}|v[a-z]+|emms|(ld|st)mxcsr|xsave|xrstor)'
}

test_the_search_finds_floating_point() {
	echo 'double twice(double x) { return 2 * x; }' | gcc -c -xc - -o sse.o
	echo 'long double one(void) { return 1; }' | gcc -c -xc - -o x87.o
	not_integer sse.o
	not_integer x87.o
}

test_no_floating_point_or_vector_instruction() {
	local kernel module
	for kernel in 6.1 6.12; do
		module=$(build $kernel)
		objdump -d "$module" | grep -c pdep
		same "$(not_integer "$module")" ""
	done
}

# These kernels are only prepared, so no link would notice a call into libgcc.
cross_compiles() {
	local module
	module=$(build "$1" ARCH="$1" CROSS_COMPILE="$2-" KBUILD_MODPOST_WARN=1)
	"$2-nm" -u "$module" >symbols
	grep -q dm_register_target symbols
	same "$(grep -E ' __[a-z]+[sdt][if][0-9]$' symbols)" ""
}

# flags_for DECLARATION: what Kbuild makes of a kernel whose fs.h has it.
flags_for() {
	mkdir -p include/linux
	echo "bool inode_owner_or_capable($1, const struct inode *inode);" >include/linux/fs.h
	# shellcheck disable=SC2016 # make expands it.
	make -s -f "$top/Kbuild" srctree=. --eval 'flags:; @echo $(filter -D%,$(ccflags-y))'
}

test_a_later_kernel_gets_the_newest_forms() {
	prints -DGF_MNT_USERNS flags_for 'struct user_namespace *mnt_userns'
	prints '' flags_for 'const struct mnt_idmap *idmap'
}

test_compiles_for_arm64() {
	cross_compiles arm64 aarch64-linux-gnu
}

test_compiles_for_i386() {
	cross_compiles i386 i686-linux-gnu
}

tap_main "$@"

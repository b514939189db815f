#!/bin/bash
# SPDX-License-Identifier: MIT
# The manual's code samples, and its commands that need no module.
# shellcheck source=userspace/tests/support/cli.sh
. "$(dirname "$0")/../../support/cli.sh"
# shellcheck source=userspace/tests/support/manual.sh
. "$top/userspace/tests/support/manual.sh"

flags=(-Wall -Wextra -Werror -I"$top/uapi" -I"$top/userspace/include" -I"$top/userspace/rocksdb/include")

run_samples() {
	local sample
	shopt -s nullglob
	for sample in ./*.cpp; do
		g++ -std=c++17 "${flags[@]}" -Wno-unused -fsyntax-only "$sample"
	done
	for sample in ./*.c; do
		if ! grep -q '^int main' "$sample"; then
			gcc "${flags[@]}" -include grafite.h -c "$sample"
			continue
		fi
		gcc "${flags[@]}" "$sample" -L"$top/build" -Wl,-rpath,"$top/build" -lgrafite -lz
		[ ! -e "${sample%.c}.want" ] || ./a.out >"${sample%.c}.got"
	done
	compare_outputs c
}

define_cases() {
	if has_blocks 'c|cpp' "$2"; then
		eval "test_the_samples_of_$1() { split_page $2; run_samples; }"
	fi
	if has_blocks sh "$2" && ! needs_the_module "$2" && grep -q '^grafite' "$2"; then
		eval "test_the_commands_of_$1() { split_page $2; run_commands; }"
	fi
}

for_each_part define_cases
tap_main "$@"

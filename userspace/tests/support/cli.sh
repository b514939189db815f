# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# Sourced by native tests of grafitectl, which get its sanitized build.
# shellcheck source=userspace/tests/support/tap.sh
. "$(dirname "${BASH_SOURCE[0]}")/tap.sh"

PATH=$top/build/san:$PATH
# A sanitizer's report must not pass for a refusal, whose status is 1.
export ASAN_OPTIONS=exitcode=99 UBSAN_OPTIONS=exitcode=99

# filter NAME TEXT [OPTION...]: builds NAME.grf from TEXT, with backslash escapes.
filter() {
	printf '%b' "$2" >"$1.csv"
	grafitectl build "$1.csv" -o "$1.grf" --seed 1 "${@:3}" 2>"$1.log" ||
		fail "'$2' ${*:3}: $(cat "$1.log")"
}

# field FILTER NAME: one value of its dump.
field() {
	grafitectl dump "$1" | awk -F '\t' -v name="$2" '$1 == name { print $2 }'
}

# says FILE PATTERN
says() {
	grep -qE -- "$2" "$1" || fail "no '$2' in: $(cat "$1")"
}

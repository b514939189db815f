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

# like_clean TEXT [OPTION...]: it gives the same filter as clean.grf.
like_clean() {
	filter other "$@"
	cmp -s clean.grf other.grf || fail "'$1' gives another filter"
}

# rejected PATTERN TEXT [OPTION...]: build refuses it, says so, and leaves no filter.
rejected() {
	printf '%b' "$2" >bad.csv
	refuses 1 "$1" grafitectl build bad.csv -o bad.grf "${@:3}"
	[ ! -e bad.grf ] || fail "'$2' left a filter"
}

# answers FILTER RANGES [OPTION...]: the answers, on one line.
answers() {
	printf '%b' "$2" | grafitectl probe "$1" --ranges - "${@:3}" | xargs
}

# lookups FILTER KEYS [OPTION...]: likewise.
lookups() {
	printf '%b' "$2" | grafitectl probe "$1" --keys - "${@:3}" | xargs
}

# lacks FILE PATTERN
lacks() {
	! grep -qE -- "$2" "$1" || fail "'$2' in: $(cat "$1")"
}

# holds JSON-FILE CONDITION
holds() {
	jq -e "$2" "$1" >/dev/null || fail "not $2: $(cat "$1")"
}

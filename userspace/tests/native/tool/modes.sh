#!/bin/bash
# SPDX-License-Identifier: MIT
# The fitted mode, the exact set, fractions of a bit, plan, and the advice that build gives.
# shellcheck source=userspace/tests/support/cli.sh
. "$(dirname "$0")/../../support/cli.sh"

# 5,000 keys that lie about 2^24 apart, and for each a wide empty range and one right after it.
workload() {
	awk 'BEGIN {
		srand(1)
		for (i = 1; i <= 5000; i++) {
			key = i * 2^24 + int(rand() * 2^22)
			printf "%.0f\n", key >"keys"
			printf "%.0f %.0f\n", key + 2^22, key + 2^23 >"wide"
			printf "%.0f %.0f\n", key + 1, key + 4 >"near"
		}
	}'
}

build() {
	grafitectl build keys -o f.grf --seed 1 --json "$@" >built 2>said
	same "$(grafitectl probe f.grf --keys keys | uniq)" maybe
}

# wrong RANGES: the per cent of them that are "maybe".
wrong() {
	grafitectl probe f.grf --ranges "$1" | awk '/maybe/ { n++ } END { print int(100 * n / NR) }'
}

test_the_advice_of_build_is_true() {
	workload
	build
	says said 'guards ranges up to 163 values'
	says said 'no good for ranges of 16300 values or more.*--fit.*exact set takes about 2[67] bits'
	same "$(wrong near)" 0
	[ "$(wrong wide)" -gt 95 ]
	build --fit
	holds built '.mode == "fitted" and .tail == 8 and .point_bound == null and .image_bytes <= 10000'
	holds built '.lacks | test("a bound")'
	[ "$(wrong wide)" -lt 5 ]
	[ "$(wrong near)" -lt 5 ]
	build --fit --tail 0
	says said 'no good for ranges next to keys'
	[ "$(wrong near)" -gt 90 ]
	build --exact
	holds built '.mode == "exact" and .bits_per_key > 25 and .bits_per_key < 28'
	same "$(wrong near) $(wrong wide)" '0 0'
}

test_times_are_advised_in_their_units() {
	filter f '2026-04-03T12:00:00.000000001\n2026-04-04\n2026-04-05T01:00:00.000000002\n' --type time
	says f.log 'guards windows up to 163ns'
	says f.log 'no good for windows of 16300ns or more'
}

test_fractions_of_a_bit() {
	workload
	local mode bits sizes
	for mode in --hash --bucketing --fit; do
		sizes=()
		for bits in 7 7.5 8; do
			build --bits $bits $mode
			holds built ".bits == $bits"
			sizes+=("$(jq .image_bytes built)")
		done
		((sizes[0] < sizes[1] && sizes[1] < sizes[2])) || fail "$mode: ${sizes[*]}"
	done
}

test_plan() {
	grafitectl plan --bits 5 10000 40000 640000 >bits
	grafitectl plan --bits 5 10000 40000 640000 --json >planned
	same "$(jq '.runs[].bits' planned)" "$(cat bits)"
	holds planned '.runs | .[0].bits > .[1].bits + 1.5 and .[1].bits > .[2].bits + 3'
	holds planned '[.runs[] | .keys * .bits] | add / 690000 | . > 4.95 and . <= 5'
	filter f '1\n' --bits "$(tail -n 1 bits)"
	same "$(grafitectl plan --bits 7.5 100)" 7.5
	refuses 1 'with --bits' grafitectl plan 100
	refuses 1 "count '0' is not from 1" grafitectl plan --bits 5 100 0
	refuses 1 "count '1e6' has an exponent" grafitectl plan --bits 5 1e6
}

test_modes_that_do_not_go_together() {
	rejected '--tail needs --fit' '1\n' --tail 3
	rejected 'not from 0 to 6' '1\n' --fit --bits 8.5 --tail 7
	rejected '--fit does not go with' '1\n' --fit --hash
	rejected '--exact takes the bits' '1\n' --exact --bits 8
	rejected 'from 3 to 64' '1\n' --bits 2.99
	rejected 'from 3 to 64' '1\n' --bits 7,5
	rejected 'from 3 to 64' '1\n' --bits nan
}

tap_main "$@"

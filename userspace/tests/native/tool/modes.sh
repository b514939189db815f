#!/bin/bash
# SPDX-License-Identifier: MIT
# The fitted mode, the exact set, cuts, fractions of a bit, plan, and the advice that build gives.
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
	filter f '2026-04-03T12:00:00.000000001\n2026-04-04\n2026-04-05T01:00:00.000000002\n' --type time --hash
	says f.log 'guards windows up to 163ns'
	says f.log 'no good for windows of 16300ns or more'
}

# A log with a line every 1,000 seconds or so, and an empty second and minute in each gap.
log_times() {
	awk -v fraction="$1" 'BEGIN {
		srand(1)
		for (i = 1; i <= 3000; i++) {
			time = 1767225600 + i * 1000 + int(rand() * 400)
			printf "@%d.%06d\n", time, fraction * rand() >"seconds"
			printf "@%d\n@%d\n@%d\n@%d\n", time + 200, time + 200, time + 300, time + 359 >"bounds"
		}
	}'
	date -uf seconds +%FT%T.%6NZ >keys
	date -uf bounds +%FT%TZ | paste - - >windows
}

test_times_are_fitted_where_the_hash_guards_under_a_second() {
	log_times 999999
	build --type time
	holds built '.mode == "fitted" and .bits_per_key <= 16'
	[ "$(wrong windows)" -lt 3 ]
	tac keys | grafitectl build - --type time --seed 1 -o shuffled.grf
	cmp f.grf shuffled.grf
	build --type time --fpr 1% --range 1ms
	holds built '.mode == "hashed"'
	log_times 0
	build --type time
	holds built '.mode == "exact"'
}

# Mail of 30 users, with the even threads, and scans for the odd ones.
mailboxes() {
	awk 'BEGIN {
		for (i = 0; i < 6000; i++) {
			printf "user%d/thread%d/%d\n", i / 200, int(i % 200 / 5) * 2, i * 7919 >"keys"
			if (!(i % 5))
				printf "user%d/thread%d/\n", i / 200, i % 200 / 5 * 2 + 1 >"scans"
		}
	}'
}

scans_passed() {
	grafitectl probe f.grf --prefixes scans | awk '/maybe/ { n++ } END { print int(100 * n / NR) }'
}

test_byte_keys_get_cuts_unless_told_otherwise() {
	mailboxes
	build --type bytes
	says said 'its cuts are /'
	grafitectl dump f.grf --json >dumped
	holds dumped '(.cuts | test("/")) and (.answers | test("lookups"))'
	same "$(scans_passed)" 0
	build --type bytes --scans-only
	holds built '.bits_per_key < 8 and (.answers | test("lookups") | not)'
	same "$(scans_passed)" 0
	build --type bytes --cut none
	holds built '.cuts == null'
	[ "$(scans_passed)" -gt 95 ]
	build --type bytes --cut /@2 --cut counted0+1 --cut @@1
	holds built '.cuts == "counted0+1 @@1 /@2" and .units == 7200'
	same "$(scans_passed)" 0
}

test_tune_chooses_cuts() {
	local options
	mailboxes
	grafitectl tune keys --type bytes --prefixes scans --seed 1 --json >tuned
	holds tuned '.verdict == "helps" and (.candidates[0].options | test("--cut none"))'
	read -ra options < <(jq -r .options tuned)
	grafitectl build keys --type bytes "${options[@]}" -o f.grf
	same "$(stat -c %s f.grf) $(scans_passed)" "$(jq '.candidates[.best].size' tuned) 0"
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
	rejected '--scans-only needs --type bytes' '1\n' --scans-only
	rejected '--cut needs --type bytes' '1\n' --cut none
	rejected '--cut none goes with no other' 'a\n' --type bytes --cut none --cut /
	rejected 'is not a cut' 'a\n' --type bytes --cut /@0
	rejected 'is not countedN' 'a\n' --type bytes --cut counted256
	rejected 'from 3 to 64' '1\n' --bits 2.99
	rejected 'from 3 to 64' '1\n' --bits 7,5
	rejected 'from 3 to 64' '1\n' --bits nan
}

tap_main "$@"

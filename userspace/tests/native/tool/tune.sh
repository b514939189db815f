#!/bin/bash
# SPDX-License-Identifier: MIT
# grafitectl tune, and the options of build that choose a mode.
# shellcheck source=userspace/tests/support/cli.sh
. "$(dirname "$0")/../../support/cli.sh"

# rows FORMAT [FROM TO]: 4,000 lines. The format gets the number of a group, and then a
# key (they lie about a million apart) or that key plus FROM and plus TO.
rows() {
	awk -v format="$1\n" -v from="${2-0}" -v to="${3-0}" 'BEGIN {
		for (i = 1; i <= 4000; i++) {
			key = i * 1000000 + i * i * 7919 % 400009
			printf format, i % 3, key + from, i % 3, key + to
		}
	}'
}

keys() {
	rows '%.0s%.0f' >keys
}

# ranges FROM TO
ranges() {
	rows '%.0s%.0f %.0s%.0f' "$1" "$2" >ranges
}

# recommends MODE BITS KEY-OPTION...: and its options build a filter of that size and rate.
recommends() {
	local mode=$1 bits=$2 options maybe
	shift 2
	grafitectl tune keys --ranges ranges --bits "$bits" --seed 1 --json "$@" >tuned
	holds tuned ".verdict == \"helps\" and .candidates[.best].mode == \"$mode\""
	holds tuned "all(.candidates[]; .size * 8 <= 4000 * $bits)"
	read -ra options < <(jq -r .options tuned)
	grafitectl build keys "$@" "${options[@]}" -o filter --json >built
	same "$(jq -c '[.mode, .resolution, .image_bytes]' built)" \
		"$(jq -c '.candidates[.best] | [.mode, .resolution, .size]' tuned)"
	maybe=$(grafitectl probe filter --ranges ranges | awk '/maybe/ { n++ } END { print n + 0 }')
	holds tuned ".candidates[.best].rate - $maybe / 4000 | fabs < 0.03"
}

test_each_mode_is_recommended_where_it_is_best() {
	keys
	ranges 1 10
	recommends hashed 16
	recommends exact 24
	ranges 200000 400000
	recommends fitted 8
	ranges 1000 5000
	recommends prefix 10
}

test_groups() {
	rows 'sensor %s,%.0f' >keys
	rows 'sensor %s,%.0f,%.0s%.0f' 100000 200000 >ranges
	recommends fitted 10 --group 1 --group-type name --key 2 --no-header
}

test_signed_keys() {
	rows '%.0s%.0f' -2000000000 >keys
	ranges -1999800000 -1999600000
	recommends fitted 8 --type i64
}

test_times() {
	rows '%.0s@%.0f' | date -uf - +%FT%TZ >keys
	paste <(rows '%.0s@%.0f' 1000 | date -uf - +%FT%TZ) \
		<(rows '%.0s@%.0f' 5000 | date -uf - +%FT%TZ) >ranges
	recommends prefix 10 --type time
}

test_strings() {
	rows 'customer%.0s%08x' >keys
	rows 'customer%.0s%08x,customer%.0s%08x' 1 1 >ranges
	recommends hashed 12 --type string --no-header
}

test_strings_that_are_cut_are_not_counted_as_found() {
	rows 'tenant-%04d/orders/%.0f' >keys
	rows 'tenant-%04d/orders/%.0f,tenant-%04d/orders/%.0f' 1 1 >ranges
	head -n 10 keys >found
	grafitectl tune keys --type string --no-header --ranges ranges --keys found --json >tuned 2>said
	holds tuned '.occupied == 10 and .empty == 4000 and .verdict == "long-strings"'
	says said '4000 of the empty ones are always "maybe".*16 bytes.*--type bytes'
}

test_text_has_a_line_for_each_candidate_and_names_the_best() {
	keys
	ranges 200000 400000
	grafitectl tune - --ranges ranges --bits 8 <keys >table 2>said
	same "$(cut -f 1,5,6,8 table | sed -n 2p)" $'bucketing\t0\t1\t--bits 8 --bucketing'
	grep -q 'build it with: --bits 8 --fit --tail [0-9] --seed [0-9]*$' said
	grep -q 'lacks a bound' said
}

test_no_filter_helps() {
	keys
	ranges 1 100000
	refuses 0 'no filter helps: at 6 bits' grafitectl tune keys --ranges ranges --bits 6
	ranges 0 10
	refuses 0 'no filter helps: under 5%' grafitectl tune keys --ranges ranges
	grafitectl tune keys --ranges ranges --json >tuned
	holds tuned '.verdict == "few-empty" and .options == null and .occupied == 4000'
	echo 1 2 >ranges
	refuses 0 'first and last key answer' grafitectl tune keys --ranges ranges
	printf '0\n9\n' >keys
	refuses 0 'rates are rough.*none fits in 4 B' grafitectl tune keys --ranges ranges
}

test_mistakes() {
	keys
	echo '# nothing' >none
	printf '1 2\n9 3\n' >ranges
	refuses 1 'with --ranges FILE' grafitectl tune keys
	refuses 1 'both be standard input' grafitectl tune - --ranges -
	refuses 1 'none has no ranges' grafitectl tune keys --ranges none
	refuses 1 'ranges.*2.*above' grafitectl tune keys --ranges ranges
	refuses 1 'from 3 to 64' grafitectl tune keys --ranges ranges --bits 2
	ranges 1 2
	refuses 1 'no keys' grafitectl tune none --ranges ranges
}

# dump BUILD-OPTION...
dump() {
	grafitectl build keys -o filter --seed 1 "$@"
	grafitectl dump filter --json >dumped
}

test_bucketing_fits_and_one_less_does_not() {
	keys
	dump --bits 6 --bucketing
	holds dumped '.mode == "bucketing" and .image_bytes <= 3000'
	dump --bits 64 --resolution $(($(jq -r .resolution dumped) - 1))
	holds dumped '.mode == "bucketing" and .image_bytes > 3000'
}

test_a_rate_holds_or_is_refused() {
	keys
	ranges 1 100
	dump --fpr 10% --range 100
	holds dumped '.bits == 12'
	# 400 at most are expected, and five standard errors are 100.
	[ "$(grafitectl probe filter --ranges ranges | grep -c maybe)" -lt 500 ]
	refuses 1 'out of reach' grafitectl build keys --hash --fpr 1e-9 --range 1000000000 -o other
	[ ! -e other ]
}

test_dump_names_each_guarantee_and_what_it_lacks() {
	keys
	dump --bits 24
	holds dumped '.mode == "exact" and (.guarantee | test("never wrong")) and .lacks == null'
	dump --bits 12
	holds dumped '.mode == "hashed" and (.guarantee | test("bounded rate, for any keys"))'
	holds dumped '.range_at_1_percent == "10" and (.lacks | test("exact"))'
	dump --bits 12 --resolution 100
	holds dumped '.mode == "prefix" and (.guarantee | test("bounded rate.*touch no unit"))'
	holds dumped '.resolution == "100" and (.lacks | test("a bound next to keys"))'
	dump --bits 12 --resolution 10000
	holds dumped '.mode == "bucketing" and (.guarantee | test("touches no unit"))'
	holds dumped '.point_bound == null and (.lacks | test("a bound"))'
}

tap_main "$@"

#!/bin/bash
# SPDX-License-Identifier: MIT
# Byte keys, addresses and encodings, and the ways to write a range of any type.
# shellcheck source=userspace/tests/support/cli.sh
. "$(dirname "$0")/../../support/cli.sh"

MAX=18446744073709551615

# With so many bits, a wrong "maybe" is out of the question in these tests.
BYTES=(--type bytes --bits 64)

# like_keys TEXT [OPTION...]: its filter is that of clean.grf, but for the recipe.
like_keys() {
	filter other "$@"
	local name
	for name in keys first last; do
		same "$(field other.grf $name)" "$(field clean.grf $name)"
	done
}

# prefixes FILTER PREFIXES [OPTION...]: the answers, on one line.
prefixes() {
	printf '%b' "$2" | grafitectl probe "$1" --prefixes - "${@:3}" | xargs
}

test_byte_keys_are_whole() {
	local long=tenant-0042/orders/00012
	filter f "${long}3\n a \nb,c\n \n\"\"\nzz\n" "${BYTES[@]}" --no-trim
	same "$(field f.grf keys) $(field f.grf key_type) [$(field f.grf first)]" '6 bytes []'
	same "$(lookups f.grf "${long}3\n${long}4\n a \na\nb,c\nb\n \n\"\"\n" --no-trim)" \
		'maybe empty maybe empty maybe empty maybe maybe'
	same "$(grafitectl probe f.grf ' a ' ' a ') $(grafitectl probe f.grf '' '')" 'maybe maybe'
	rejected 'there are 2 columns' 'a,1\nb,2\n' "${BYTES[@]}"
	rejected '--header or --no-header' 'a,1\nb,2\n' "${BYTES[@]}" --key 1
}

test_blanks_and_quotes_around_a_byte_key() {
	rejected "line 1: the blanks around ' a' .*--trim or --no-trim" '1, a\n' "${BYTES[@]}" --key 2 --no-header
	rejected 'line 3: the blanks' 'id,name\n1,a\n2,b \n' "${BYTES[@]}" --key name
	filter clean 'alice\n" bob"\n' "${BYTES[@]}" --quotes
	like_clean 'id, name\n1, alice\n2, " bob"\n' "${BYTES[@]}" --key name
	like_clean '1,alice \n2," bob"\n' "${BYTES[@]}" --key 2 --no-header --trim
	like_clean '1,alice\n2, bob\n' "${BYTES[@]}" --key 2 --no-header --no-trim
	like_clean '"name"\n"alice"\n" bob"\n' "${BYTES[@]}" --key name
	rejected 'line 2: the quotes.*--quotes or --no-quotes' 'alice\n"bob"\n' "${BYTES[@]}"
	refuses 1 'line 1: the blanks' grafitectl probe clean.grf --ranges - <<<'a, b'
	refuses 1 'line 1: the blanks' grafitectl probe clean.grf --keys - <<<'alice '
	refuses 1 'line 1: the quotes' grafitectl probe clean.grf --keys - <<<'"alice"'
	refuses 1 'line 1: .*--no-comments' grafitectl probe clean.grf --keys - <<<'# of users'
	same "$(lookups clean.grf 'alice \n' --trim) $(lookups clean.grf 'alice \n' --no-trim)" 'maybe empty'
}

test_a_table_is_no_list_of_keys() {
	local table
	filter f 'ann\nb,c\n' "${BYTES[@]}"
	for table in 'ann\t1\nbob\n' 'ann;1\nbob;2\n' 'ann,1\n'; do
		refuses 1 'line 1: .*one key or several' \
			grafitectl probe f.grf --keys - --quotes < <(printf '%b' "$table")
	done
	same "$(lookups f.grf 'b,c\nann\n') $(lookups f.grf 'b,c\n' --no-quotes)" 'maybe maybe maybe'
	same "$(lookups f.grf 'ann\t\n' --trim)" maybe
}

test_a_bar_separates_keys_of_text_too() {
	rejected "both ',' and '\|'" 'ann|Oslo, NO\nbob|Rome, IT\n' "${BYTES[@]}" --key 1 --no-header
	filter clean 'ann\nbob\n' "${BYTES[@]}"
	like_clean 'name|town\nann|Oslo, NO\nbob|Rome, IT\n' "${BYTES[@]}" --key name
	like_clean '# towns\n\nname|town\nann|Oslo\nbob|Rome\n' "${BYTES[@]}" --key name
	filter clean 'a|1\na|2\n' "${BYTES[@]}"
	like_clean 'user\na|1\na|2\n' "${BYTES[@]}" --key user
}

test_the_limit_of_a_byte_key() {
	local longest
	longest=$(printf '%065535d' 7)
	filter f "$longest\n" "${BYTES[@]}"
	same "$(field f.grf last)" "$longest"
	same "$(lookups f.grf "$longest\n")" maybe
	rejected 'line 1: .*more than 65535 bytes' "${longest}0\n" "${BYTES[@]}"
	rejected 'line 1: .*more than 65535 bytes' "$longest${longest}00\n" "${BYTES[@]}" --encoding hex
	refuses 1 'more than 65535 bytes' grafitectl probe f.grf --prefix "${longest}0"
	# Long bounds end a batch early.
	for _ in {1..70}; do echo "$longest"; done >many
	same "$(grafitectl probe f.grf --keys many | uniq -c | xargs)" '70 maybe'
}

test_cuts_serve_prefixes_and_ranges() {
	local keys='a/b/c\na/d/e\nm/1234\nz\n'
	filter f "$keys" "${BYTES[@]}" --cut none
	same "$(prefixes f.grf 'a/c/\nzz\n')" 'maybe empty'
	says f.log 'no good for prefixes and ranges.*--cut'
	filter f "$keys" "${BYTES[@]}" --cut /
	same "$(prefixes f.grf 'a/\na/b/\na/c/\nb/\na/c')" 'maybe maybe empty empty maybe'
	same "$(grafitectl probe f.grf --prefix '')" maybe
	says f.log "answers lookups; prefixes that end in '/'"
	filter f "$keys" "${BYTES[@]}" --cut '\x2f+4' --cut 3 --cut 3
	same "$(field f.grf cuts | xargs -n 1 | sort | xargs)" '/+4 3'
	same "$(answers f.grf 'm/1230 m/1233\nm/1230 m/1234')" 'empty maybe'
	same "$(answers f.grf 'm/1230 m/1234\nm/1234 m/1234' --exclusive)" 'empty empty'
	same "$(prefixes f.grf 'a/b\na/c')" 'maybe empty'
	filter f "$keys" "${BYTES[@]}" --cut all
	same "$(prefixes f.grf 'm/12\nm/13\nb')" 'maybe empty empty'
	lacks f.log 'no good'
}

test_mistakes_with_byte_keys() {
	rejected 'needs --type bytes' '1\n' --cut /
	local cut
	for cut in '' 0 65536 ab /+ /+9 '\x2' /-1; do
		rejected "--cut: '" 'a\n' --type bytes --cut "$cut"
	done
	rejected 'limit is 8 cuts' 'a\n' --type bytes --cut={1..9}
	rejected 'needs 3 bits.*raise --bits' 'abcdefgh\n' --type bytes --cut all --bits 8
	rejected 'always hashed' 'a\n' --type bytes --fit
	rejected 'does not go with' 'a,b\n' --type bytes --key 2 --group 1
	filter f '1\n'
	refuses 1 'prefix needs keys of --type bytes' grafitectl probe f.grf --prefix 1
	refuses 1 'only one of' grafitectl probe f.grf --prefix 1 --keys f.csv
	refuses 1 'about HI' grafitectl probe f.grf --keys f.csv --exclusive
}

test_fences_of_byte_keys_need_their_whole_order() {
	local same=0123456789abcdef
	filter f "${same}a\n${same}b\n${same}c\n" "${BYTES[@]}" --fences 20
	same "$(field f.grf fences) $(field f.grf data_length)" '2 54'
	rejected "line 2: key '${same}a' is below '${same}b'" "${same}b\n${same}a\n" "${BYTES[@]}" \
		--fences 20
	filter f "${same}b\n${same}a\n" --type string --no-header --fences 20
}

test_encodings_spell_the_same_bytes() {
	filter clean '610062\n0xFF0a\n\\x4f274e65696c\n433a5c746d70\n09\n2268692220\n' "${BYTES[@]}" --encoding hex
	like_keys 'a\\0b\n\\xff\\n\nO\\\x27Neil\nC:\\\\tmp\n\\t\n"hi" \n' "${BYTES[@]}" --encoding escaped --no-trim
	same "$(field clean.grf first) $(field clean.grf last)" '\x09 \xff\x0a'
	same "$(grafitectl probe clean.grf --encoding escaped 'a\x00b' '\141\x00b')" maybe
	same "$(lookups clean.grf '610062\n610063\n')" 'maybe empty'
	same "$(lookups other.grf 'a\\x00b\n\\xff\\x0a\n"hi"\n"hi" \n' --no-trim)" 'maybe maybe empty maybe'
	rejected 'line 2: .*two digits for each byte' '00\n616\n' "${BYTES[@]}" --encoding hex
	local text
	for text in '\\x6' '\\N' '\\q' '\\012' '\\777'; do
		rejected 'line 1: key' "$text\n" "${BYTES[@]}" --encoding escaped
	done
}

test_escapes_of_a_dump() {
	local dump='O\\\x27Neil\t1\nCORP\\\\ann\t2\n' keys=("${BYTES[@]}" --key 1 --no-header)
	local doubt='line 1: the backslash.*--encoding escaped or --encoding raw'
	rejected "$doubt" "$dump" "${keys[@]}"
	rejected "$doubt" "$dump" --key 2 --group 1 --group-type name
	filter f "$dump" "${keys[@]}" --encoding escaped
	same "$(lookups f.grf 'O'\''Neil\nCORP\\ann\n' --encoding raw)" 'maybe maybe'
	prints maybe grafitectl probe f.grf 'CORP\\ann' 'CORP\\ann'
	refuses 1 'give --encoding escaped or --encoding raw' grafitectl probe f.grf 'CORP\ann' 'CORP\ann'
	filter f "$dump" "${keys[@]}" --encoding raw
	same "$(lookups f.grf 'CORP\\\\ann\nCORP\\ann\n')" 'maybe empty'
	filter f 'C:\\Users\t1\n' "${keys[@]}"
	same "$(lookups f.grf 'C:\\Users\n')" maybe
	refuses 1 "$doubt" grafitectl probe f.grf --keys - <<<'C:\\Users'
	filter f "$dump" --key 2 --group 1 --group-type name --encoding escaped
	prints maybe grafitectl probe f.grf 1 1 --group "O'Neil"
}

test_a_dump_escapes_its_tabs_and_newlines() {
	local keys=("${BYTES[@]}" --key 1 --no-header --encoding escaped)
	filter f 'a\t1\nx\\\t5\t7\nm\\\nn\t\\\\\nz\tone\\\ny\n' "${keys[@]}"
	same "$(field f.grf keys)" 4
	same "$(lookups f.grf 'x\\x095\nm\\x0an\nz\nx\ny\n')" 'maybe maybe maybe empty empty'
	rejected 'line 3: has 1 field' 'a\tb\\\nc\nd\n' "${keys[@]}"
	rejected 'line 1: .*ends the file within an escape' 'a\tb\\\n' "${keys[@]}"
}

test_numbers_in_hexadecimal() {
	filter clean '16\n255\n'
	like_keys '0000000000000010\n00000000000000FF\n' --encoding hex
	like_keys 'key\n0x10\n\\xff\n' --encoding hex
	same "$(answers clean.grf 'ff ff\n11 fe\n10 10' --encoding hex)" 'maybe empty maybe'
	same "$(lookups clean.grf 'f\nff\n' --encoding hex)" 'empty maybe'
}

test_addresses_are_in_numeric_order() {
	filter f 'client\n10.0.0.9\n10.0.1.10\n2001:DB8::1\n' --type ip --bits 40
	same "$(field f.grf key_type) $(field f.grf first) $(field f.grf last)" 'ip 10.0.0.9 2001:db8::1'
	same "$(answers f.grf '10.0.0.0 10.0.0.255\n10.0.0.10 10.0.1.9')" 'maybe empty'
	same "$(lookups f.grf '::ffff:10.0.0.9\n2001:db8:0::1\n2001:db8::')" 'maybe maybe empty'
	same "$(prefixes f.grf '10.0.0.0/24\n10.0.0.0/29\n10.0.0.15/29\n10.0.0.9\n0.0.0.0/0')" \
		'maybe empty maybe maybe maybe'
	same "$(prefixes f.grf '2001:db8::/32\n2001:db9::/32\n2001:db8::/64\n2001:db8::/128\n::/0')" \
		'maybe empty maybe empty maybe'
	refuses 1 'not a network' grafitectl probe f.grf --prefix 10.0.0.0/33
	rejected 'line 1: .*not an IP address' 'fe80::1%eth0\n::1\n' --type ip
	rejected 'line 2: .*not an IP address' '::1\n10.0.0.010\n' --type ip
}

test_an_excluded_bound() {
	filter f "0\n10\n$MAX\n" --exact
	same "$(answers f.grf "0 0\n0 1\n5 10\n10 10\n10 11\n11 $MAX\n10 10" --exclusive)" \
		'empty maybe empty empty maybe empty empty'
	refuses 1 'is above' grafitectl probe f.grf 11 10 --exclusive
	filter f 'b\n0123456789abcdefM\n' --type string --no-header --exact
	same "$(answers f.grf 'a b\nb b\nb ba\n0 0123456789abcdef\n0 0123456789abcdefN' --exclusive)" \
		'empty empty maybe empty maybe'
	same "$(grafitectl probe f.grf a 'b\x00' --exclusive --encoding escaped)" maybe
	same "$(prefixes f.grf '01\n02\nb\n0123456789abcdefM')" 'maybe empty maybe maybe'
}

test_a_bound_beyond_the_type_is_clamped() {
	filter f "0\n$MAX\n" --exact
	same "$(answers f.grf "-5 0\n-5 -1\n1 ${MAX}0\n${MAX}0 ${MAX}00")" 'maybe empty maybe empty'
	same "$(answers f.grf "-5 0\n$MAX ${MAX}0" --exclusive)" 'empty maybe'
	refuses 1 'is above' grafitectl probe f.grf -- 0 -1
	filter f '2026-04-03T12:00Z\n' --type time
	same "$(answers f.grf '0001-01-01 9999-12-31\n2027-01-01 9999-12-31')" 'maybe empty'
	rejected 'line 1: .*outside the times' '9999-12-31\n' --type time
}

test_keys_and_bounds_are_read_alike() {
	filter f 'k\tv\nbob \t2\n cy\t3\n"dee "\t4\n' --key k --type string --exact
	local key
	for key in 'bob ' ' cy' 'dee '; do
		same "$(grafitectl probe f.grf "$key" "$key")" maybe
		same "$(grafitectl probe f.grf --prefix "$key")" maybe
		same "$(answers f.grf "\"$key\",\"$key\"")" maybe
	done
	filter f 'bob \t2\n' --group 1 --key 2 --group-type name
	refuses 1 'blanks around it' grafitectl probe f.grf 2 2 --group 'bob '
	same "$(lookups f.grf 'bob \t2\nbob,3\n')" 'maybe empty'
}

test_ranges_of_text_have_one_separator() {
	filter f 'x\n' --type string --no-header
	same "$(answers f.grf 'm n\nab,c zz\n')" 'empty maybe'
	same "$(answers f.grf 'a b,c d\nw,y z\n')" 'empty maybe'
	refuses 1 "line 3: 'w,y' has 1 field" grafitectl probe f.grf --ranges - <<<$'a b\nc d\nw,y'
	refuses 1 "line 1: both ',' and ' '" grafitectl probe f.grf --ranges - <<<'ab,c zz'
	refuses 1 'line 1: .*in the order LO HI' grafitectl probe f.grf --ranges - <<<$'hi,lo\nx,x'
	refuses 1 'line 1: .*a header or a range' grafitectl probe f.grf --ranges - <<<'from,to'
	same "$(answers f.grf '"from","to"\n') $(answers f.grf 'start,end\nw,z\n')" 'empty maybe'
}

test_strings_that_are_cut_say_so() {
	filter f 'tenant-0042/orders/1\ntenant-0042/orders/2\ntenant-0\n' --type string --no-header --exact
	says f.log 'of 2 keys from 3 rows'
	says f.log '2 of the strings were cut to 16 bytes.*--type bytes'
	lacks f.log 'never wrong'
	[[ $(field f.grf guarantee) == *'more than 16 bytes' ]]
}

tap_main "$@"

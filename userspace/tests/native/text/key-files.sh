#!/bin/bash
# SPDX-License-Identifier: MIT
# Key files as people save them give the filter of a clean one, or a message.
# shellcheck source=userspace/tests/support/cli.sh
. "$(dirname "$0")/../../support/cli.sh"

test_spellings_of_one_column() {
	filter clean '8\n10\n1000\n'
	same "$(field clean.grf keys) $(field clean.grf first) $(field clean.grf last)" '3 8 1000'
	local text
	for text in '8\r\n10\r\n1000\r\n' '8\r10\r1000\r' '8\r\r\n10\n1000\r' '8\n10\n1000' \
		'\xef\xbb\xbf8\n10\n\xef\xbb\xbf1000\n' '\n8\n \t\n10\n\n1000\n\n' \
		'# a, "b\n8\n  #x\n10\n1000\n#' 'KEY\n8\n10\n1000\n' 'clé\n8\n10\n1000\n' \
		' 8 \n\t10\n1000\t\n' '"8"\n " 10" \n"1000"' '0x8\n0XA\n0x3e8\n' \
		'+8\n+10\n+0x3E8\n' '08\n010\n0000000000000000000000001000\n' '8,\n10,\n1000,\n'; do
		like_clean "$text"
	done
}

test_spellings_of_a_table() {
	filter clean '8\n10\n1000\n'
	local text
	for text in 'a,8\nb,10\nc,1000\n' 'a;8\nb;10\nc;1000\n' 'a\t8\nb\t10\nc\t1000\n' \
		'a|8\nb|10\nc|1000\n' 'n,id\na , 8\n,,\nb,\t10\n"",1000\n' \
		'n;id\n1,5;8\n2,5;10\n3,5;1000\n' '"a,1",8\n"b"";;2",10\n"c\n3,x\r\n",1000\n' \
		'5" disk,8\nb,10\n3" disk,1000\n' 'a;x,8\nb,10\nc,1000\n' \
		'sep=;\r\na,b,c;8\r\nb;10\r\nc;1000\r\n' 'n,id\na,8,\nb,10,\nc,1000,\n'; do
		like_clean "$text" --key 2
	done
	like_clean '\xef\xbb\xbf"ID",x\n8,a\n10,b\n1000,c\n' --key id
	like_clean 'ID,id\n1,8\n2,10\n3,1000\n' --key id
	like_clean ' a   8\nb\t10\n"c d"  1000\n' --key 2 --separator space
	like_clean '"a b"\t8\n"c"\t10 \nd\t"1000"\n' --key 2 --separator space
	like_clean '"a"\tb 8\n"c" d\t10\ne\t"f"\t1000\n' --key 3 --separator space
	like_clean '5" disk,8,"a"\nb,10,"c"\nd,1000,e\n' --key 2
	like_clean '8,a\n10\n1000,b,c\n' --key 1 --ragged
	like_clean '2025\n8\n10\n1000\n' --header
}

test_spellings_of_times() {
	filter clean '2026-04-03T12:00:00Z\n2026-04-03T12:00:00.5Z\n2026-04-04T00:00:00Z\n' --type time
	like_clean 'At\n2026-04-03 12:00\n2026-04-03T14:00:00.500+02:00\n2026-04-04\n' --type time
	like_clean '2026-04-03 12:00:00,0;a\n2026-04-03 12:00:00,5;b\n2026-04-04;c\n' --type time --key 1
	like_clean '2026-04-03 12:00:00 +0000 UTC\n2026-04-03 14:00:00.5 +0200 CEST m=+0.001
		2026-04-04T02:00+02:00[Europe/Paris]\n2026-04-03 09:00:00 -0300 -03\n' --type time
	rejected 'line 2: .*not an ISO 8601' '2026-04-03\n2026-04-03 01:00 +0000 PM\n' --type time
}

test_wrong_numbers_are_named() {
	rejected "bad.csv: line 2: key '1e6' has an exponent" '1\n1e6\n'
	rejected "line 2: key '1.5' is not a whole number" '1\n1.5\n'
	rejected "line 2: key '1,000' .*thousands" '1\n"1,000"\n'
	rejected 'line 2: .*thousands' '999\n1,000\n'
	rejected 'line 1: .*thousands' '1,000\n2,000\n'
	rejected 'line 2: .*thousands' 'id\n1,000\n2,000\n' --key 1
	rejected 'line 2: .*thousands' 'id,note\n1,000,\n2,000,\n' --key id
	rejected "line 1: key '1,5'" '1,5;7\n2,5;8\n' --key 1 --separator ';'
	rejected "line 2: key '' is empty" '1,a\n,b\n' --key 1
	rejected "line 2: key '' is empty" '1\n""\n'
	rejected 'line 2: .*past .*18446744073709551615' '1\n18446744073709551616\n'
	rejected 'line 1: .*past' '0x10000000000000000\n'
	rejected 'line 2: .*negative.*--type i64' '1\n-1\n'
	rejected 'line 1: .*outside the signed' '9223372036854775808\n' --type i64
	rejected "line 2: key '03/04/2026' .*ISO 8601" '2026-01-01\n03/04/2026\n' --type time
	rejected 'line 1: .*--type time' '2026-01-01\n'
	rejected "line 2: key '1.xc2.xa0000'" '1\n1\xc2\xa0000\n'
}

test_wrong_files_are_named() {
	rejected 'line 1: .*UTF-16' '\xff\xfe1\0\n\0'
	rejected 'line 1: .*UTF-16' '1\0\n\0'
	rejected 'line 1: .*bunzip2' 'BZh91AY&SY\x9a\0'
	rejected 'line 1: .*unlz4' '\x04\x22\x4d\x18\x64\0'
	rejected 'gzip that is cut short' '\x1f\x8b\x08\0'
	rejected 'line 1: there are 2 columns.*--key' 'id,name\n1,a\n'
	rejected "line 1: no column is named 'key' among 'id', 'name'" 'id,name\n1,a\n' --key key
	rejected "2 columns are named 'id'" 'id,id\n1,2\n' --key id
	rejected 'no column 3' '1,2\n' --key 3
	rejected 'count from 1' '1,2\n' --key 0
	rejected 'line 2: .*title' 'Report\nid,name\n1,a\n' --key 1
	rejected 'line 2: .*title' 'Report\nid\n1\n'
	rejected 'line 2: .*title' 'Report\nname,n\nab,1\n' --key 1 --type string --header
	rejected 'line 1: .*title' 'Report,,\nname,n,m\nab,1,2\n' --key 1 --type string --header
	rejected 'line 3: has 1 field, but line 1 has 2.*only after the key' '1,2\n3,4\n5\n' --key 1
	rejected 'line 2: .*row.names=FALSE' '"id"\t"to"\n"1"\t1200\t"ann"\n' --key id
	rejected 'line 2: .*lacks its key' '1,2\n3\n' --key 2 --ragged
	rejected "both ';' and ','" 'a,b;c\nd,e;f\n' --key 1 --type string --no-header
}

test_a_guessed_separator_cuts_no_key_in_silence() {
	local times=(--type time --key 1) strings=(--type string --no-header)
	rejected 'line 1: .*fraction' '2026-04-03 12:00:01,456 WARN a\n2026-04-03 12:00:02,007 b\n' "${times[@]}"
	rejected 'line 1: .*fraction' '2026-04-03T12:00:00,123456789+02:00\n' "${times[@]}"
	filter clean '2026-04-03 12:00:01\n2026-04-03 12:00:02\n' --type time
	like_clean '2026-04-03 12:00:01Z,456\n2026-04-03 12:00:02Z,457\n' "${times[@]}"
	like_clean 'at,n\n2026-04-03 12:00:01,456\n2026-04-03 12:00:02,457\n' "${times[@]}"
	like_clean '2026-04-03 12:00:01,456\n2026-04-03 12:00:02,457\n' "${times[@]}" --separator ,
	rejected 'line 1: .*thousands.*--separator ,' '1,000\n2,500\n' --key 1
	rejected "line 2: both ';' and ','.*--separator" '# n\n1;2;3,100\n4;5;6,200\n' --key 2

	rejected 'line 1: .*one field or several.*--separator' 'alice|5\nbob|6\n' "${strings[@]}" --key 1
	rejected 'line 1: .*one field or several' 'alice 5\nbob 6\n' "${strings[@]}" --key 1
	rejected 'line 1: .*one field or several' 'ann;5\n' "${strings[@]}" --key 1 --separator ,
	rejected 'line 2: .*--separator none' 'the\n,\nof\n' "${strings[@]}"
	rejected 'line 3: has 3 fields, but line 1 has 2' 'id\tnote\n1\t500\t\n2\t600\tx\n' --key id
}

test_a_header_is_reported_and_data_is_not_one() {
	filter f '# note\nId\n1\n'
	says f.log "line 2: skipped the header.*'Id'"
	local word
	for word in NaN inf NULL ff deadbeef a1b2 '\xe2\x88\x925'; do
		rejected 'line 1: key .*--header' "$word\n10\n"
	done
	rejected 'line 1: key' 'id\n1\n' --no-header
	rejected "line 1: key 'Apr'" 'Apr  3 10:04:03 host x\n' --type time --key 1 --separator space \
		--allow-empty
	rejected "no column is named 'order_id' among 'Order Id', 'v'$" 'Order Id,v\n1,a\n' --key order_id
	rejected 'line 1: .*--header or --no-header' 'apple\npear\n' --type string
}

test_quotes_swallow_no_row_in_silence() {
	rejected 'line 2: a quote .*never closed' '1,a\n2,"b\n3,c\n' --key 1
	rejected 'line 1: a quote .*line 3' '1,"a\n2,b\n3,"c"\n' --key 1
	rejected 'line 1: a quote is out of place' '1,"a"b\n2,c\n' --key 1
	rejected "line 1: .*line 2 could be a row: '2,\"'" '1,"\n2,"\n3,x\n' --key 1
	filter f '1,"a\nb, c"\n3,x\n' --key 1
	same "$(field f.grf keys)" 2
}

test_options_settle_what_quotes_mean() {
	local dump='id\tnote\n1\t"big\n2\tx\n3\tdisk 5"\n4\ty\n'
	rejected 'line 2: .*line 3 could be a row.*--no-quotes.*--quotes' "$dump" --key id
	filter clean '1\n2\n3\n4\n'
	like_clean "$dump" --key id --no-quotes
	like_clean '1\t"Hello" she said\n2\t"\n3\ta\n4\t"b"\n' --key 1 --no-quotes
	rejected 'line 1: .*"Hello" she said.*--no-quotes' '1\t"Hello" she said\n' --key 1
	filter clean '1\n4\n'
	like_clean "$dump" --key id --quotes

	rejected 'line 4: .*line 5 could be a row' 'id,text\n1,"a\nb"\n2,"efg\n3,hij\n4,disk 5"\n' --key id
	rejected 'line 1: .*line 2 could be a row' 'id,"text\n1,a\n2,b"\n3,c\n' --key id
	rejected 'line 1: .*line 1 could be a row' '"big,1\ndisk 5",4\n' --key 2
	rejected 'line 1: .*could be a row' '"a\nb"\n' --type string --no-header
	like_clean '"a\nb",1\n"c\r\nd","4"\n' --key 2
	filter f 'ann,"1 Main St\nFlat 2",Leeds\n' --key 1 --type string --no-header
	rejected 'only one of --quotes' '1\n' --quotes --no-quotes
}

test_the_first_key_is_shown() {
	filter f 'apple ==> 1\npear ==> 2\n' --type string --no-header
	says f.log "line 1: the first key is 'apple ==> 1'$"
	filter f '{"k":"ann"}\n' --type string --no-header
	says f.log "the first key is '\{\"k\":\"ann\"\}'$"
	filter f 'id\n0000000000000010\n'
	says f.log "line 2: the first key is '10'$"
	filter f 'a,2026-04-03 14:00+02\n' --key 2 --type time --group 1 --group-type name
	says f.log "the first key is '2026-04-03T12:00:00Z', in group 'a'$"
	filter f '\x08\0\0\0\0\0\0\0' --format u64le
	says f.log "f.csv: the first key is '8'$"
}

test_a_file_with_no_row_must_mean_it() {
	local text
	for text in '' '\n# nothing\n' 'id\n'; do
		rejected 'has no row.*--allow-empty' "$text"
		filter f "$text" --allow-empty
		same "$(field f.grf keys)" 0
	done
	rejected 'has no row' '' --format u64le
	filter f '' --key order_id --allow-empty
	filter f 'order_id,n\n' --key order_id --allow-empty
	filter f 'col1\n' --header --allow-empty
	rejected 'line 1: key .*f47ac10b' 'f47ac10b-58cc-4372-a567-0e02b2c3d479\n' --allow-empty
	rejected "line 1: no row has a key: key 'ORD-1001'" 'ORD-1001\n' --allow-empty
}

test_refusals_quote_the_line_and_name_only_a_known_cause() {
	rejected "line 4: .*'\(2 rows\)' \(if rows differ" 'id|name\n1|a\n22|b\n(2 rows)\n' --key id
	rejected "line 1: '\{\"id\":1,\"v\":\"a\"\}' is not a row.*jq" '{"id":1,"v":"a"}\n'
	rejected "line 2: key 'x' .*the row is 'x,b'" '1,a\nx,b\n' --key 1
	rejected "key '10.0.0.9' is an IP address.*--type ip" '10.0.0.9\n'
	rejected 'not text, but compressed' '\x28\xb5\x2f\xfd\x04\x58\x11\x31\x0a'
	rejected 'is not text: byte 16 is NUL \(binary keys need --format\)$' 'SQLite format 3\0\x10\0'
	{ seq 5000 && printf '1\0\n'; } >late.csv
	refuses 1 'line 5001: has a NUL byte' grafitectl build late.csv -o f.grf
}

test_comments_swallow_no_row_in_silence() {
	local strings=(--type string --no-header)
	rejected 'line 2: .*--no-comments' 'a\n#tag\n' "${strings[@]}"
	rejected 'line 2: .*--no-comments' 'red,1\n#ff0000,2\n' --key 2
	rejected 'line 2: .*--no-comments' 'red,1\n#ff0000,"2"\n' --key 2
	rejected "line 2: key '#N/A'" '1,a\n#N/A,b\n' --key 1
	rejected 'line 2: .*--comments' '1\n#1002\n'
	rejected 'line 2: .*--no-comments' 'a\n# 1 hit\n' "${strings[@]}"
	rejected 'line 1: .*--no-comments' '# 1 hit\n' --type bytes --allow-empty
	rejected 'line 1: .*--no-comments' '# of users,2\n# note\nabc,1\n' "${strings[@]}" --key 1
	rejected 'line 3: .*--no-comments' 'title,n\nabc,1\n# of users,2\n' --type bytes --key title
	rejected 'line 1: .*--no-comments' '#ff0000,2\n' --key 2 --allow-empty
	rejected 'line 1: .*--no-comments' '#id,v\n1,a\n2,b\n' --key 1 --header
	filter f 'title,n\nabc,1\n# of users,2\n' --type bytes --key title --no-comments
	same "$(field f.grf first)" '# of users'
	filter f '# made, today\ntitle,n\n# a note\nabc,1\n' --type bytes --key title
	same "$(field f.grf keys)" 1
	filter clean 'a\n"#tag"\n' "${strings[@]}"
	same "$(field clean.grf first)" '#tag'
	like_clean 'a\n#tag\n' "${strings[@]}" --no-comments
	like_clean 'a\n"#tag"\n#other\n' "${strings[@]}" --comments
}

test_binary_formats() {
	local zeros='\0\0\0\0\0\0' keys
	keys="\x08\0$zeros\x0a\0$zeros\xe8\x03$zeros"
	filter clean '8\n10\n1000\n'
	like_clean "$keys" --format u64le
	like_clean "\x03\0$zeros$keys" --format sosd
	rejected 'not whole 8-byte keys' "${keys}x" --format u64le
	rejected 'count is 4, but 3 keys' "\x04\0$zeros$keys" --format sosd
	mkdir db && cp bad.csv db/cut && cp other.csv db/whole
	refuses 1 'count is 4' grafitectl add db db/whole db/cut --format sosd
	refuses 1 'count is 4' grafitectl sync db --match cut --format sosd
	rejected 'too short' '' --format sosd
	rejected 'this is text' '100\n200\n' --format u64le
	rejected 'byte 24: key 8 is below 1000' "$keys$keys" --format u64le --fences 8
	truncate -s $((8 * (2 ** 31 + 1))) huge
	refuses 1 'more than 2147483648 keys' timeout 10 grafitectl build huge --format u64le -o f.grf
	filter clean '-1\n' --type i64
	like_clean '\xff\xff\xff\xff\xff\xff\xff\xff' --format u64le --type i64
	filter f '\x1f\x8b\x08\0\0\0\0\0\x20\x8b\x08\0\0\0\0\0' --format u64le
	same "$(field f.grf first)" 559903
	filter f "\x03\0$zeros$keys" --format sosd --fences 16
	same "$(field f.grf fences) $(field f.grf data_length)" '2 32'
}

# An image ends with its fences: group, key and offset, as little-endian words.
test_fences_count_every_byte() {
	filter f '\xef\xbb\xbfid,x\r\n# c\r\n1,"a\r\n7,b"\r\n2,c\r\n3,d\r\n4,e\r\n\r\n# end' \
		--key id --fences 16 --quotes
	same "$(field f.grf fences)" 3
	same "$(tail -c 72 f.grf | od -An -v -tu8 --endian=little | xargs)" '0 1 14 0 2 26 0 4 36'
	same "$(field f.grf data_length)" "$(wc -c <f.csv)"
	same "$(field f.grf data_crc)" \
		"$(gzip <f.csv | tail -c 8 | od -An -N4 -tx4 --endian=little | xargs)"
}

# Rows of five bytes put each of their bytes, CR and LF too, at the end of some read.
test_long_files_and_pipes() {
	{ yes $'123\r' || true; } | head -n 150000 >long.csv
	echo x >>long.csv
	refuses 1 "line 150001: key 'x'" grafitectl build long.csv -o f.grf
	{ seq -f '# %g' 20000 && echo a,b; } >late.csv
	grafitectl build late.csv -o f.grf --key 1 --type string --no-header
	same "$(field f.grf first)" a
	seq 100000 >keys
	grafitectl build keys -o file.grf --hash --seed 1 --fences 4K
	seq 100000 | grafitectl build - -o - --hash --seed 1 --fences 4K | cmp - file.grf
}

test_gzip() {
	seq 100000 >keys
	grafitectl build keys -o plain.grf --hash --seed 1
	{ head -c 1001 keys | gzip && gzip </dev/null && tail -c +1002 keys | gzip -1; } >keys.gz
	grafitectl build keys.gz -o - --hash --seed 1 | cmp - plain.grf
	cat keys.gz <(head -c 200000 /dev/zero) | grafitectl build - -o - --hash --seed 1 | cmp - plain.grf
	prints $'maybe\nempty' grafitectl probe plain.grf --keys <(printf '5\n0\n' | gzip)

	grafitectl build keys.gz -o f.grf --fences 4K
	same "$(field f.grf fences) $(field f.grf data_length)" "0 $(wc -c <keys.gz)"
	same "$(field f.grf data_crc)" \
		"$(gzip <keys.gz | tail -c 8 | od -An -N4 -tx4 --endian=little | xargs)"

	refuses 1 'cut short' grafitectl build <(head -c -1 keys.gz) -o bad.grf
	refuses 1 'cut short' grafitectl build <(head -c 10 keys.gz) -o bad.grf
	refuses 1 'damaged gzip' grafitectl build <(cat keys.gz keys) -o bad.grf
	refuses 1 'damaged gzip' grafitectl build <(head -c -8 keys.gz && echo 1234567) -o bad.grf
	printf '\x07\0\0\0\0\0\0\0' | gzip | grafitectl build - --format u64le -o f.grf
	same "$(field f.grf first)" 7
}

test_limits_of_a_row() {
	{ printf 1, && head -c $((16 * 1024 * 1024 - 2)) /dev/zero | tr '\0' x; } >row
	grafitectl build row --key 1 -o f.grf
	printf x >>row
	refuses 1 'line 1: longer than 16 MiB' grafitectl build row --key 1 -o f.grf
	seq -s , 65536 >row
	grafitectl build row --key 65536 -o f.grf
	seq -s , 65537 >row
	refuses 1 'more than 65536 fields' grafitectl build row --key 1 -o f.grf
}

tap_main "$@"

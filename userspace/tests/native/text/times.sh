#!/bin/bash
# SPDX-License-Identifier: MIT
# Times in any format and over several fields, and the logs that have them.
# shellcheck source=userspace/tests/support/cli.sh
. "$(dirname "$0")/../../support/cli.sh"

LOG=(--type time --separator space --ragged)
WEB='[%d/%b/%Y:%H:%M:%S %z]'

# reads_as TIME TEXT [OPTION...]: that is the one key.
reads_as() {
	filter f "${@:2}"
	same "$(field f.grf keys) $(field f.grf first)" "1 $1"
}

test_half_of_a_time_is_refused() {
	rejected 'line 2: .*--key 1-2, or --key 1-1' 'day,at,v\n2026-04-03,10:04:03,x\n' --type time --key day
	rejected 'line 3: .*--key 1-2' 'day,at\n2026-04-02,\n2026-04-03,9:04\n' --type time --key day
	rejected 'line 1: .*--key 1-2,' '2026-04-03T10:04:03 +0200 INFO\n' "${LOG[@]}" --key 1
	rejected 'line 1: .*--key 2-4,' 'a 2026-04-03 10:04:03 -0500 INFO\n' "${LOG[@]}" --key 2
	rejected 'line 1: .*--key 1-2 and a --time-format' '2026-04-03T10:04 PM\n' "${LOG[@]}" --key 1
	rejected 'line 1: .*--key 1-2 and' '03.04.2026;10:04\n' --time-format %d.%m.%Y --key 1
	rejected 'line 1: .*--key 1-3, or a --time-format' '2026-04-03 10:04:03 +0200 x\n' "${LOG[@]}" --key 1-2
	rejected 'line 1: .*--key 1-3 and' '2026-04-03 01:04:03 PM x\n' "${LOG[@]}" --key 1-2
	reads_as 2026-04-03T10:04:03Z '2026-04-03 10:04:03 CEST x\n' "${LOG[@]}" --key 1-2 --time-format '%F %T'
	reads_as 2026-04-03T10:04:03Z 'day,at,v\n2026-04-03,10:04:03,x\n' --type time --key 1-2
	reads_as 2026-04-03T00:00:00Z 'day,at,v\n2026-04-03,10:04:03,x\n' --type time --key 1-1
	reads_as 2026-04-03T08:04:03Z '2026-04-03  10:04:03\t+0200 x\n' "${LOG[@]}" --key 1-3
	reads_as 2026-04-03T10:04:03Z '2026-04-03T10:04:03,5\n2026-04-03T10:04:03,-1200\n' --type time --key 1
	reads_as 2026-04-03T10:04:03Z '2026-04-03T10:04:03Z,+0200\n' --type time --key 1
	reads_as 'ann lee' '1,ann,lee\n' --type bytes --key 2-3 --no-header
	rejected 'runs backwards' '' --key 2-1
	rejected 'same column' '1,2,3\n' --type time --key 1-2 --group 2
}

test_the_name_of_a_zone_is_never_taken_for_utc_unasked() {
	local zone
	for zone in CET CEST HKT NZDT AWST SAST AKDT HST ADT WIB IST EAT; do
		rejected "line 1: .*'$zone' does not tell its offset.*'%F %T'" \
			"2026-04-03 10:04:03 $zone x\n" "${LOG[@]}" --key 1-2
		rejected "--time-format: .*zone's name" '1\n' --time-format "%F %T $zone"
	done
	rejected 'line 1: .*--key 1-3' '2026-04-03 10:04:03 +11 x\n' "${LOG[@]}" --key 1-2
	reads_as 2026-04-03T10:04:03Z 'at,celsius\n2026-04-03 10:04:03,-12\n' --type time --key at
	reads_as 2026-04-03T10:04:03Z '2026-04-03 10:04:03 POST x\n' "${LOG[@]}" --key 1-2
}

test_patterns() {
	rejected 'line 1: .*--time-format' '03.04.2026\n' --type time
	reads_as 2026-04-03T00:00:00Z '03.04.2026\n3.4.2026\n' --type time --time-format %d.%m.%Y
	reads_as 2026-04-03T10:04:03Z '[03/Apr/2026:12:04:03 +0200]\n[03/apr/2026:06:34:03 -0330]\n' \
		--time-format "$WEB"
	TZ=Asia/Tokyo reads_as 2026-04-03T22:04:03.000000250Z '4/3/26 10:04:03.00000025 PM\n' \
		--time-format '%m/%d/%y %I:%M:%S %p'
	local text
	for text in 30.02.2026 03.04.26 '03.04.2026 10:04' 2026-04-03; do
		rejected 'line 2: key .* is no time in the --time-format' "03.04.2026\n$text\n" --time-format %d.%m.%Y
	done
	for text in '%b %d %T' '%F %I:%M' '%F %T %Z' '%F %T.%f' %s sec '' "%F$(printf '%062d' 0)"; do
		rejected "--time-format: '" '1\n' --time-format "$text"
	done
	rejected 'needs --type time' '1\n' --type u64 --time-format s
}

test_counts_since_1970() {
	rejected 'line 1: .*--time-format s' '1775210643.015046\n' --type time
	reads_as 2026-04-03T10:04:03.015046Z '1775210643.015046\n' --time-format s
	reads_as 2026-04-03T10:04:03.999999999Z '1775210643.9999999999\n' --time-format s
	reads_as 2026-04-03T10:04:03.015046Z '1775210643015.046\n' --time-format ms
	reads_as 2026-04-03T10:04:03.015046Z '1775210643015046\n' --time-format us
	reads_as 1969-12-31T23:59:59.750Z '-0.25\n' --time-format s
	reads_as 1677-09-21T00:12:43.145224192Z '-9223372036854775808\n' --time-format ns
	rejected 'line 1: .*outside the times' '1775210643015\n' --time-format s
	rejected 'line 2: .*no time' '1\n1.7e9\n' --time-format s

	local word='\x47\xbe\xcc\x52\x9d\x01\0\0'
	rejected '--time-format s, ms, us or ns' "$word" --format u64le --type time
	reads_as 2026-04-03T10:04:03.015Z "$word" --format u64le --type time --time-format ms
	rejected 'byte 0: .*outside the times' "$word" --format u64le --time-format s
}

test_bounds_are_written_as_the_keys_or_in_iso_8601() {
	filter f '1775210643.5\n' --time-format s
	same "$(answers f.grf '1775210643 1775210644\n1775210643.6 99999999999\n2026-04-03T10:04 2026-04-03T10:05')" \
		'maybe empty maybe'
}

test_a_time_as_the_upper_bound_covers_its_last_unit() {
	local format at
	for format in '%FT%T' '%d.%m.%Y %T'; do
		rm -rf db && mkdir db
		for at in 10:07:00.000 10:07:59.500 10:08:00.000; do
			date -ud "2026-04-03 $at" +"$format.%3N,$at"
		done >db/log
		grafitectl add db db/log --key 1 --type time --time-format "$format"
		same "$(grafitectl read db 2026-04-03T10:07 2026-04-03T10:07 --rows | wc -l)" 2
		same "$(grafitectl read db 2026-04-03 2026-04-03T12:07+02:00 --rows | wc -l)" 2
		at=$(date -ud '2026-04-03 10:07:59' +"$format")
		same "$(grafitectl read db 2026-04-03 "$at" --rows | wc -l)" 2
		same "$(grafitectl read db 2026-04-03 "$at.0" --rows | wc -l)" 1
	done
	filter f '2026-04-03T09:06\n' --type time
	same "$(answers f.grf '2026-04-03,2026-04-03 9:05\n2026-04-03,2026-04-03 9:05:59
		2026-04-03,20260403T0905\n2026-04-03,2026-04-03 9:06')" 'empty empty empty maybe'
}

test_a_date_as_the_upper_bound_covers_its_day() {
	filter f '2026-04-03T23:59:59.999999999Z\n2026-04-05\n' --type time --exact
	same "$(answers f.grf '2026-04-03 2026-04-03\n2026-04-04 2026-04-04\n2026-04-03T12:00 2026-04-03
		2026-04-03 2026-04-03T00:00\n2026-04-06 2262-04-11')" 'maybe empty maybe empty empty'
	prints empty grafitectl probe f.grf 2026-04-02 2026-04-03 --exclusive
	prints maybe grafitectl probe f.grf --keys - <<<2026-04-03
	prints maybe grafitectl probe f.grf 03.04.2026 03.04.2026 --time-format %d.%m.%Y
}

test_lines_that_continue_a_row() {
	local log='-- Boot 3f2a --\n2026-04-03T10:00Z a "b\n\tat x\n\n#0 "main\n2026-04-03T10:01Z c\n-- Boot --\n'
	rejected 'line 1: .*--continued' "$log" "${LOG[@]}" --key 1
	filter f "$log" "${LOG[@]}" --key 1 --continued --fences 1
	same "$(field f.grf keys) $(field f.grf fences)" '2 2'
	rejected 'line 8: .*outside the times' "${log}9999-01-01T00:00Z d\n" "${LOG[@]}" --key 1 --continued
	rejected 'line 3: has a NUL' "2026-04-03 $(printf '%05000d' 0)\nx\ny\0\n" "${LOG[@]}" --key 1 --continued
	rejected "line 1: no row has a key: key 'Apr'" 'Apr 3 10:04:03 a\nApr 3 10:04:04 b\n' \
		"${LOG[@]}" --key 1 --continued --allow-empty
	{ echo 1 && head -c 17M /dev/zero | tr '\0' x | fold -w 4000; } >long
	refuses 1 'line 1: with the lines that continue it, longer than 16 MiB' \
		grafitectl build long --continued -o f.grf
}

# Each error names an option that the next command has.
test_errors_lead_to_the_options_of_a_log() {
	local log='2026-04-03 14:36:25 startup archives unpack\n2026-04-03 14:36:26 install vim <none> 2:9.0\n'
	rejected '--separator space' "$log" --type time
	rejected '--key COL' "$log" --type time --separator space
	rejected '--key 1-2' "$log" --type time --separator space --key 1
	rejected '--ragged' "$log" --type time --separator space --key 1-2
	filter f "$log" "${LOG[@]}" --key 1-2
	same "$(field f.grf last)" 2026-04-03T14:36:26Z

	log='10.0.0.9 - - [03/Apr/2026:12:04:03 +0200] "GET /\\"x HTTP/1.1" 200 5 "-" "a (b; c, d)"\n'
	rejected '--separator.* space' "$log" --type time --key 4
	rejected '--no-quotes' "$log" --type time --key 4 --separator space
	rejected "--time-format '\\[%d/%b/%Y:%H:%M:%S %z]'" "$log" --type time --key 4 --separator space --no-quotes
	rejected '--key 4-5' "$log" --time-format "$WEB" --key 4 --separator space --no-quotes
	reads_as 2026-04-03T10:04:03Z "$log" "${LOG[@]}" --time-format "$WEB" --key 4-5

	log='#separator \\x09\n#set_separator\t,\n#open\t2026-04-03-10-00-00\n#fields\tts\tuid\tto\n'
	log+='#types\ttime\tstring\tset\n1775210643.015046\tCa1\tx,y\n#close\t2026-04-03-11-00-00\n'
	rejected 'line 6: .*--time-format s' "$log" --key 1
	reads_as 2026-04-03T10:04:03.015046Z "$log" --key 1 --time-format s
	reads_as Ca1 "$log" --key 2 --type bytes --no-header
}

tap_main "$@"

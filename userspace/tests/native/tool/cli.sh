#!/bin/bash
# SPDX-License-Identifier: MIT
# build, probe and dump, and what all commands share.
# shellcheck source=userspace/tests/support/cli.sh
. "$(dirname "$0")/../../support/cli.sh"

MAX=18446744073709551615

scattered() {
	awk -v n="$1" 'BEGIN { srand(1); while (n--) printf "%.0f\n", 2^41 + int(rand() * 2^50) + n }'
}

test_both_ends_of_u64() {
	local hash
	for hash in --hash --no-header; do
		filter f "0\n7\n$MAX\n" $hash
		same "$(answers f.grf "0 0\n7 7\n8 $MAX\n0 $MAX\n")" 'maybe maybe maybe maybe'
	done
	same "$(grafitectl dump f.grf --json | jq -r .last)" $MAX
	refuses 1 "LO '8' is above HI '7'" grafitectl probe f.grf 8 7
}

test_no_keys_and_one_key() {
	filter none '' --fences 4K --allow-empty
	same "$(answers none.grf "0 $MAX\n0 0")" 'empty empty'
	says none.log 'no keys'
	filter one '5\n'
	same "$(answers one.grf "0 4\n5 5\n6 $MAX")" 'empty maybe empty'
}

test_order_and_repeats_do_not_matter() {
	scattered 1000 >keys
	sort -nu keys | grafitectl build - -o sorted.grf --seed 7
	{ cat keys && awk 'NR == 1 { for (i = 0; i < 100000; i++) print }' keys; } |
		grafitectl build - -o repeated.grf --seed 7
	cmp sorted.grf repeated.grf
	grafitectl build keys -o a.grf
	grafitectl build keys -o b.grf
	[ "$(field a.grf seed)" != "$(field b.grf seed)" ] || fail 'the seed is not fresh'
}

test_ranges_around_keys_in_every_mode() {
	scattered 100 >keys
	awk '{ for (e = 4; e < 40; e++) printf "%.0f %.0f\n", $1 - 2^e, $1 + 2^e - 1 }
		{ for (i = 0; i < 10; i++) print $1, $1 }' keys >ranges
	local mode options
	while read -r mode options; do
		# shellcheck disable=SC2086
		grafitectl build keys -o f.grf $options
		same "$(field f.grf mode)" "$mode"
		same "$(grafitectl probe f.grf --ranges ranges | uniq -c | xargs)" '4600 maybe'
	done <<-END
		hashed --bits 12
		exact --bits 64
		hashed --bits 64 --hash
		bucketing --bits 32 --bucketing
		prefix --bits 12 --resolution 1K
	END
	[[ $(field f.grf lacks) == 'a bound next to keys'* ]]
}

test_dense_spaced_and_clustered_keys() {
	seq 0 9999 >dense
	seq 0 1000 9999000 >spaced
	{ seq 3000 && seq 1000000000000 1000000003000; } >clustered
	local keys
	for keys in dense spaced clustered; do
		grafitectl build $keys -o f.grf --hash
		same "$(paste $keys $keys | grafitectl probe f.grf --ranges - | uniq)" maybe
	done
}

test_a_rate_chooses_the_bits() {
	scattered 1000 >keys
	grafitectl build keys -o f.grf --fpr 1% --range 32 2>log
	same "$(field f.grf bits) $(field f.grf range_at_1_percent)" '14 40'
	says log 'hashed filter of 1000 keys'
	says log 'up to 40 values'
	refuses 1 'out of reach' grafitectl build keys -o f.grf --hash --fpr 1e-9 --range 1T
}

test_signed_keys() {
	filter f '-1\n5\n-9223372036854775808\n' --type i64 --bits 64
	same "$(grafitectl probe f.grf -- -2 0)" maybe
	same "$(answers f.grf '-9,-2\n0,4\n5,5')" 'empty empty maybe'
	same "$(field f.grf first)" -9223372036854775808
	refuses 1 'put -- before' grafitectl probe f.grf -2 0
}

test_times_in_milliseconds() {
	local t=2026-04-03T12:00:00
	filter f "$t.001\n$t.002\n$t.005\n" --type time
	same "$(field f.grf stride) $(field f.grf last)" "1000000 $t.005Z"
	same "$(answers f.grf "$t.0011 $t.0019\n$t.0011 $t.0021\n2026-04-03 $t.0\n$t.0051 2027-01-01
		2026-04-03 14:00:00.005+02:00, 2026-04-04")" 'empty maybe empty empty maybe'
	filter f '1969-12-31T23:59:59.25Z\n' --type time --resolution 2min
	same "$(field f.grf resolution) $(field f.grf first)" '120000000000 1969-12-31T23:59:59.250Z'
}

test_groups() {
	filter f 'a,5\nb c,1000\n' --group 1 --key 2 --group-type name --bits 40
	same "$(answers f.grf 'a 5 5\nb c,5,9\n"b c" 1000 1000\nd 5 5')" 'maybe empty maybe empty'
	same "$(answers f.grf '5 5\n6 7' --group a)" 'maybe empty'
	refuses 1 'with --group' grafitectl probe f.grf 5 5
	refuses 1 'line 1: .*give --group' grafitectl probe f.grf --ranges - <<<'5 5'
	refuses 1 'comment or a row' grafitectl probe f.grf --ranges - <<<'#a 5 5'
	refuses 1 'order' grafitectl probe f.grf --ranges - <<<'lo,hi,group'
	refuses 1 'lose their order' \
		grafitectl build f.csv -o f.grf --group 1 --key 2 --group-type name --fences 4K
	refuses 1 'line 1: .*--group-type name' grafitectl build f.csv -o f.grf --group 1 --key 2
	filter f '5\n'
	refuses 1 'no groups' grafitectl probe f.grf 5 5 --group 1
}

test_strings_stay_text() {
	filter f '"a""\\\t\x1b"\n0123456789abcdefXYZ\né\xff\n' --type string --no-header --separator none --encoding raw
	same "$(grafitectl dump f.grf --json | jq -r '.first, .last' | paste -s -d ' ')" \
		'0123456789abcdef é\xff'
	same "$(answers f.grf '0123456789abcdefX 0123456789abcdefY\n! /')" 'maybe empty'
	refuses 1 'is above' grafitectl probe f.grf 0123456789abcdefY 0123456789abcdefX
	filter f '"a""\\\t\x1b"\n' --type string --no-header --encoding raw
	same "$(grafitectl dump f.grf --json | jq -r .first)" 'a"\x5c\x09\x1b'
}

test_spellings_of_ranges() {
	filter f '10\n20\n'
	local text
	for text in '1 9\n10 11\n' '1,9\r\n10,11' '1;9\r10;11\r' '1\t9\n10\t11\n' ' 1   9 \n\n10 , 11\n' \
		'\xef\xbb\xbfLo,Hi\n"1","9"\n,\n+10,0xb,\n' '# a, b\n01 "9"\n#1 2\n010 011\n'; do
		same "$(answers f.grf "$text")" 'empty maybe'
	done
	same "$(grafitectl probe f.grf --ranges - --json <<<$'1 9\n10 11' | jq -c '[.ranges[].answer]')" \
		'["empty","maybe"]'
	same "$(grafitectl probe f.grf --ranges /dev/null --json --allow-empty)" '{"ranges":[]}'
	refuses 1 'has no row.*--allow-empty' grafitectl probe f.grf --keys /dev/null
	for text in '9 1' '1' '1 2 3' '1 1e3' '1,000 2,000' '"1 2' $'"1\n" 2' 'lo hi' ',2' '#REF!,2'; do
		refuses 1 'standard input: line 2: ' grafitectl probe f.grf --ranges - <<<$'1 2\n'"$text"
	done
}

# load reads a manifest before it looks for the device, and here that is no device at all.
test_manifests_are_checked_first() {
	local text
	for text in '1 0' '1,0,a,b' 'x 0 a' '2 4KB a' '2 0 "a' '7 0 again' '#N/A,0,a'; do
		refuses 1 'standard input: line 2: ' \
			grafitectl load ./absent --manifest - <<<$'7 0 a\n'"$text"
	done
	refuses 4 'no such device' grafitectl load ./absent --manifest - <<<$'ID;AT;F\n;;\n1;0;a b;'
}

test_damaged_images_are_refused() {
	filter f '1\n5\n9000\n' --fences 4K
	local at
	for at in 0 12 16 60 $(($(wc -c <f.grf) - 1)); do
		head -c $at f.grf >cut.grf
		refuses 1 'cut.grf: cannot be used' grafitectl probe cut.grf 1 1
		{ cat cut.grf && printf '\x55' && tail -c +$((at + 2)) f.grf; } >changed.grf
		refuses 1 'changed.grf: cannot be used' grafitectl dump changed.grf
	done
	{ head -c 8 f.grf && printf '\x63' && tail -c +10 f.grf; } >later.grf
	refuses 1 'later' grafitectl dump later.grf
}

test_a_failed_write_keeps_the_earlier_filter() {
	mkdir out
	scattered 10000 >keys
	echo earlier >out/f.grf
	refuses 6 'f.grf: File too large' prlimit --fsize=1000 grafitectl build keys -o out/f.grf
	refuses 1 'line 1' grafitectl build - -o out/f.grf <<<1.5
	# The signal arrives once the new bytes are written, before they take the file's name.
	local status=0
	strace -o trace -e inject=fsync:signal=TERM "$top/build/grafitectl" build keys -o out/f.grf ||
		status=$?
	same $status 143
	same "$(ls -A out) $(cat out/f.grf)" 'f.grf earlier'
}

test_outputs() {
	filter f '1\n'
	chmod 640 f.grf
	ln -s f.grf link.grf
	grafitectl build - -o link.grf <<<2
	same "$(stat -c %a f.grf) $(field f.grf first)" '640 2'
	refuses 1 'is the input' grafitectl build f.csv -o ./f.csv
	refuses 1 'missing/f.grf: No such file' grafitectl build f.csv -o missing/f.grf
	refuses 6 'No space left' sh -c 'grafitectl build f.csv -o - >/dev/full'
	refuses 6 'standard output: No space left' sh -c 'grafitectl dump f.grf >/dev/full'
	refuses 6 'standard output: No space left' sh -c 'grafitectl probe f.grf 1 1 >/dev/full'
}

test_a_filter_is_no_more_readable_than_its_keys() {
	umask 022
	echo 4111111111111111 >cards
	local mode
	for mode in 644:644 640:640 604:600 600:600; do
		chmod "${mode%:*}" cards
		grafitectl build cards -o "$mode.grf"
		grafitectl build - -o replaced.grf <cards
		same "$(stat -c %a "$mode.grf" replaced.grf | xargs)" "${mode#*:} ${mode#*:}"
	done
}

test_a_terminal_gets_progress_and_alignment() {
	mkfifo keys
	exec 3<>keys
	script -qefc 'grafitectl build keys -o f.grf && grafitectl dump f.grf' screen >/dev/null 3>&- &
	local deadline=$((SECONDS + 60))
	until grep -qs 'reading keys' screen || [ $SECONDS -gt $deadline ]; do
		echo 1 >&3
	done
	exec 3>&-
	wait $!
	says screen 'reading keys'
	says screen '^mode  +exact'
}

test_mistakes_in_arguments() {
	echo 1 >keys
	local pattern options
	while IFS=: read -r pattern options; do
		# shellcheck disable=SC2086
		refuses 1 "$pattern" grafitectl build keys -o f.grf $options
	done <<-END
		from 3 to 64:--bits 2
		from 3 to 64:--bits 65
		takes a value:--bits
		takes no value:--hash=1
		unknown option '--bit':--bit 8
		unknown option '-x':-x
		one argument too many:more
		go together:--fpr 0.01
		between 0 and 1:--fpr 1 --range 1
		not both:--fpr 0.1 --range 1 --bits 8
		needs --type time:--resolution 1s
		not a duration:--type time --resolution 1M
		1000s or in 1024s:--fences 4KB
		past the greatest:--fences 16E
		at least 1:--fences 0
		u64 i64 time string bytes ip:--type float
	END
	refuses 1 'unknown command' grafitectl biuld
	refuses 1 'both LO and HI' grafitectl probe keys 1
	refuses 1 'absent: No such file' grafitectl dump absent
}

test_every_command_is_documented() {
	local command option count=0
	[[ $(grafitectl --version) =~ ^grafitectl\ [0-9]+\.[0-9]+\.[0-9]+$ ]]
	for command in $(grafitectl --help | sed -n '/^Commands:/,/^$/s/^  \([a-z]*\) .*/\1/p'); do
		grafitectl "$command" --help >help
		grep -A1 '^Example:' help | grep -q "grafitectl $command"
		count=$((count + 1))
		for option in $command $(sed -n 's/^  \(-o, \)\?\(--[a-z-]*\).*/\2/p' help); do
			grep -qF -- "*$option*" "$top/userspace/man/grafitectl.8.scd" ||
				fail "the man page lacks $option, of $command"
		done
	done
	[ $count -ge 11 ]
}

# completions WORD...: what bash offers for the last word.
completions() {
	COMP_WORDS=(grafitectl "$@") COMP_CWORD=$#
	_grafitectl grafitectl "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"
	echo "${COMPREPLY[*]}"
}

test_completion() {
	# shellcheck source=userspace/cli/grafitectl.bash
	. "$top/userspace/cli/grafitectl.bash"
	same "$(completions d | xargs -n 1 | sort | xargs)" 'drop dump'
	same "$(completions build --gr)" '--group --group-type'
	same "$(completions build --type t)" time
}

tap_main "$@"

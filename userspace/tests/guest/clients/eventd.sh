#!/bin/bash
# SPDX-License-Identifier: MIT
# The event-store example, driven by socat. The daemon never runs as root.
# shellcheck disable=SC2119,SC2120
# shellcheck source=userspace/tests/support/disks.sh
. "$(dirname "$0")/../../support/disks.sh"

device=/dev/mapper/events

open_device() {
	grafitectl open "$disk" events
	chown 65534 $device
}

# The copy is there because the checkout may be closed to other users.
as_nobody() {
	exec setpriv --reuid 65534 --regid 65534 --clear-groups ./eventd "$@"
}

start() {
	local said
	exec 3< <(as_nobody "$@" $device socket)
	daemon=$!
	read -r -u 3 said
	same "$said" ready
}

# create [SIZE]
create() {
	trap '[ -z "${daemon-}" ] || crash' EXIT
	cp "$top/build/examples/eventd" .
	chown 65534 .
	disk=$(new_disk "${1-32M}")
	grafitectl format "$disk"
	open_device
	start
}

crash() {
	kill -KILL "$daemon"
	wait "$daemon" || true
	daemon=
}

talk() {
	socat -t 600 - UNIX-CONNECT:socket
}

# answers REPLIES REQUEST...: the replies, with spaces for newlines.
answers() {
	local got
	got=$(printf '%s\n' "${@:2}" | talk)
	same "${got//$'\n'/ }" "$1"
}

test_deletes_and_overwrites_hold_through_flush_reopen_and_compaction() {
	local questions=('range 1,-5,9000' 'range 1,2000,2000' 'latest 1,3000' 'latest 1,-5'
		'latest 2,1970-01-01T00:00:09Z' 'latest 3,9000')
	local right='1,-5,a 1,1000,new 1,3000,d ok ok 1,1000,new ok ok 2,1500,e ok ok'
	on_one_kernel
	create
	answers 'ok ok ok ok ok ok ok ok ok ok' 1,3000,d 1,-5,a 1,1000,b 1,2000,c 2,1500,e flush \
		'delete 1,2000' flush 1,1000,newer $' 1, 1970-01-01T00:00:01Z , new\r'
	answers "$right" "${questions[@]}"
	crash
	grafitectl close events
	open_device
	start
	answers "$right ok $right ok $right" "${questions[@]}" flush "${questions[@]}" \
		compact "${questions[@]}"
	[[ $(talk <<<stats) = 'ok runs=1 keys=4 '* ]]
}

test_whole_blocks_of_deletes_and_more_flushes_than_runs() {
	on_one_kernel
	create
	{
		printf '4,%d,x\n' {1..1200} && echo flush
		printf 'delete 4,%d\n' {8..1200} && printf '%s\n' flush 'latest 4,9000'
		printf '5,%d,x\nflush\n' {1..64} && printf '%s\n' 'latest 4,9000' stats
	} >requests
	# Through a pipe they could trickle in, and eventd would flush by itself.
	talk <requests >replies
	[[ $(grep -vx ok replies) = $'4,7,x\n4,7,x\nok runs=2 keys=71 '* ]]
}

test_every_acknowledged_row_survives_kill_9() {
	local round replies count
	on_one_kernel
	create
	for round in 1 2; do
		exec {replies}< <(awk -v s=$round 'BEGIN { for (i = 1; ; i++)
			print s "," i "," i "\n" (i % 500 ? "filters on" : i % 1000 ? "flush" : "compact")
		}' | talk)
		head -c $((round * 9000)) <&"$replies" >acknowledged
		crash
		cat <&"$replies" >>acknowledged
		same "$(grep -c error acknowledged)" 0
		count=$((($(grep -cx ok acknowledged) + 1) / 2))
		[ $count -ge $((round * 1500)) ]
		start
		seq $count | sed "s/.*/$round,&,&/; \$a ok" >>right
		echo "range $round,0,$count" >>questions
		talk <questions | cmp - right
	done
}

test_a_malformed_request_gets_an_error_and_changes_nothing() {
	local bad=('1,1' '1,1,' '1,1,b,c' ',1,b' '-1,1,b' '18446744073709551617,1,b' '1x,1,b' '1,,b'
		'1,1.5,b' '1,1e3,b' '1,9223372036855,b' '1,1970-01-01T00:00:00.0015Z,b'
		'1,1,1234567890123456789012345' $'1,1,\e' "1,1,b$(printf '%70000s' x)"
		'series,time,value' 'delete 1' 'delete 1,1,1' 'range 1,2,1' 'latest' 'flush 1'
		'filters maybe')
	on_one_kernel
	create
	{ echo 1,1,a && printf '%s\n' "${bad[@]}" && printf '1,1,b\0c\n1,1,cut'; } | talk >replies
	same "$(cut -d : -f 1 replies)" "$(echo ok && seq -f 'error line %g' 2 $((${#bad[@]} + 3)))"
	answers '1,1,a ok' 'range 1,-9000,9000'
	refuses 1 busy as_nobody $device other
}

test_a_lost_log_or_a_stale_run_is_an_error_until_a_repair() {
	create
	answers 'ok ok ok' 1,1,a flush 1,2,b
	dd if=$device of=$device bs=4k count=1 iflag=direct oflag=direct status=none
	[[ $(talk <<<'range 1,0,9') = 'error line 1: '* ]]
	crash
	grafitectl close events
	lose_log "$disk"
	open_device
	refuses 1 'log is lost' as_nobody $device socket
	start --repair
	answers '1,1,a 1,2,b ok' 'range 1,0,9'
}

test_many_small_runs_become_one() {
	local time said
	on_one_kernel
	create
	coproc talk
	for ((time = 0; time < 66; time++)); do
		echo "1,$time,x" >&"${COPROC[1]}"
		read -r -u "${COPROC[0]}" said
		same "$said" ok
	done
	crash
	start
	[[ $(talk <<<stats) = 'ok runs=3 keys=66 '* ]]
	answers '1,63,x 1,64,x ok 1,65,x ok' 'range 1,63,64' 'latest 1,9000'
}

test_the_comparison_finds_the_same_rows_in_fewer_reads() {
	on_one_kernel
	# Runs of one block each would lie side by side, and be read together even with no filter.
	"$top/userspace/examples/eventd/compare.sh" 40000 60 | tee report
	awk '$2 == "none" && $4 > 8 * $5 { found++ } END { exit found != 2 }' report
}

tap_main "$@"

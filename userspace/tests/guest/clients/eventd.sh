#!/bin/bash
# SPDX-License-Identifier: MIT
# The event-store example, driven by socat. The daemon never runs as root.
# shellcheck source=userspace/tests/support/tap.sh
. "$(dirname "$0")/../../support/tap.sh"

device=/dev/mapper/events
log_block=2 first_run_block=1026

# open_device [SECTORS]
open_device() {
	dmsetup create events --uid 65534 --table "0 ${1-65536} grafite /dev/vda 0"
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

# create [SECTORS]
create() {
	trap '[ -z "${daemon-}" ] || crash' EXIT
	cp "$top/build/examples/eventd" .
	chown 65534 .
	dd if=/dev/zero of=/dev/vda bs=8k count=1 oflag=direct status=none
	open_device "$@"
	start --create
}

crash() {
	kill -KILL "$daemon"
	wait "$daemon" || true
	daemon=
}

cleanup() {
	[ ! -e $device ] || dmsetup remove --retry events
	[ ! -e /dev/mapper/slow ] || dmsetup remove --retry slow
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

# damage BLOCK [DEVICE]: changes bytes inside the block.
damage() {
	dd of="${2-/dev/vda}" bs=1 seek=$(($1 * 4096 + 20)) conv=fsync status=none <<<damage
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
	dmsetup remove --retry events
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
	} | talk >replies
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

test_a_torn_manifest_or_log_block_loses_no_earlier_row() {
	on_one_kernel
	create
	answers 'ok ok ok' 1,1,a flush 1,2,b
	answers ok 1,3,torn
	answers ok 1,4,behind
	crash
	damage $((log_block + 1))
	damage 0
	start
	answers '1,1,a 1,2,b ok ok' 'range 1,0,9' 1,4,d
	crash
	damage 1
	start
	answers '1,1,a 1,2,b 1,4,d ok' 'range 1,0,9'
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
	answers '1,1,a ok ok runs=0 keys=0 image_bytes=0' 'range 1,-9000,9000' stats
	refuses 1 busy as_nobody $device other
	crash
	refuses 1 'holds a store already' as_nobody --create $device socket
}

test_a_lost_catalog_is_loaded_again_and_damage_is_an_error() {
	create
	answers 'ok ok' 1,1,a flush
	dd if=$device of=$device bs=4k count=1 skip=$first_run_block seek=$first_run_block \
		iflag=direct oflag=direct status=none
	answers '1,1,a ok' 'range 1,0,9'
	dmsetup reload events --table '0 32768 grafite /dev/vda 0'
	dmsetup resume events
	answers 'ok ok 1,1,a 1,2,b ok' 1,2,b flush 'range 1,0,9'
	damage $first_run_block $device
	answers 'error line 1: the data is not what the filter was built from' 'range 1,7,9'
}

test_own_reads_race_with_compactions_and_overwrites() {
	local round asker
	create
	{ printf '1,%d,row\n' {1..300} && echo flush; } | talk >/dev/null
	crash
	start --io-uring
	for round in {1..10}; do
		printf '2,%d,x\nflush\ncompact\n' "$round"
	done | talk >compacted &
	for round in {1..10}; do
		answers '1,7,row 1,8,row ok 1,300,row ok' 'range 1,7,8' 'latest 1,900'
	done
	wait $!
	same "$(sort -u compacted)" ok

	# Each read now waits, and the write gets to the disk first.
	crash
	dmsetup remove --retry events
	dmsetup create slow --table '0 65536 linear /dev/vda 0'
	dmsetup create events --uid 65534 --table '0 65536 grafite /dev/mapper/slow 0'
	start --io-uring
	dmsetup reload slow --table '0 65536 delay /dev/vda 0 3600000 /dev/vda 0 0'
	dmsetup resume slow
	talk <<<'range 1,7,8' >replies &
	asker=$!
	until [[ $(dmsetup status slow) = *'delay 1 '* ]]; do sleep 0.05; done
	dd if=/dev/zero of=$device bs=4k seek=$first_run_block count=64 oflag=direct status=none
	dmsetup reload slow --table '0 65536 linear /dev/vda 0'
	dmsetup resume slow
	wait $asker
	[[ $(cat replies) = 'error line 1: '* ]]
}

# One row to a write fills the log long before the recent rows reach their limit.
test_a_full_log_becomes_a_run() {
	local time said
	on_one_kernel
	create
	coproc talk
	for ((time = 0; time < 1030; time++)); do
		echo "1,$time,x" >&"${COPROC[1]}"
		read -r -u "${COPROC[0]}" said
		same "$said" ok
	done
	crash
	start
	[[ $(talk <<<stats) = 'ok runs=1 keys=1024 '* ]]
	answers '1,1023,x 1,1024,x ok 1,1029,x ok' 'range 1,1023,1024' 'latest 1,9000'
}

test_a_full_device_refuses_a_flush_and_keeps_its_rows() {
	on_one_kernel
	create $(((first_run_block + 2) * 8))
	answers 'ok ok ok error line 4: No space left on device 1,1,a 1,2,b ok' \
		1,1,a flush 1,2,b flush 'range 1,0,9'
}

test_the_comparison_finds_the_same_rows_in_fewer_reads() {
	on_one_kernel
	"$top/userspace/examples/eventd/compare.sh" 10000 60 | tee report
	awk '$2 == "none" && $4 > 8 * $5 { found++ } END { exit found != 2 }' report
}

tap_main "$@"

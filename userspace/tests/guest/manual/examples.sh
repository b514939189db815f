#!/bin/bash
# SPDX-License-Identifier: MIT
# The examples of each command's --help, and those of the tool's man page.
# shellcheck source=userspace/tests/support/tap.sh
. "$(dirname "$0")/../../support/tap.sh"
# shellcheck source=userspace/tests/support/manual.sh
. "$top/userspace/tests/support/manual.sh"

cleanup() {
	empty_disks
}

make_files() {
	on_one_kernel
	empty_disks
	mkdir logs orders
	echo '2026-04-03T12:00:30Z started' >logs/app.log
	printf 'at,v\n2026-04-03T12:00:30Z,a\n' >log.csv
	printf 'order_id,v\n1500,a\n' | tee orders.csv >orders/a.csv
	echo 1,b >monday.csv
	echo 2,c >tuesday.csv
	echo 3,d >corrected.csv
	seq -f '%g0,e' 500 >data.csv
	printf '/usr/bin/%s\n' {a..z}{a..z} >paths.txt
	echo 1500 >wanted.txt
	echo 11 19 >queries.txt
	echo /usr/bin/zzz >opens.txt
	echo /usr/share/ >scans.txt
}

# examples COMMAND...: runs theirs. With '', those of the overview.
examples() {
	local command
	for command; do
		grafitectl ${command:+"$command"} --help | sed -n '/^Example:/,$s/^  \(grafitectl \)/\1/p' >examples.sh
		[ -s examples.sh ] || fail "'$command' has no example"
		bash -e examples.sh
		echo "$command" >>ran
	done
}

test_every_command() {
	make_files
	examples '' sync build
	grafitectl build - --type i64 -o signed.grf <<<-15
	examples probe dump tune plan format
	blkdiscard -f /dev/vdb 2>/dev/null
	blkdiscard -f /dev/vdc 2>/dev/null
	examples open
	dd if=data.csv of=/dev/mapper/store conv=fsync status=none
	dd if=data.csv of=/dev/mapper/store bs=1M seek=64 conv=fsync status=none
	cp data.grf merged.grf
	examples load close

	grafitectl open /dev/vda store
	grafitectl add store paths.txt --type bytes --no-header --keyspace 7
	examples add read query list keyspaces verify status
	grafitectl add store - <<<4,f --id 2
	examples repair drop compact

	truncate -s 1G disk.img
	grafitectl open /dev/vdb disk --plain-reads on
	examples scan
	diff <(grep . ran | sort) <(grafitectl --help | sed -n '/^Commands:/,/^$/s/^  \([a-z]*\) .*/\1/p' | sort)
}

test_the_man_page() {
	make_files
	# shellcheck disable=SC2016
	sed -n '/^```$/,/^```$/{/^```$/!{s/\\\\/\\/; p}}' "$top/userspace/man/grafitectl.8.scd" >examples.sh
	prints $'2026-04-03T12:00:30Z started\n1500,a' bash -e examples.sh
}

tap_main "$@"

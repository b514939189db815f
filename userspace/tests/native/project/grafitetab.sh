#!/bin/bash
# SPDX-License-Identifier: MIT
# The generator that turns /etc/grafitetab into units. The packaging test boots with them.
# shellcheck source=userspace/tests/support/tap.sh
. "$(dirname "$0")/../../support/tap.sh"

# generate FOLDER TEXT
generate() {
	mkdir "$1"
	printf '%b' "$2" >table
	: >kmsg
	KMSG=kmsg GRAFITETAB=table "$top/scripts/packaging/grafite-generator" "$1"
}

test_a_line_becomes_a_unit() {
	generate units 'a-b PARTLABEL=x metadata=/dev/m,files\nspare /dev/y nofail\n'
	grep -Fx 'ExecStart=grafitectl open --metadata /dev/m --files -- /dev/disk/by-partlabel/x a-b' \
		'units/local-fs.target.requires/grafite@a\x2db.service'
	grep -Fx 'BindsTo=dev-disk-by\x2dpartlabel-x.device dev-m.device' units/grafite@a*
	same "$(grep -c local-fs units/local-fs.target.wants/grafite@spare.service)" 0
}

test_a_table_as_people_save_it_gives_the_same_units() {
	generate clean 'a /dev/x files\nb /dev/y\n'
	generate typed '\xef\xbb\xbfa\t/dev/x  files # mine\r\n\r\n  # b\r\n b /dev/y # last'
	diff -r clean typed
}

test_a_bad_line_is_named_and_the_others_count() {
	local line count=0
	# shellcheck disable=SC2016
	for line in 'b' 'b /dev/y colour' 'b /dev/y files, nofail' 'b y' 'b /dev/%i' 'b /dev/$X' 'a /dev/y'; do
		refuses 1 'table: line 2: ' generate $((++count)) "a /dev/x\n$line\n"
		grep '^<27>grafite-generator: table: line 2: ' kmsg
		same "$(cd $count && echo *.service)" grafite@a.service
	done
}

tap_main "$@"

#!/bin/bash
# SPDX-License-Identifier: MIT
# A directory as a store, through the tool and for an ordinary user.
# shellcheck source=userspace/tests/support/tap.sh
. "$(dirname "$0")/../../support/tap.sh"

db=/run/mounted/db

cleanup() {
	! mountpoint -q /run/mounted || umount /run/mounted
	dmsetup remove_all
}

user() {
	setpriv --reuid 1000 --regid 1000 --clear-groups /run/grafitectl "$@"
}

start() {
	on_one_kernel
	# The checkout may be in a home that only root can enter.
	cp "$top/build/grafitectl" /run/
	grafitectl open /dev/vda store --files
	mkfs.ext4 -qF -E nodiscard /dev/mapper/store 16M
	mount -m /dev/mapper/store /run/mounted
	install -d -o 1000 -g 1000 $db
}

# run NAME: makes a file of the user's from standard input.
run() {
	cat >"$db/$1"
	chown 1000:1000 "$db/$1"
}

remount() {
	umount /run/mounted
	mount /dev/mapper/store /run/mounted
}

states() {
	user list $db | cut -f 4,14 | xargs
}

test_add_read_and_load_after_a_mount() {
	start
	seq -f '%.0f,a' 0 100 500000 | run a.csv
	printf '1950,b\n1001,b\n' | run 'b c.csv'
	user add $db $db/a.csv --key 1 --fences 4K
	user add $db "$db/b c.csv" --key 1
	prints $'1001,b\n1100,a' user read $db 1001 1199 --rows
	user read $db 1000 1000 | cmp - <(head -c 4096 $db/a.csv)
	prints '' user query $db 1002 1099
	refuses 2 'busy' bash -c "echo >>$db/a.csv || exit 2"
	refuses 1 'extent 1 already' user add $db $db/a.csv --key 1
	refuses 1 'is not in' user add $db /etc/hostname

	remount
	refuses 6 'grafitectl load' user query $db 1002 1099
	echo 1050,b >>"$db/b c.csv"
	refuses 0 'has changed' user load $db
	same "$(states)" 'ok a.csv stale b c.csv'
	refuses 6 'extent 2 is stale' user read $db 1002 1099 --rows
	user repair $db 2
	prints 1050,b user read $db 1002 1099 --rows
	user verify $db

	# An add brings the others back first, and a drop lasts.
	remount
	echo 1060 | run c
	user add $db $db/c
	prints $'1050,b\n1060' user read $db 1002 1099 --rows
	user drop $db 2
	echo >>"$db/b c.csv"
	remount
	user load $db
	same "$(states)" 'ok a.csv ok c'
}

test_a_name_that_passes_to_another_file_gives_no_empty() {
	start
	seq 5 | run a
	user add $db $db/a
	mv $db/a $db/old
	seq 9 | run a
	refuses 6 'not the file that was added' user query $db 9 9
	refuses 6 'not the file that was added' user read $db 9 9
	user repair $db 1
	prints 9 user read $db 9 9 --rows
	mv $db/old $db/a
	same "$(states)" 'stale a'
	rm $db/a
	remount
	refuses 0 'cannot be opened' user load $db
	refuses 6 'is gone' user read $db 9 9 --stale
}

test_what_cannot_be_a_run_or_a_store_is_named() {
	start
	seq 5 | run a
	exec 3>>$db/a
	refuses 5 'open for writing' user add $db $db/a
	exec 3>&-
	chmod 600 $db/a
	refuses 2 'less readable' user add $db $db/a
	install -d -m 700 -o 1000 -g 1000 $db/private
	seq 5 | run private/b
	refuses 2 "'private' is less readable" user add $db $db/private/b
	seq 5 >/run/mounted/roots
	refuses 2 'only its owner' user add /run/mounted /run/mounted/roots
	prints $db/.grafite find /run/mounted -path '*.grafite*'
	refuses 4 'is on overlay' grafitectl query /tmp 1 1
}

test_the_golden_records_open_and_damage_is_noticed() {
	start
	cp -r "$top/userspace/tests/golden/records-1" $db/.grafite
	seq 10 10 50 >$db/a
	printf 'a/1\nb/1\n' >$db/paths
	chown -R 1000:1000 $db
	# They are not the files that were recorded, but the records say how to read them.
	user load $db
	user repair $db 1 --keyspace 7
	prints b/1 user read $db --keyspace 7 --prefix b/ --rows
	user repair $db 1
	prints 30 user read $db 21 39 --rows

	truncate -s -1 $db/.grafite/0-1.run
	refuses 0 'damaged record' user load $db
	remount
	truncate -s 30 $db/.grafite/0-1.run
	refuses 6 '0-1.run: is damaged' user load $db
	refuses 6 'does not mean "empty"' user query $db 1 1
}

tap_main "$@"

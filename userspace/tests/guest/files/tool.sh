#!/bin/bash
# SPDX-License-Identifier: MIT
# A directory store that the module serves, through the tool and for ordinary users.
# shellcheck source=userspace/tests/support/tap.sh
. "$(dirname "$0")/../../support/tap.sh"
# shellcheck source=userspace/tests/support/directory.sh
. "$top/userspace/tests/support/directory.sh"

cleanup() {
	umount -q /run/mounted /run/crashed
	dmsetup remove_all
	losetup -D
}

# as USER COMMAND...
as() {
	setpriv --reuid "$1" --regid "$1" --clear-groups "${@:2}"
}

grafitectl() {
	as "${user:-1000}" /run/grafitectl "$@"
}

# start [OPTION OF MKFS...]: db is a folder of user 1000.
start() {
	on_one_kernel
	# The checkout may be in a home that only root can enter.
	cp "$top/build/grafitectl" /run/
	/run/grafitectl open /dev/vda store --files
	mkfs.ext4 -qF -E nodiscard "$@" /dev/mapper/store 16M
	mount -m /dev/mapper/store /run/mounted
	install -d -o 1000 -g 1000 /run/mounted/db
	chmod 755 .
	ln -s /run/mounted/db db
}

# run NAME ROW...: makes a file of the user's.
run() {
	printf '%s\n' "${@:2}" >"db/$1"
	chown 1000:1000 "db/$1"
}

remount() {
	umount /run/mounted
	mount "$@" /dev/mapper/store /run/mounted
}

# The extents that the module has, and how many of them are stale.
loaded() {
	dmsetup status store | cut -d ' ' -f 5,6
}

# Which members a command looks at.
looks_at() {
	strace -f -o /dev/stdout -e trace=statx,openat setpriv --reuid "$1" /run/grafitectl "${@:2}" |
		grep -oE '"\w+\.log"' | sort -u | xargs || true
}

test_added_files_are_sealed_and_need_no_load() {
	start
	run a.log 1,a 9,a
	run b.log 7,b
	grafitectl add db db/{a,b}.log --key 1
	refuses 2 'busy' bash -c 'echo >>db/a.log || exit 2'
	prints '' grafitectl query db 2 6
	cp -al db/ /run/mounted/backup
	rm -r /run/mounted/backup
	same "$(looks_at 1000 query db 2 6)" ''

	remount
	echo 5,b >>db/b.log
	user=2000 has '5,b 7,b' 2 8
	same "$(loaded)" '0 0'
	has '5,b 7,b' 2 8
	same "$(loaded)" '2 1'
	grafitectl repair db --all
	same "$(looks_at 2000 query db 2 4)" ''
	user=2000 prints '' grafitectl query db 2 4

	grafitectl drop db 2
	echo >>db/b.log
	remount -o ro
	same "$(states) $(loaded)" 'ok a.log 1 0'
	refuses 2 'Read-only' grafitectl drop db 1
	has 9,a 9 9
}

test_a_repair_of_many_files_survives_a_kill() {
	local call file
	start
	seq 40 | split -l 1 - db/part
	chown 1000:1000 db/part*
	grafitectl add db db/part*
	for call in renameat fsync; do
		remount
		for file in db/part*; do echo 99 >>"$file"; done
		killed_at $call 1 repair db --all
		states >before
		remount
		same "$(states)" "$(<before)"
	done
	remount
	for file in db/part*; do echo 99 >>"$file"; done
	(ulimit -n 32 && grafitectl repair db --all)
	same "$(loaded) $(grafitectl read db 99 99 --rows | wc -l)" '40 0 120'
}

test_synced_files_are_watched() {
	start
	run a.log 1,a 9,a
	run b.log 7,b
	synced 2 --match '*.log*' --key 1
	same "$(looks_at 1000 query db 2 6)" ''
	overwrite db/a.log 3
	has 3,a 2 6
	mv db/b.log db/b.log.1
	run b.log 4,new
	user=2000 has '3,a 4,new 7,b' 2 8
	synced 2
	same "$(loaded)" '3 0'
	: >>db/b.log
	synced 0
	same "$(loaded)" '3 0'
	rm db/a.log
	has '4,new 7,b' 2 8

	# The files come back under new ids, and the module must not keep the old ones too.
	truncate -s 20 db/.grafite/*.members
	synced 2
	has '4,new 7,b' 2 8
	same "$(loaded)" '2 0'
}

test_a_crash_that_loses_a_ctime_hides_no_row() {
	start
	run a.log 1,a
	grafitectl add db db/a.log --key 1
	remount -o commit=600
	echo 7,b | dd of=db/a.log conv=notrunc,fdatasync status=none
	dd if=/dev/vda of=crashed bs=1M count=16 iflag=direct status=none
	[ -e /dev/loop-control ] || modprobe loop
	mount -m -o loop crashed /run/crashed
	ln -sfn /run/crashed/db db
	has 7,b 7 7
}

test_a_closed_subfolder_tells_no_keys() {
	start
	install -d -o 1000 -g 1000 db/hr
	run hr/cards 4111111111111111,a
	grafitectl add db db/hr/cards --key 1
	chmod 700 db/hr
	user=2000 refuses 2 'Permission denied' grafitectl list db
	has 4111111111111111,a 0 9999999999999999
}

test_an_encrypted_folder_is_served_and_can_be_locked() {
	local key
	start -O encrypt -b 4096
	key=$(printf '%064d' 7 | xfs_io -c add_enckey /run/mounted | sed 's/.* //')
	xfs_io -c "set_encpolicy $key" db/
	run a.log 7,secret 9,secret
	grafitectl add db db/a.log --key 1
	has 7,secret 7 7
	prints '' grafitectl query db 8 8
	sync
	xfs_io -c "rm_enckey $key" /run/mounted
	[ ! -e db/a.log ]
}

test_a_filesystem_that_is_stacked_on_the_target_is_served() {
	start
	umount /run/mounted
	dmsetup create above --table '0 32768 linear /dev/mapper/store 0'
	mount /dev/mapper/above /run/mounted
	run a.log 7,b 9,b
	synced 1 --match '*.log' --key 1
	prints '' grafitectl query db 8 8
	same "$(loaded)" '0 0'
}

# The program commits through the module's own calls.
test_files_are_checked_once_they_are_no_longer_immutable() {
	on_one_kernel
	start
	echo 1,a | as 1000 tee db/a.log
	grafitectl sync db --match '*.log' --key 1 --immutable
	overwrite db/a.log 7
	grafitectl sync db
	grafitectl sync db --match '*.log'
	has 7,a 7 7
}

test_an_option_of_a_later_sync_reaches_a_log_that_then_grows() {
	on_one_kernel
	start
	echo 1,a | as 1000 tee db/a.log
	grafitectl sync db --match '*.log' --key 1
	grafitectl sync db --ragged
	echo 3,c,d >>db/a.log
	has '1,a 3,c,d' 0 9
}

test_a_programs_commits_last() {
	start
	run a.log 1
	run b.log 7
	grafitectl add db db/a.log
	"$top/build/tests/commit-file" db b.log 7
	has '1 7' 0 9
	"$top/build/tests/commit-file" db 1
	remount
	has 7 0 9
	same "$(states)" 'ok b.log'
}

tap_main "$@"

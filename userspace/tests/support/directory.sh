# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# Sourced by tests of a directory store, which is the folder db.

# has ROWS LO HI [OPTION...]: read gives just these rows, which are parted by blanks here.
has() {
	prints "${1// /$'\n'}" grafitectl read db "${@:2}" --rows
}

# states: each file of keyspace $keyspace, after "ok" or "stale".
states() {
	grafitectl list db --keyspace "${keyspace-0}" | cut -f 4,14 | xargs
}

# synced COUNT [OPTION...]: sync builds this many filters.
synced() {
	local said
	said=$(grafitectl sync db --json "${@:2}")
	[[ $said == *'"indexed":'$1,* ]] || fail "sync said $said, not $1 indexed"
}

# overwrite FILE TEXT: in place, from its start.
overwrite() {
	printf '%b' "$2" | dd of="$1" conv=notrunc status=none
}

# killed_at CALL N ARGUMENT...: whether the tool was killed as it entered its Nth such call.
killed_at() {
	! strace -o /dev/null -e "inject=$1:signal=KILL:when=$2" "${top:?}/build/grafitectl" "${@:3}"
}

# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# Sourced by shell tests, which define functions named test_* and end with
# `tap_main "$@"`. Each case runs under `set -e` in an empty folder, and after
# it the function `cleanup`, if there is one.

top=$(cd "$(dirname "${BASH_SOURCE[0]}")/../../.." && pwd)
PATH=$top/build:$PATH:/usr/sbin:/sbin

fail() {
	echo "$*" >&2
	exit 1
}

# A case skips before it makes anything: no cleanup follows.
skip() {
	echo "$*" >"$work.skip"
	exit 0
}

# For a slow guest case that asks nothing more of the module than others do.
on_one_kernel() {
	is_the_one_kernel || skip "slow, and Linux 6.12 runs it"
}

is_the_one_kernel() {
	[[ $GUEST_KERNEL =~ ^(6.12|latest)$ ]]
}

# same GOT WANT
same() {
	[ "$1" = "$2" ] || fail "got '$1', not '$2'"
}

# prints WANT COMMAND...: it succeeds, with this output. "same" would miss its failure.
prints() {
	local got
	got=$("${@:2}") || fail "${*:2}: exit status $?"
	same "$got" "$1"
}

# refuses STATUS PATTERN COMMAND...: it exits so, and says so on standard error.
refuses() {
	local want=$1 pattern=$2 got=0 said
	shift 2
	said=$("$@" 2>&1 >/dev/null) || got=$?
	[ "$got" = "$want" ] || fail "$*: exit status $got, not $want: $said"
	[[ $said =~ $pattern ]] || fail "$*: said '$said', with no '$pattern'"
}

tap_main() {
	local name names=() work status failed=0
	[ $# -gt 0 ] || mapfile -t names < <(compgen -A function test_)
	for name in "$@" "${names[@]}"; do
		work=$(mktemp -d)
		(
			set -eEuo pipefail
			shopt -s inherit_errexit
			trap 'echo "${BASH_SOURCE[0]##*/}:$LINENO: $BASH_COMMAND" >&2' ERR
			cd "$work"
			"$name"
		) >"$work.log" 2>&1 </dev/null
		status=$?
		if [ ! -e "$work.skip" ] && [ "$(type -t cleanup)" = function ]; then
			cleanup >>"$work.log" 2>&1
		fi
		if [ $status != 0 ]; then
			sed 's/^/# /' "$work.log"
			echo "not ok - $name"
			failed=1
		elif [ -e "$work.skip" ]; then
			echo "ok - $name # SKIP $(<"$work.skip")"
		else
			echo "ok - $name"
		fi
		rm -rf "$work" "$work".{log,skip}
	done
	return $failed
}

# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# Sourced by the scripts: where things are, and the download cache.

set -euo pipefail
PATH=$PATH:/usr/sbin:/sbin
top=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
cache=${XDG_CACHE_HOME:-$HOME/.cache}/dm-grafite
export top

die() {
	echo "${0##*/}: $*" >&2
	exit 1
}

# version_of PACKAGE: the version that apt would install.
version_of() {
	apt-cache show --no-all-versions "$1" 2>/dev/null | sed -n 's/^Version: //p' | grep . ||
		die "apt does not know $1: run scripts/setup on Debian 12"
}

# depends_on PACKAGE PATTERN: its dependencies whose names match.
depends_on() {
	apt-cache depends "$1" | sed -n 's/^ *Depends: //p' | grep -E "$2" ||
		die "apt lists nothing like $2 below $1: run scripts/setup on Debian 12"
}

# unpack DIR PACKAGE...: the packages' files, with nothing installed or started.
unpack() {
	local dir=$1 deb
	shift
	mkdir -p "$dir/debs"
	(cd "$dir/debs" && apt-get -qq -o APT::Sandbox::User=root download "$@")
	for deb in "$dir"/debs/*.deb; do
		dpkg-deb -x "$deb" "$dir"
	done
	rm -r "$dir/debs"
}

# cached NAME COMMAND...: has COMMAND fill a cache folder once, and prints its
# path. COMMAND gets the folder as its last argument.
cached() {
	local dir=$cache/$1
	shift
	mkdir -p "$cache"
	(
		flock 9
		if [ ! -e "$dir/.complete" ]; then
			rm -rf "$dir"
			mkdir "$dir"
			"$@" "$dir" >&2
			touch "$dir/.complete"
		fi
	) 9>"$dir.lock"
	echo "$dir"
}

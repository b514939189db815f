# SPDX-License-Identifier: MIT
# shellcheck shell=bash disable=SC2154
# Sourced by the tests that run the manual.
#
# A page's sh blocks run in one shell, in order. Each c or cpp block is compiled, and is run if a
# text block follows. A text block right after another is its standard output. A block is left out
# after <!-- not run: REASON -->. `make` does nothing here: its targets have checks of their own.

# split_page FILE: writes page.sh, and for each block N its N.sh, N.c or N.cpp, and N.want.
split_page() {
	awk '
		/^<!-- not run: .* -->$/ { left_out = 1; next }
		/^```/ && !inside {
			inside = 1
			kind = substr($0, 4)
			file = ""
			if (kind == "text" && ended == NR - 1 && !was_left_out)
				file = n ".want"
			else if (kind ~ /^(sh|c|cpp)$/ && !left_out)
				file = ++n "." kind
			was_left_out = left_out
			left_out = 0
			if (file ~ /\.sh$/)
				printf ". \"$blocks/%s\" >\"$blocks/%d.got\"\n", file, n >"page.sh"
			next
		}
		/^```/ { inside = 0; ended = NR; next }
		inside && file { print >file }
	' "$1"
}

needs_the_module() {
	grep -qE 'grafitectl (open|format) |dmsetup ' "$1"
}

# compare_outputs KIND
compare_outputs() {
	local block
	for block in ./[0-9]*."$1"; do
		[ ! -e "${block%.*}.want" ] || diff -u "${block%.*}".{want,got}
	done
}

run_commands() {
	mkdir scratch
	blocks=$PWD TMPDIR=$PWD/scratch env -C scratch bash -ec 'make() { :; }; . ../page.sh'
	compare_outputs sh
}

# for_each_part FUNCTION: calls it with a name, and a file with that page or that part of the
# README, whose ways in each stand alone. The files last until the test ends.
for_each_part() {
	local page
	parts=$(mktemp -d)
	trap 'rm -r "$parts"' EXIT
	cp "$top"/docs/*.md "$parts"
	awk -v to="$parts/readme" '/^## / { n++ } { print >(to n + 0 ".md") }' "$top/README.md"
	for page in "$parts"/*.md; do
		"$1" "$(basename "$page" .md | tr - _)" "$page"
	done
}

# has_blocks KINDS FILE: whether one of them is to be run.
has_blocks() {
	sed '/^<!-- not run: /,+1d' "$2" | grep -E "^\`\`\`($1)$" >/dev/null
}

# In the guest.
empty_disks() {
	local disk
	[ -e /dev/loop-control ] || modprobe loop
	dmsetup remove_all
	losetup -D
	for disk in /dev/vd[abc]; do
		blkdiscard -f "$disk" 2>/dev/null
	done
}

#!/bin/bash
# SPDX-License-Identifier: MIT
# What the manual names in passing exists: commands, options, functions, targets and pages.
# shellcheck source=userspace/tests/support/tap.sh
. "$(dirname "$0")/../../support/tap.sh"
export LC_ALL=C

pages=("$top"/README.md "$top"/docs/*.md "$top"/userspace/man/*.scd)

# named PATTERN: what the pages have of it.
named() {
	grep -ohP -- "$1" "${pages[@]}" | sort -u
}

# Fails, and shows them, if the file lacks any lines of standard input.
all_in() {
	same "$(grep -vxFf "$1" || true)" ''
}

test_commands_and_options() {
	local command
	grafitectl --help | sed -n '/^Commands:/,/^$/s/^  \([a-z]*\) .*/\1/p' >commands
	named '(?<=[`'\'']grafitectl )[a-z]+' | all_in commands
	while read -r command; do grafitectl "$command" --help; done <commands | grep -oE -- '--[a-z-]+' >options
	# Those of the project's other programs.
	grep -rohE -- '--[a-z-]+' "$top"/scripts/{vm,lint,setup} "$top"/userspace/{examples,rocksdb} >>options
	named '(?<=`)--[a-z][a-z-]+' | all_in options
}

test_functions() {
	grep -rohE 'grafite_\w+' "$top/userspace/include" >functions
	named 'grafite_\w+(?=\*?\(\))' | all_in functions
}

test_targets() {
	MAKEFLAGS='' make -C "$top" -pq clean | sed -n 's/^\([a-z-]*\):.*/\1/p' >targets || true
	named '(?<=`make |^make )[a-z-]+' | all_in targets
}

test_links() {
	local page link
	for page in "$top"/README.md "$top"/CHANGELOG.md "$top"/docs/*.md; do
		while read -r link; do
			[[ $link != '#'* ]] || link=${page##*/}$link
			[ -e "${page%/*}/${link%#*}" ] || fail "$page: no $link"
			[[ $link != *'#'* ]] || sed -n 's/^#\+ //p' "${page%/*}/${link%#*}" | tr -d "\`,'?\":" |
				tr 'A-Z ' a-z- | grep -x "${link#*#}" >/dev/null || fail "$page: no $link"
		done < <(grep -oP '(?<=\]\()[^)]+' "$page")
	done
}

# Only a fenced block is run.
test_no_command_stands_in_an_indented_block() {
	same "$(awk '/^```/ { inside = !inside } !inside && /^    .*grafitectl /' "$top"/README.md "$top"/docs/*.md)" ''
}

tap_main "$@"

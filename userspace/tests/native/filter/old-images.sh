#!/bin/bash
# SPDX-License-Identifier: MIT
# Release 1's images of strings, named groups and times, against today's tool.
# shellcheck source=userspace/tests/support/cli.sh
. "$(dirname "$0")/../../support/cli.sh"

images=$top/userspace/tests/golden/images-1

test_its_images_give_the_same_answers() {
	local name rows
	while read -r name rows _; do
		grafitectl probe "$images/$name.grf" --ranges "$images/$rows.ranges" |
			diff "$images/$name.answers" -
	done <"$images/recipes"
}

# So release 1 opens what they build.
test_its_options_build_the_same_images() {
	local recipe
	while read -ra recipe; do
		grafitectl build "$images/${recipe[1]}.csv" "${recipe[@]:2}" --seed 1 -o built.grf
		cmp built.grf "$images/${recipe[0]}.grf"
	done <"$images/recipes"
}

tap_main "$@"

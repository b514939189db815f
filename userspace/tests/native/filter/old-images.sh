#!/bin/bash
# SPDX-License-Identifier: MIT
# Stored images of strings, named groups and times, through the tool.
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

tap_main "$@"

#!/bin/bash
# SPDX-License-Identifier: MIT
# The golden images of strings, named groups and times, in the module.
# shellcheck source=userspace/tests/support/tap.sh
. "$(dirname "$0")/../../support/tap.sh"

images=$top/userspace/tests/golden/images-1

cleanup() {
	dmsetup remove_all
}

test_golden_images_give_the_same_answers() {
	local name rows keyspace=0
	on_one_kernel
	grafitectl open /dev/vda store
	while read -r name rows _; do
		((++keyspace))
		dd if="$images/$rows.csv" of=/dev/mapper/store bs=4K seek=$keyspace status=none
		grafitectl load store "$images/$name.grf" --keyspace $keyspace --id 1 \
			--at $((4 * keyspace))K --length 4K
		grafitectl query store --keyspace $keyspace --ranges "$images/$rows.ranges" >spans
		same "$(cut -f 1 spans)" "$(sed -n /maybe/= "$images/$name.answers")"
	done <"$images/recipes"
}

tap_main "$@"

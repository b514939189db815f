#!/bin/bash
# SPDX-License-Identifier: MIT
# Release 1's client, table line and images, against today's module.
# shellcheck source=userspace/tests/support/tap.sh
. "$(dirname "$0")/../support/tap.sh"

images=$top/userspace/tests/release-1/images
client=$top/build/tests/release-1-client

cleanup() {
	dmsetup remove_all
}

test_its_client_table_and_status() {
	local status
	dmsetup create store --table '0 2048 grafite /dev/vda 0 4 max_memory 1048576 plain_reads off'
	"$client" commit /dev/mapper/store
	"$client" query /dev/mapper/store
	read -ra status < <(dmsetup status store)
	same "${status[*]:2:4} ${status[6]#*/} ${status[*]:11:6}" \
		'grafite 1 3 1 1048576 12288 off 0 0 0 0'
}

test_its_images_give_the_same_answers() {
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

#!/bin/bash
# SPDX-License-Identifier: MIT
# shellcheck disable=SC2119
# Whatever is done to a device, it reads the same with plain reads on as with them off.
# shellcheck source=userspace/tests/support/tap.sh
. "$(dirname "$0")/../../support/tap.sh"
# shellcheck source=userspace/tests/support/plain.sh
. "$top/userspace/tests/support/plain.sh"

size=32

# Also checks that there was something to get wrong.
same_as_off() {
	count_reads "$1" dd if=$plain of=on bs=1M iflag=direct status=none
	((bytes < (size << 20))) || fail "no read was skipped"
	dmsetup reload plain --table "0 $((size * 2048)) grafite $1 0"
	dmsetup resume plain
	cmp on $plain
}

# mixed_io BACKING SECTOR_SIZE
mixed_io() {
	open_plain "$1" $size on
	scan
	fio --name=mixed --filename=$plain --direct=1 --ioengine=libaio --iodepth=8 --thread \
		--rw=randrw --bsrange="$2-192k" --io_size=12m --randseed=4 --verify=crc32c \
		--verify_fatal=1 --verify_backlog=16 --disk_util=0 --output=fio.log
	same_as_off "$1"
}

test_fio_with_512_byte_sectors() {
	truncate -s ${size}M image
	"$scatter" write image
	attach image
	mixed_io /dev/loop0 512
}

test_fio_with_4096_byte_sectors() {
	on_one_kernel
	truncate -s ${size}M image
	"$scatter" write image
	attach image --sector-size 4096
	mixed_io /dev/loop0 4096
}

test_ext4_with_fstrim() {
	local mount=/run/plain-mount
	mkdir files $mount
	seq 100000 | tee files/{kept,removed} >new
	wipe $size
	mkfs.ext4 -q -d files /dev/vda ${size}M
	open_plain /dev/vda $size on
	scan
	mount -t ext4 $plain $mount
	cp new $mount/
	rm $mount/removed
	sync -f $mount
	fstrim $mount
	scan
	cp new $mount/newer
	umount $mount
	e2fsck -fn $plain
	mount -t ext4 -o ro $plain $mount
	diff --from-file=new $mount/{kept,new,newer}
	umount $mount
	same_as_off /dev/vda
}

if [ "$GUEST_KERNEL" = 6.1 ]; then
	echo "ok - ${0##*/} # SKIP programs are slow to start on 6.1; plain-model runs there"
	exit
fi
tap_main "$@"

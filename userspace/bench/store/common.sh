# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# Sourced by the store's benchmarks, which then work in an empty folder.

set -euo pipefail
top=$(cd "$(dirname "${BASH_SOURCE[0]}")/../../.." && pwd)
PATH=$top/build:$top/build/bench-store:$PATH
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

# make_files FOLDER COUNT: files of 100 rows. Ten of them at a time span the same keys.
make_files() {
	mkdir "$1"
	awk -v folder="$1" -v count="$2" 'BEGIN {
		for (n = 0; n < count; n++) {
			file = sprintf("%s/%05d.csv", folder, n)
			for (i = 0; i < 100; i++)
				printf "%d,row %d of %d\n", int(n / 10) * 1000000 + i * 10000 + n % 10, i, n >file
			close(file)
		}
	}'
}

# peak COMMAND...: the most memory that it had, in KiB.
peak() {
	command time -f %M -o "$work/peak" "$@" >/dev/null 2>&1
	cat "$work/peak"
}

# many_rows: 160 MB in no order.
many_rows() {
	awk 'BEGIN { for (i = 0; i < 800000; i++) printf "%d,%0190d\n", i * 7919 % 1000003, i }'
}

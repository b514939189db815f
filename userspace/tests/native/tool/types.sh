#!/bin/bash
# SPDX-License-Identifier: MIT
# Each command that needs no device, with each type of key.
# shellcheck source=userspace/tests/support/cli.sh
. "$(dirname "$0")/../../support/cli.sh"
# shellcheck source=userspace/tests/support/types.sh
. "$top/userspace/tests/support/types.sh"

# with_type TYPE FIRST MIDDLE LAST ABSENT
with_type() {
	local options=(--type "$1" --no-header)
	mkdir db
	printf '%s\n' "$4" "$2" "$3" | tee keys db/a >db/b
	grafitectl build keys "${options[@]}" -o keys.grf --bits 64 --seed 1
	same "$(field keys.grf key_type)" "$1"
	same "$(printf '%s\n' "$3" "$5" | grafitectl probe keys.grf --keys - | xargs)" 'maybe empty'
	grafitectl tune <(cat keys) "${options[@]}" --keys <(echo "$5") --json >tuned
	holds tuned 'has("candidates")'

	grafitectl sync db --match a "${options[@]}" --bits 64 --seed 1
	grafitectl add db db/b
	prints "$2"$'\n'"$2"$'\n'"$3"$'\n'"$3" grafitectl read db --rows -- "$2" "$3"
	prints '' grafitectl query db -- "$5" "$5"
	same "$(grafitectl list db | cut -f 5 | xargs) $(grafitectl keyspaces db | cut -f 3)" "3 3 $1"
	echo "$5" >>db/b
	refuses 6 'extent 2' grafitectl verify db
	grafitectl repair db 2
	prints "$5" grafitectl read db --rows -- "$5" "$5"
	grafitectl drop db 2
	prints '' grafitectl read db --rows -- "$5" "$5"
}

for keys in "${keys_of_each_type[@]}"; do
	eval "test_${keys%% *}() { with_type $keys; }"
done

tap_main "$@"

#!/bin/bash
# SPDX-License-Identifier: MIT
# The library's documentation agrees with its header.
# shellcheck source=userspace/tests/support/tap.sh
. "$(dirname "$0")/../../support/tap.sh"

compile() {
	"${CC:-cc}" -Wall -Wextra -Werror -I"$top/uapi" -I"$top/userspace/include" "$@"
}

# The first fragment is a whole program, and each of the others a function.
test_the_fragments_for_daemon_authors_compile_and_link() {
	awk '/^```/ { file = $0 == "```c" ? "fragment" ++n ".c" : ""; next } file { print >file }' \
		"$top/docs/daemons.md"
	compile -c fragment1.c -o first.o
	rm fragment1.c
	compile -include grafite.h -include sys/uio.h -include zlib.h fragment*.c first.o \
		-L"$top/build" -lgrafite -lz
}

test_the_manual_page_names_every_function_and_no_other() {
	diff <(grep -rohE 'grafite_\w+\(' "$top/userspace/include" | tr -d '(' | sort -u) \
		<(scdoc <"$top/userspace/man/libgrafite.3.scd" | grep -oE 'grafite_\w+' | sort -u)
}

tap_main "$@"

#!/bin/bash
# SPDX-License-Identifier: MIT
# make install from a clone of the last commit, as a user who is not root.
# shellcheck source=userspace/tests/support/tap.sh
. "$(dirname "$0")/../../support/tap.sh"

home=$(mktemp -d)
trap 'rm -rf "$home"' EXIT
prefix="$home/my tools"
# Nothing of the checkout's build, or of the make that started this, may help.
PATH=$prefix/bin:/usr/bin:/bin
unset MAKEFLAGS
export PKG_CONFIG_PATH=$prefix/lib/pkgconfig

user=()
[ "$(id -u)" != 0 ] || user=(setpriv --reuid=nobody --regid=nogroup --clear-groups)

user_make() {
	"${user[@]}" make -C "$home/clone" -j"$(nproc)" "$@"
}

installed() {
	[ -e "$top/.git" ] || skip "this tree is no git repository"
	if [ ! -d "$home/clone" ]; then
		git clone -q "file://$top" "$home/clone"
		[ ${#user[@]} = 0 ] || chown -R nobody: "$home"
	fi
	user_make install PREFIX="$prefix"
}

# compile ARGUMENTS: they are read as make would, since pkg-config escapes spaces.
compile() {
	sh -c "$* -Wall -Wextra -Werror"
}

write_program() {
	cat >"$1" <<-'END'
		#include <grafite.h>
		#include <stdio.h>
		int main(void) {
			const uint64_t keys[] = { 10, 20, 30 };
			struct grafite_range gap = grafite_range_of(0, 11, 19), hit = grafite_range_of(0, 15, 25);
			struct grafite_filter *filter;
			if (grafite_build(keys, 3, NULL, &filter)) return 1;
			printf("%d %d\n", grafite_probe(filter, &gap), grafite_probe(filter, &hit));
			grafite_filter_free(filter);
		}
	END
}

test_the_tool_builds_and_probes() {
	installed
	same "$(command -v grafitectl)" "$prefix/bin/grafitectl"
	seq 10 10 1000 | grafitectl build - -o keys.grf
	same "$(grafitectl probe keys.grf 11 19) $(grafitectl probe keys.grf 15 25)" "empty maybe"
	same "$(grafitectl --version)" "grafitectl $(pkg-config --modversion grafite)"
}

test_c_and_cxx_link_the_shared_library() {
	installed
	write_program first.c
	for compiler in 'cc -std=c99' 'c++ -std=c++11 -x c++'; do
		compile "$compiler" -pedantic first.c "$(pkg-config --cflags --libs grafite)"
		[[ $(readelf -d a.out) = *'[libgrafite.so.1]'* ]] || fail "$compiler: not shared"
		same "$(LD_LIBRARY_PATH=$prefix/lib ./a.out)" "0 1"
		echo '#include <linux/dm-grafite.h>' |
			compile "${compiler/cc/cc -x c}" -fsyntax-only - "$(pkg-config --cflags grafite)"
	done
}

test_c_links_the_static_library() {
	installed
	write_program first.c
	compile cc -static first.c "$(pkg-config --static --cflags --libs grafite)"
	same "$(./a.out)" "0 1"
}

test_the_library_exports_what_the_header_declares() {
	installed
	cc -fsyntax-only -I"$prefix/include" -DGRAFITE_INLINE= -aux-info declared -x c \
		"$prefix/include/grafite.h"
	diff <(grep ' extern ' declared | grep -oP 'grafite_\w+(?= \([^*])' | sort) \
		<(nm -D --defined-only "$prefix/lib/libgrafite.so" |
			awk '$2 != "A" { sub(/@.*/, ""); print $3 }' | sort)
}

test_destdir_stages_and_uninstall_leaves_no_file() {
	local stage="$home/it's staged" version
	installed
	version=$(pkg-config --modversion grafite)
	(umask 077 && user_make install DESTDIR="$stage" PREFIX=/usr)
	diff - <(find "$stage" ! -type d ! -path '*/include/grafite/*' -printf '%P %m\n' | LC_ALL=C sort) <<-END
		usr/bin/grafitectl 755
		usr/include/grafite.h 644
		usr/include/linux/dm-grafite-log.h 644
		usr/include/linux/dm-grafite.h 644
		usr/lib/libgrafite.a 644
		usr/lib/libgrafite.so 777
		usr/lib/libgrafite.so.1 777
		usr/lib/libgrafite.so.$version 644
		usr/lib/pkgconfig/grafite.pc 644
		usr/lib/systemd/system-generators/grafite-generator 755
		usr/share/bash-completion/completions/grafitectl 644
		usr/share/man/man3/libgrafite.3 644
		usr/share/man/man5/grafitetab.5 644
		usr/share/man/man8/grafitectl.8 644
	END
	diff -r "$top/userspace/include/grafite" "$stage/usr/include/grafite"
	grep -qx libdir=/usr/lib "$stage/usr/lib/pkgconfig/grafite.pc"
	user_make uninstall DESTDIR="$stage" PREFIX=/usr
	same "$(find "$stage" ! -type d)" ""
}

test_a_relative_prefix_is_refused() {
	installed
	refuses 2 "PREFIX is 'here': give an absolute path" user_make install PREFIX=here
}

tap_main "$@"

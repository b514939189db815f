# SPDX-License-Identifier: MIT

test-programs: build/tests/release-1-client

build/tests/release-1-client: userspace/tests/release-1/client.c userspace/tests/support/tap.c \
		build/libgrafite.so
	@mkdir -p $(@D)
	$(LINK) -std=gnu11 $(WARNINGS) -D_GNU_SOURCE -Iuserspace/tests/release-1/include \
		-Iuserspace/tests/support $^ -lz -Wl,-rpath,'$$ORIGIN/..' -o $@

# SPDX-License-Identifier: MIT

build/san/userspace/tests/native/sorter.o: LOCAL_FLAGS += -Iuserspace
build/tests/native/sorter: $(call checked,$(wildcard userspace/cli/sort/*.c) \
	$(wildcard userspace/cli/common/*.c) userspace/cli/input/input.c)
build/tests/native/sorter: private LIB_LIBS := build/san/libgrafite.a $(LIB_LIBS)

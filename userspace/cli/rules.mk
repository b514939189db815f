# SPDX-License-Identifier: MIT
# Each folder uses only those after it: commands/, store/, sort/, input/ and output/, common/.

CLI_SOURCES := $(wildcard userspace/cli/*.c userspace/cli/*/*.c)
CLI_LIBS := -ljson-c -lsmartcols -lcsv $(LIB_LIBS) -lm

build/grafitectl: $(call objects,$(CLI_SOURCES)) build/libgrafite.a
	$(LINK) $^ $(CLI_LIBS) -o $@

build/san/grafitectl: $(call checked,$(CLI_SOURCES)) build/san/libgrafite.a
	$(LINK) $(SANITIZE) $^ $(CLI_LIBS) -o $@

# For tests of its parts.
build/san/libcli.a: $(call checked,$(wildcard userspace/cli/*/*.c))
	rm -f $@
	$(AR) rcs $@ $^

test-programs: build/san/grafitectl

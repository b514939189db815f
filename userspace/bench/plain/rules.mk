# SPDX-License-Identifier: MIT

.PHONY: bench-plain

# What scan needs to turn a map into a filter.
SCAN_SOURCES := $(patsubst %,userspace/cli/input/%.c,map-file occupancy input gzip) \
	$(patsubst %,userspace/cli/common/%.c,encoding message number progress text)
SCAN_LIBS := -ljson-c -lz $(LIB_LIBS) -lm

build/plain/scatter: build/obj/userspace/bench/plain/scatter.o
build/plain/sizes: $(call objects,userspace/bench/plain/sizes.c $(SCAN_SOURCES)) \
	build/libgrafite.a
build/plain/scatter build/plain/sizes:
	@mkdir -p $(@D)
	$(LINK) $^ $(SCAN_LIBS) -o $@

test-programs: build/plain/scatter build/plain/sizes

bench-plain:
	scripts/setup bench-plain
	$(MAKE) $(JOBS) build/plain/scatter build/plain/sizes
	build/plain/sizes
	scripts/vm -- userspace/bench/plain/guest local nbd table
	scripts/vm --icount -- userspace/bench/plain/guest throughput files

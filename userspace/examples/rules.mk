# SPDX-License-Identifier: MIT

.PHONY: examples example-programs

EVENTD_SOURCES := $(filter-out %/compare.c,$(wildcard userspace/examples/eventd/*.c))
ROCKSDB_PARTS := $(patsubst %,build/obj/userspace/examples/rocksdb/%.o,filtered-scan \
	image-filters kernel-filters workload)
CXXFLAGS ?= -O2

examples:
	scripts/setup examples
	$(MAKE) -s $(JOBS) example-programs
	scripts/vm -- userspace/examples/eventd/compare.sh 1000000 1000
	build/examples/rocksdb-compare 5000000 20000
	scripts/vm -- userspace/examples/rocksdb/kernel.sh measure 500000 1000

example-programs: build/examples/eventd build/examples/eventd-compare build/examples/rocksdb-compare \
	build/examples/rocksdb-process
test-programs: example-programs build/examples/rocksdb-test

build/examples/eventd: $(call objects,$(EVENTD_SOURCES)) build/libgrafite.a
build/examples/eventd-compare: build/obj/userspace/examples/eventd/compare.o
build/examples/eventd build/examples/eventd-compare:
	@mkdir -p $(@D)
	$(LINK) $^ $(LIB_LIBS) -pthread -o $@

build/obj/userspace/examples/%.o: userspace/examples/%.cc
	@mkdir -p $(@D)
	$(CXX) -std=c++17 -Wall -Wextra -Werror $(INCLUDES) $(CPPFLAGS) $(CXXFLAGS) $(LOCAL_FLAGS) \
		-MMD -MP -c $< -o $@

build/obj/userspace/examples/rocksdb/test.o: LOCAL_FLAGS += -Iuserspace/tests/support -O0
build/examples/rocksdb-test: build/obj/userspace/tests/support/tap.o
build/examples/rocksdb-%: build/obj/userspace/examples/rocksdb/%.o $(ROCKSDB_PARTS) \
		build/libgrafite.a
	@mkdir -p $(@D)
	$(CXX) $(LDFLAGS) $^ -lrocksdb $(LIB_LIBS) -pthread -o $@

# SPDX-License-Identifier: MIT

.PHONY: bench-bytes bench-cuts

BYTES_BENCH := build/obj/userspace/bench/bytes
BYTES_KEYS := $(BYTES_BENCH)/keys.o build/obj/userspace/bench/workload.o build/libgrafite.a

$(BYTES_BENCH)/bloom.o: userspace/bench/bytes/bloom.cc userspace/bench/bytes/bloom.h
	@mkdir -p $(@D)
	$(CXX) -std=c++17 -O2 -Wall -Wextra -Werror $(INCLUDES) -c $< -o $@

build/bytes-rates: $(BYTES_BENCH)/rates.o $(BYTES_KEYS)
	$(LINK) $^ $(LIB_LIBS) -lm -o $@

build/bytes-speed: $(BYTES_BENCH)/speed.o $(BYTES_BENCH)/bloom.o $(BYTES_KEYS)
	$(CXX) $(LDFLAGS) $^ -lrocksdb $(LIB_LIBS) -o $@

LAYOUTS := $(BYTES_BENCH)/layouts.o $(BYTES_BENCH)/trial.o

build/bytes-choosing build/bytes-many: build/bytes-%: $(BYTES_BENCH)/%.o $(LAYOUTS) $(BYTES_KEYS)
	$(LINK) $^ $(LIB_LIBS) -lm -o $@

build/bytes-cuts: $(addprefix $(BYTES_BENCH)/,cuts.o further.o bloom.o) $(LAYOUTS) \
		$(call objects,$(wildcard userspace/cli/common/*.c)) $(BYTES_KEYS)
	$(CXX) $(LDFLAGS) $^ -lrocksdb $(LIB_LIBS) -o $@

build/tests/native/filter/cuts: $(call checked,$(addprefix userspace/bench/,workload.c \
	bytes/keys.c bytes/layouts.c bytes/trial.c))
build/tests/native/filter/cuts: private CLI_LIBS += build/san/libgrafite.a -lm

bench-cuts:
	scripts/setup bench
	$(MAKE) $(JOBS) build/bytes-cuts build/bytes-choosing build/bytes-many
	find /usr -xdev -type f >build/paths.txt
	build/bytes-cuts "$$(scripts/words)" build/paths.txt 10000 100000 1000000
	build/bytes-choosing 10000 100000 1000000
	GLIBC_TUNABLES=glibc.malloc.hugetlb=1 build/bytes-many 10000 1000000 4000000

# `make bench` runs this too.
bench-bytes:
	scripts/setup bench
	$(MAKE) $(JOBS) build/bytes-rates build/bytes-speed
	find /usr -xdev -type f >build/paths.txt
	build/bytes-rates "$$(scripts/words)" build/paths.txt
	GLIBC_TUNABLES=glibc.malloc.hugetlb=1 build/bytes-speed 1 10

# SPDX-License-Identifier: MIT

.PHONY: bench

BENCH_MILLIONS ?= 1 10 100

# The baseline gets every instruction that this CPU has.
build/obj/userspace/bench/baseline.o: userspace/bench/baseline.cc userspace/bench/baseline.h
	@mkdir -p $(@D)
	$(CXX) -std=c++17 -O3 -march=native -DNDEBUG -Wall -Wextra -Werror $(INCLUDES) -c $< -o $@

build/bench: $(call objects,$(addprefix userspace/bench/,main.c contest.c fitted.c workload.c)) \
		build/obj/userspace/bench/baseline.o build/libgrafite.a
	$(CXX) $(LDFLAGS) $^ -lsdsl $(LIB_LIBS) -o $@

# The library asks for huge pages, so the tunable gives the other contenders theirs.
bench:
	scripts/setup bench
	$(MAKE) $(JOBS) tools build/bench
	userspace/bench/text
	$(MAKE) bench-bytes
	GLIBC_TUNABLES=glibc.malloc.hugetlb=1 bash -o pipefail -c \
		'build/bench "$$(scripts/geoip)" $(BENCH_MILLIONS) | tee build/bench.txt'
	gnuplot -c userspace/bench/speed.gnuplot build/bench.txt build/speed.png

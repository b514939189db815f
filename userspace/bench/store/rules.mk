# SPDX-License-Identifier: MIT
# Benchmarks of the store. Each script can also run alone.

.PHONY: bench-store

build/obj/userspace/bench/store/%.o: LOCAL_FLAGS += $(GUEST_INCLUDES)

build/bench-store/%: build/obj/userspace/bench/store/%.o build/libgrafite.a
	@mkdir -p $(@D)
	$(LINK) $^ $(LIB_LIBS) -o $@

bench-store:
	scripts/setup bench-store
	$(MAKE) $(JOBS) tools build/demo-scan build/bench-store/reader build/bench-store/log
	userspace/bench/store/scale
	userspace/bench/store/logs
	scripts/vm --icount -- sh -ec 'userspace/bench/store/device; userspace/bench/store/readers'
	scripts/vm -- userspace/bench/store/network "$$(scripts/geoip)"

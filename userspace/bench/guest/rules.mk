# SPDX-License-Identifier: MIT
# Benchmarks of the module. KERNEL picks the guest's.

.PHONY: bench-guest

GUEST_BENCHES := $(addprefix build/bench-guest/,catalog files query commits journal)

build/obj/userspace/bench/guest/%.o: LOCAL_FLAGS += $(GUEST_INCLUDES)

$(GUEST_BENCHES): build/bench-guest/%: build/obj/userspace/bench/guest/%.o \
		build/obj/userspace/bench/guest/duel.o build/tests/libguest.a build/libgrafite.a
	@mkdir -p $(@D)
	$(LINK) $^ $(GUEST_LIBS) -o $@

bench-guest:
	scripts/setup vm
	$(MAKE) $(JOBS) $(GUEST_BENCHES)
	scripts/vm --kernel $(or $(KERNEL),6.12) -- sh -ec '$(GUEST_BENCHES:%=%;)'
	scripts/vm --kernel $(or $(KERNEL),6.12) --icount -- \
		sh -ec 'build/bench-guest/catalog --no-io; build/bench-guest/files'

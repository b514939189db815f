# SPDX-License-Identifier: MIT

build/tests/guest/ioctl/rights: | build/tests/caller32

build/tests/caller32: userspace/tests/support/caller32/main.c userspace/tests/support/tap.c \
		userspace/tests/support/guest/calls.h uapi/linux/dm-grafite.h
	@mkdir -p $(@D)
	i686-linux-gnu-gcc -std=gnu11 -O2 -static $(WARNINGS) $(INCLUDES) $(GUEST_INCLUDES) \
		$(filter %.c,$^) -o $@

.PHONY: soak fuzz-kernel

# $(call checked_guest,SETTINGS,PROGRAM): runs it on the test kernel, then looks for leaks.
checked_guest = scripts/vm --kernel test --timeout 86400 -- env $(1) SEED=$(or $(SEED),1) \
	sh -c 'build/tests/guest/$(2) && userspace/tests/guest/zz-leaks.sh'

soak:
	scripts/setup kernel
	$(MAKE) $(JOBS) $(addprefix build/tests/guest/,ioctl/soak ioctl/limits journal/crash)
	scripts/vm -- env ALL_LIMITS=1 build/tests/guest/ioctl/limits
	scripts/vm -- env CRASH_POINTS=10000 build/tests/guest/journal/crash
	$(call checked_guest,SOAK_COMMITS=10000,ioctl/soak)

fuzz: fuzz-kernel

fuzz-kernel:
	scripts/setup kernel
	$(MAKE) $(JOBS) build/tests/guest/ioctl/fuzz build/tests/guest/journal/damage
	$(call checked_guest,FUZZ_SECONDS=$(FUZZ_SECONDS),ioctl/fuzz)
	$(call checked_guest,FUZZ_SECONDS=$(FUZZ_SECONDS),journal/damage)

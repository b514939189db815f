# SPDX-License-Identifier: MIT
# The core's suites as programs: sanitized here, and static for other architectures.

.PHONY: coverage

SUITE_SOURCES := $(filter-out kunit/catalog-test.c,$(wildcard kunit/*.c kunit/native/*.c))
SUITE_FLAGS := -Ikmod -Ikunit -Ikunit/native -Iuserspace/tests/support
SUITE_INPUTS := $(SUITE_SOURCES) $(CORE_SOURCES) userspace/tests/support/tap.c
SUITE_HEADERS := $(wildcard kmod/core/*/*.h kunit/*.h kunit/*/*.h kunit/*/*/*.h)
CROSS_ARCHES := aarch64 i686 s390x

$(call checked,$(SUITE_SOURCES)): LOCAL_FLAGS += $(SUITE_FLAGS) -DMODEL_MAX_KEYS=1000000 \
	-DMODEL_PROBES=11000

build/tests/core: $(call checked,$(SUITE_INPUTS))
	@mkdir -p $(@D)
	$(LINK) $(SANITIZE) $^ $(LIB_LIBS) -o $@

build/tests/core-%: $(SUITE_INPUTS) $(SUITE_HEADERS)
	@mkdir -p $(@D)
	$*-linux-gnu-gcc -std=gnu11 -O2 -static -fno-strict-aliasing $(WARNINGS) $(INCLUDES) \
		$(SUITE_FLAGS) -Ikunit/cross -DMODEL_MAX_KEYS=70000 -DMODEL_PROBES=500 $(SUITE_INPUTS) -o $@

test-programs: build/tests/core $(CROSS_ARCHES:%=build/tests/core-%)

build/coverage/%.o: %.c
	@mkdir -p $(@D)
	$(CC) -std=gnu11 --coverage $(INCLUDES) $(SUITE_FLAGS) -c $< -o $@

build/coverage/core: $(SUITE_INPUTS:%.c=build/coverage/%.o)
	$(CC) --coverage $^ $(LIB_LIBS) -o $@

# The share of the core's lines that its suites run.
coverage:
	rm -rf build/coverage
	$(MAKE) $(JOBS) build/coverage/core
	build/coverage/core >/dev/null
	gcov -n $(CORE_SOURCES:%.c=build/coverage/%.gcda) --relative-only

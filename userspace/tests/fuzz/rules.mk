# SPDX-License-Identifier: MIT
# Each NAME.c here is a libFuzzer target, which `make fuzz-NAME` runs. It can call
# anything in the library and in grafitectl. To make `make fuzz` run something
# else too, add a prerequisite to it.

FUZZ_SECONDS ?= 60
FUZZ_CC ?= clang
FUZZ_DIR := userspace/tests/fuzz
FUZZ_NAMES := $(basename $(notdir $(wildcard $(FUZZ_DIR)/*.c)))
FUZZ_FLAGS := -O1 -g $(SANITIZE)
fuzzed = $(patsubst %.c,build/fuzz/obj/%.o,$(1))

.PHONY: fuzz fuzz-setup fuzz-programs $(FUZZ_NAMES:%=fuzz-%)

build/fuzz/obj/%.o: %.c
	@mkdir -p $(@D)
	$(FUZZ_CC) -std=gnu11 -fno-strict-aliasing $(INCLUDES) -Ikmod -Iuserspace/cli $(FUZZ_FLAGS) \
		-fsanitize=fuzzer-no-link -MMD -MP -c $< -o $@

-include $(shell find build/fuzz/obj -name '*.d' 2>/dev/null)

build/fuzz/product.a: $(call fuzzed,$(LIB_SOURCES) \
		$(filter-out userspace/cli/commands/%,$(wildcard userspace/cli/*/*.c)))
	rm -f $@
	$(AR) rcs $@ $^

$(FUZZ_NAMES:%=build/fuzz/%): build/fuzz/%: $(call fuzzed,$(FUZZ_DIR)/%.c) build/fuzz/product.a
	$(FUZZ_CC) $(FUZZ_FLAGS) -fsanitize=fuzzer $^ $(CLI_LIBS) -o $@

fuzz-programs: $(FUZZ_NAMES:%=build/fuzz/%)
test-programs: fuzz-programs

fuzz-setup:
	scripts/setup fuzz

$(FUZZ_NAMES:%=fuzz-%): fuzz-%: fuzz-setup
	$(MAKE) build/fuzz/$*
	$(FUZZ_DIR)/run $* $(FUZZ_SECONDS) build/fuzz/corpus/$*

fuzz: $(FUZZ_NAMES:%=fuzz-%)

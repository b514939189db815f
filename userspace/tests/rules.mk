# SPDX-License-Identifier: MIT
# native/NAME.c and guest/NAME.c are test programs; support/ is linked into each.

.PHONY: test-programs

TEST_SUPPORT := $(wildcard userspace/tests/support/*.c)
test_programs = $(patsubst userspace/%.c,build/%,$(wildcard userspace/tests/$(1)/*.c))

test-programs: $(call test_programs,native) $(call test_programs,guest)

build/obj/userspace/tests/%.o build/san/userspace/tests/%.o: \
	LOCAL_FLAGS += -Iuserspace/tests/support

build/tests/native/%: build/san/userspace/tests/native/%.o $(call checked,$(TEST_SUPPORT)) \
		build/san/libgrafite.a
	@mkdir -p $(@D)
	$(LINK) $(SANITIZE) $^ $(LIB_LIBS) -pthread -lm -o $@

build/tests/guest/%: build/obj/userspace/tests/guest/%.o $(call objects,$(TEST_SUPPORT)) \
		build/libgrafite.a
	@mkdir -p $(@D)
	$(LINK) $^ $(LIB_LIBS) -pthread -lm -o $@

# SPDX-License-Identifier: MIT
# native/SUBJECT/NAME.c and guest/SUBJECT/NAME.c are test programs; support/ is linked into each.
# support/guest/ is for programs that need dm devices.

.PHONY: test-programs probes

TEST_SUPPORT := $(wildcard userspace/tests/support/*.c)
test_programs = $(patsubst userspace/%.c,build/%,$(wildcard userspace/tests/$(1)/*/*.c))

test-programs: $(call test_programs,native) $(call test_programs,guest)

build/obj/userspace/tests/%.o build/san/userspace/tests/%.o: \
	LOCAL_FLAGS += -Iuserspace/tests/support

build/tests/native/%: build/san/userspace/tests/native/%.o $(call checked,$(TEST_SUPPORT)) \
		build/san/libcli.a build/san/libgrafite.a
	@mkdir -p $(@D)
	$(LINK) $(SANITIZE) $^ $(CLI_LIBS) -pthread -o $@

build/probes: $(call objects,userspace/tests/native/filter/probes.c $(TEST_SUPPORT)) build/libgrafite.a
	$(LINK) $^ $(LIB_LIBS) -o $@

probes: build/probes
	PROBES=1000000000 build/probes

GUEST_INCLUDES := -Iuserspace/tests/support -Iuserspace/tests/support/guest
GUEST_LIBS := $(LIB_LIBS) -ldevmapper -luring -pthread -lm

build/obj/userspace/tests/guest/%.o: LOCAL_FLAGS += $(GUEST_INCLUDES)

build/tests/libguest.a: $(call objects,$(TEST_SUPPORT) \
		$(wildcard userspace/tests/support/guest/*.c))
	@mkdir -p $(@D)
	rm -f $@
	$(AR) rcs $@ $^

build/tests/guest/%: build/obj/userspace/tests/guest/%.o build/tests/libguest.a build/libgrafite.a
	@mkdir -p $(@D)
	$(LINK) $^ $(GUEST_LIBS) -o $@

test-programs: build/tests/commit-file

build/tests/commit-file: $(call objects,userspace/tests/support/commit-file/main.c $(TEST_SUPPORT)) \
		build/libgrafite.a
	@mkdir -p $(@D)
	$(LINK) $^ $(LIB_LIBS) -o $@

# SPDX-License-Identifier: MIT

.PHONY: examples example-programs

EVENTD_SOURCES := $(filter-out %/compare.c,$(wildcard userspace/examples/eventd/*.c))

examples:
	scripts/setup examples
	$(MAKE) -s $(JOBS) example-programs
	scripts/vm -- userspace/examples/eventd/compare.sh 1000000 1000

example-programs: build/examples/eventd build/examples/eventd-compare
test-programs: example-programs

build/examples/eventd: $(call objects,$(EVENTD_SOURCES)) build/libgrafite.a
build/examples/eventd-compare: build/obj/userspace/examples/eventd/compare.o
build/examples/eventd build/examples/eventd-compare:
	@mkdir -p $(@D)
	$(LINK) $^ $(LIB_LIBS) -pthread -o $@

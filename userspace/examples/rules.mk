# SPDX-License-Identifier: MIT

.PHONY: examples example-programs

EVENTD_SOURCES := $(filter-out %/compare.c,$(wildcard userspace/examples/eventd/*.c))

examples:
	scripts/setup examples
	$(MAKE) -s $(JOBS) example-programs
	scripts/vm -- userspace/examples/eventd/compare.sh 1000000 1000

example-programs: build/examples/eventd build/examples/eventd-compare
test-programs: example-programs

# The daemon of the manual, as it is printed there.
test-programs: build/examples/rows
build/examples/rows: docs/daemons.md build/libgrafite.a
	@mkdir -p $(@D)
	sed -n '/^```c$$/,/^```$$/{//!p}' $< | $(LINK) $(WARNINGS) $(INCLUDES) -xc - -xnone \
		build/libgrafite.a $(LIB_LIBS) -o $@

build/examples/eventd: $(call objects,$(EVENTD_SOURCES)) build/libgrafite.a
build/examples/eventd-compare: build/obj/userspace/examples/eventd/compare.o
build/examples/eventd build/examples/eventd-compare:
	@mkdir -p $(@D)
	$(LINK) $^ $(LIB_LIBS) -pthread -o $@

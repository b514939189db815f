# SPDX-License-Identifier: MIT
# Each folder keeps its own rules in a rules.mk. Everything is built below build/.

VERSION := $(shell sed -n 's/^.define GRAFITE_VERSION "\(.*\)"/\1/p' userspace/include/grafite.h)
JOBS := -j$(shell nproc)
MAKEFLAGS += --no-print-directory --no-builtin-rules

CFLAGS ?= -O2 -g
WARNINGS := -Wall -Wextra -Werror -Wshadow -Wmissing-prototypes -Wformat=2 -Wvla
INCLUDES := -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 -Iuapi -Iuserspace/include -Iuserspace
COMPILE = $(CC) -std=gnu11 -fno-strict-aliasing $(WARNINGS) $(INCLUDES) $(CPPFLAGS) $(CFLAGS) \
	$(LOCAL_FLAGS) -MMD -MP
LINK = $(CC) $(CFLAGS) $(LDFLAGS)
SANITIZE := -fsanitize=address,undefined -fno-sanitize-recover=all

# $(call objects,SOURCES) and $(call checked,SOURCES): their objects, plain and sanitized.
objects = $(patsubst %.c,build/obj/%.o,$(1))
checked = $(patsubst %.c,build/san/%.o,$(1))

.PHONY: tools module check test lint format clean
.DELETE_ON_ERROR:
.SECONDARY:

tools: build/grafitectl build/libgrafite.a build/libgrafite.so

build/obj/%.o: %.c
	@mkdir -p $(@D)
	$(COMPILE) -c $< -o $@

build/san/%.o: %.c
	@mkdir -p $(@D)
	$(COMPILE) $(SANITIZE) -c $< -o $@

include userspace/lib/rules.mk
include $(filter-out build/% userspace/lib/%,$(wildcard */rules.mk */*/rules.mk */*/*/rules.mk))
-include $(shell find build/obj build/san build/tsan -name '*.d' 2>/dev/null)

KDIR ?= /lib/modules/$(shell uname -r)/build

module:
	scripts/module $(KDIR) build/module
	cp build/module/dm-grafite.ko build/

# TESTS narrows the run: see scripts/test.
test:
	scripts/setup test
	$(MAKE) -s $(JOBS) tools test-programs
	scripts/test $(TESTS)

check:
	scripts/setup test
	scripts/setup lint
	scripts/check $(SINCE)

lint:
	scripts/setup lint
	scripts/lint

format:
	scripts/lint --format

clean:
	rm -rf build

ifndef V
.SILENT:
endif

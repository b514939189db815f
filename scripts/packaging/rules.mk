# SPDX-License-Identifier: MIT

.PHONY: install uninstall deb test-packages

PREFIX ?= /usr/local
LIBDIR ?= $(PREFIX)/lib
MAN_PAGES := $(patsubst userspace/%.scd,build/%,$(wildcard userspace/man/*.scd))

build/man/%: userspace/man/%.scd
	@mkdir -p $(@D)
	scdoc <$< >$@

# Through the environment, so that a path may hold any character.
install uninstall: export DESTDIR := $(DESTDIR)
install uninstall: export PREFIX := $(PREFIX)
install uninstall: export LIBDIR := $(LIBDIR)

install: tools $(MAN_PAGES)
install uninstall:
	scripts/packaging/install $@ $(VERSION) $(SONAME) $(MAN_PAGES)

deb:
	scripts/setup deb
	scripts/packaging/deb $(VERSION)

test-packages: deb
	scripts/setup test-packages
	scripts/packaging/test $(VERSION)

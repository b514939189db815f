# SPDX-License-Identifier: MIT

.PHONY: install install-rocksdb uninstall deb test-packages

PREFIX ?= /usr/local
LIBDIR ?= $(PREFIX)/lib
ROCKSDB_PAGE := build/man/grafite-rocksdb.1
MAN_PAGES := $(filter-out $(ROCKSDB_PAGE), \
	$(patsubst userspace/%.scd,build/%,$(wildcard userspace/man/*.scd)))

build/man/%: userspace/man/%.scd
	@mkdir -p $(@D)
	scdoc <$< >$@

# Through the environment, so that a path may hold any character.
install install-rocksdb uninstall: export DESTDIR := $(DESTDIR)
install install-rocksdb uninstall: export PREFIX := $(PREFIX)
install install-rocksdb uninstall: export LIBDIR := $(LIBDIR)

install: tools $(MAN_PAGES)
	scripts/packaging/install install tools $(VERSION) $(SONAME) $(MAN_PAGES)

install-rocksdb: rocksdb-programs $(ROCKSDB_PAGE)
	scripts/packaging/install install rocksdb $(VERSION) $(ROCKSDB_SONAME) $(ROCKSDB_PAGE)

uninstall:
	scripts/packaging/install uninstall tools $(VERSION) $(SONAME) $(MAN_PAGES)
	scripts/packaging/install uninstall rocksdb $(VERSION) $(ROCKSDB_SONAME) $(ROCKSDB_PAGE)

deb:
	scripts/setup deb
	scripts/packaging/deb $(VERSION)

test-packages: deb
	scripts/setup test-packages
	scripts/packaging/test $(VERSION)

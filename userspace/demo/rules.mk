# SPDX-License-Identifier: MIT

.PHONY: demo

build/demo-scan: $(call objects,userspace/demo/scan.c userspace/bench/workload.c) build/libgrafite.a
	$(LINK) $^ $(LIB_LIBS) -lm -o $@

test-programs: build/demo-scan

demo:
	scripts/setup demo
	$(MAKE) $(JOBS) tools build/demo-scan rocksdb-programs
	PATH="$$PWD/build:$$PATH" userspace/demo/logs
	userspace/demo/rocksdb
	table=$$(scripts/geoip) && scripts/vm -- sh -ec \
		'userspace/demo/ranges "$$0" && userspace/demo/files && userspace/demo/plain-reads' "$$table"

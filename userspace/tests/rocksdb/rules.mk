# SPDX-License-Identifier: MIT

.PHONY: rocksdb-tests test-rocksdb test-rocksdb-versions

ROCKSDB_TESTS := $(ROCKSDB_BUILD)/tests/rocksdb
ROCKSDB_SANITIZERS ?= address thread
ROCKSDB_VERSIONS := 10.9 11.8

test-programs: rocksdb-tests
rocksdb-tests: rocksdb-programs $(addprefix $(ROCKSDB_TESTS)/,client $(ROCKSDB_SANITIZERS))

# The cases and the plug-in are one program for each sanitizer. Unoptimized, they compile sooner.
rocksdb_flags_address := $(SANITIZE)
rocksdb_flags_thread := -fsanitize=thread

$(ROCKSDB_OBJECTS)/tests/rocksdb/with-%.o: $(wildcard userspace/tests/rocksdb/*.cc) $(ROCKSDB_SOURCES)
	$(call compile_together,$(rocksdb_flags_$*) -O0 -g1 -Iuserspace/tests/support)

# The core shares nothing that changes, so ThreadSanitizer sees only the rest of the library.
build/tsan/%.o: %.c
	@mkdir -p $(@D)
	$(COMPILE) -Ikmod -fsanitize=thread -O0 -g1 -c $< -o $@

# They export nothing, or RocksDB would use their instrumented copies of templates.
$(ROCKSDB_TESTS)/address: build/san/libgrafite.a
$(ROCKSDB_TESTS)/thread: $(call objects,$(CORE_SOURCES)) \
	$(patsubst %.c,build/tsan/%.o,$(filter-out $(CORE_SOURCES),$(LIB_SOURCES)))
$(ROCKSDB_TESTS)/address $(ROCKSDB_TESTS)/thread: $(ROCKSDB_TESTS)/%: \
		$(ROCKSDB_OBJECTS)/tests/rocksdb/with-%.o build/obj/userspace/tests/support/tap.o
	@mkdir -p $(@D)
	$(CXX) $(LDFLAGS) $(rocksdb_flags_$*) -Wl,--version-script,userspace/rocksdb/exports.map \
		$^ $(ROCKSDB_LIBS) $(LIB_LIBS) -o $@

$(ROCKSDB_TESTS)/client: userspace/tests/rocksdb/client.c
	@mkdir -p $(@D)
	$(CC) $(WARNINGS) $(ROCKSDB_INCLUDES) $(CFLAGS) $(LDFLAGS) $< $(ROCKSDB_LIBS) -o $@

# The tests of `make test`, with many more random calls.
test-rocksdb:
	scripts/setup bench-rocksdb
	$(MAKE) $(JOBS) rocksdb-tests
	LIVES=$${LIVES:-200} userspace/tests/rocksdb/run $(ROCKSDB_BUILD)

test-rocksdb-versions: $(addprefix test-rocksdb-,$(ROCKSDB_VERSIONS))

# In conda-forge's other build, a C program mixes jemalloc's memory with libc's, and crashes.
test-rocksdb-%:
	prefix=$$(scripts/conda 'rocksdb=$*.*=*_default') && LIVES=$${LIVES:-40} \
		$(MAKE) test-rocksdb ROCKSDB_PREFIX="$$prefix" ROCKSDB_BUILD=build/rocksdb-$*

# SPDX-License-Identifier: MIT
# The plug-in is built for one RocksDB: the system's, or the one below ROCKSDB_PREFIX. Builds for
# several can stand side by side, each in its own ROCKSDB_BUILD.

.PHONY: rocksdb rocksdb-programs

ROCKSDB_BUILD ?= build
ROCKSDB_OBJECTS := $(patsubst build%,build/obj%,$(ROCKSDB_BUILD))/userspace
ROCKSDB_SONAME := libgrafite-rocksdb.so.1
ROCKSDB_SOURCES := $(wildcard userspace/rocksdb/*.cc)
CXXFLAGS ?= -O2

ifdef ROCKSDB_PREFIX
ROCKSDB_INCLUDES := -isystem $(ROCKSDB_PREFIX)/include
# What that RocksDB needs, its C++ library too, lies beside it.
ROCKSDB_LIBS := -L$(ROCKSDB_PREFIX)/lib -Wl,-rpath,$(ROCKSDB_PREFIX)/lib,--allow-shlib-undefined
endif
ROCKSDB_LIBS += -lrocksdb -pthread

ROCKSDB_COMPILE = $(CXX) -std=c++20 -DNDEBUG -Wall -Wextra -Werror $(INCLUDES) \
	-Iuserspace/rocksdb/include $(ROCKSDB_INCLUDES) $(CPPFLAGS) $(CXXFLAGS) -MMD -MP

# $(call compile_together,FLAGS): the .cc files as one, since RocksDB's headers take most of the time.
compile_together = mkdir -p $(@D) && printf '\#include "%s"\n' $(sort $(wildcard $(filter %.cc,$^))) | \
	$(ROCKSDB_COMPILE) $(1) -I. -x c++ -c - -o $@

rocksdb:
	$(if $(ROCKSDB_PREFIX),,scripts/setup rocksdb)
	$(MAKE) $(JOBS) rocksdb-programs

rocksdb-programs: $(addprefix $(ROCKSDB_BUILD)/,grafite-rocksdb libgrafite-rocksdb.so \
	grafite/rocksdb-preload.so)

$(ROCKSDB_OBJECTS)/rocksdb/plug-in.o: $(ROCKSDB_SOURCES)
	$(call compile_together,-fPIC -fvisibility=hidden)

$(ROCKSDB_BUILD)/libgrafite-rocksdb.so: $(ROCKSDB_OBJECTS)/rocksdb/plug-in.o build/libgrafite.a \
		userspace/rocksdb/exports.map
	@mkdir -p $(@D)
	$(CXX) $(LDFLAGS) -shared -Wl,--as-needed,-z,defs,-z,nodelete,-soname,$(ROCKSDB_SONAME) \
		-Wl,--version-script,$(filter %.map,$^) $(filter-out %.map,$^) $(ROCKSDB_LIBS) \
		$(LIB_LIBS) -o $@
	ln -sf $(@F) $(@D)/$(ROCKSDB_SONAME)

$(ROCKSDB_OBJECTS)/rocksdb/preload.o: userspace/rocksdb/preload/preload.cc
	$(call compile_together,-fPIC -fno-exceptions -fno-reorder-blocks-and-partition \
		-DPLUG_IN_SONAME='"$(ROCKSDB_SONAME)"')

$(ROCKSDB_BUILD)/grafite/rocksdb-preload.so: $(ROCKSDB_OBJECTS)/rocksdb/preload.o
	@mkdir -p $(@D)
	$(LINK) -shared -Wl,-z,defs $^ -o $@

$(ROCKSDB_BUILD)/grafite-rocksdb: userspace/rocksdb/preload/grafite-rocksdb
	install -D $< $@

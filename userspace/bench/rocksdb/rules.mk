# SPDX-License-Identifier: MIT

.PHONY: bench-rocksdb oxigraph

# The databases take 3 GB, and stay for the next run. Their filesystem must allow direct I/O.
ROCKSDB_DATA ?= build/rocksdb-data
WORKLOADS ?= empty lists linkbench mail windows db_bench cached unbounded get load

$(ROCKSDB_OBJECTS)/bench/rocksdb/all.o: $(wildcard userspace/bench/rocksdb/*.cc)
	$(call compile_together)

$(ROCKSDB_BUILD)/bench-rocksdb: $(ROCKSDB_OBJECTS)/bench/rocksdb/all.o \
		$(ROCKSDB_BUILD)/libgrafite-rocksdb.so
	$(CXX) $(LDFLAGS) $^ -Wl,-rpath,'$$ORIGIN' $(ROCKSDB_LIBS) -o $@

bench-rocksdb:
	scripts/setup bench-rocksdb
	$(MAKE) $(JOBS) rocksdb-programs $(ROCKSDB_BUILD)/bench-rocksdb
	set -e; for action in prepare run; do for workload in $(WORKLOADS); do \
		case $$workload in \
		db_bench) userspace/bench/rocksdb/db-bench $$action $(ROCKSDB_DATA) ;; \
		*) $(ROCKSDB_BUILD)/bench-rocksdb $$action $$workload $(ROCKSDB_DATA) ;; \
		esac; \
	done; done

oxigraph:
	scripts/setup rocksdb
	prefix=$$(scripts/conda 'rocksdb=10.9.*=*_default') && \
		$(MAKE) rocksdb ROCKSDB_PREFIX="$$prefix" ROCKSDB_BUILD=build/rocksdb-10.9
	prefix=$$(scripts/conda pyoxigraph=0.5.6 rocksdb=10.9) && \
		userspace/bench/rocksdb/oxigraph "$$prefix" build/rocksdb-10.9

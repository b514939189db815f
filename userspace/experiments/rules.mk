# SPDX-License-Identifier: MIT

.PHONY: experiments

EXPERIMENT_SOURCES := $(wildcard userspace/experiments/*.c) userspace/bench/workload.c

build/experiment: $(call objects,$(EXPERIMENT_SOURCES)) build/libgrafite.a
	$(LINK) $^ $(LIB_LIBS) -lm -o $@

test-programs: build/experiment

experiments:
	scripts/setup experiments
	$(MAKE) $(JOBS) tools build/experiment
	userspace/experiments/run

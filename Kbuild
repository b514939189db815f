# SPDX-License-Identifier: GPL-2.0

ccflags-y := -I$(src)/uapi -I$(src)/kmod

core := $(addprefix kmod/core/,build.o codes.o codes-encode.o codes-load.o fences.o filter.o \
	hash.o image.o sort.o)
catalog := $(addprefix kmod/,catalog.o commit.o extent.o occupancy.o search.o watch.o)

obj-m += dm-grafite.o
dm-grafite-y := $(core) $(catalog) $(addprefix kmod/,control.o main.o query.o read.o \
	registry.o stage.o table.o target.o user.o)

# The suites are part of the module, so that it need export nothing to them.
dm-grafite-$(GRAFITE_KUNIT) += $(addprefix kunit/,model.o catalog-test.o codes-test.o \
	filter-test.o image-test.o)

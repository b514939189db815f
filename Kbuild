# SPDX-License-Identifier: GPL-2.0

ccflags-y := -I$(src)/uapi -I$(src)/kmod
ccflags-y += $(if $(wildcard $(srctree)/include/linux/unaligned.h),-DGF_HAVE_LINUX_UNALIGNED_H)

obj-m += dm-grafite.o
dm-grafite-y := $(patsubst $(src)/%.c,%.o,$(wildcard $(src)/kmod/*.c $(src)/kmod/*/*.c))

# The suites become part of the module, so that it need export nothing to them.
dm-grafite-$(GRAFITE_KUNIT) += $(patsubst $(src)/%.c,%.o,$(wildcard $(src)/kunit/*.c))

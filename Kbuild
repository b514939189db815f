# SPDX-License-Identifier: GPL-2.0

ccflags-y := -I$(src)/uapi -I$(src)/kmod
ccflags-y += $(if $(wildcard $(srctree)/include/linux/unaligned.h),-DGF_HAVE_LINUX_UNALIGNED_H)

# $(call gf_if_declared,HEADER,PATTERN,MACRO)
gf_if_declared = $(if $(shell grep -s '$(2)' $(srctree)/include/linux/$(1)),-D$(3))
ccflags-y += $(call gf_if_declared,fs.h,inode_owner_or_capable.struct mnt_idmap,GF_HAVE_MNT_IDMAP)
ccflags-y += $(call gf_if_declared,posix_acl.h,get_inode_acl,GF_HAVE_GET_INODE_ACL)
ccflags-y += $(call gf_if_declared,blkdev.h,BLK_OPEN_WRITE,GF_HAVE_BLK_MODE)

obj-m += dm-grafite.o
dm-grafite-y := $(patsubst $(src)/%.c,%.o,$(wildcard $(src)/kmod/*.c $(src)/kmod/*/*.c \
	$(src)/kmod/*/*/*.c))

# The suites become part of the module, so that it need export nothing to them.
dm-grafite-$(GRAFITE_KUNIT) += $(patsubst $(src)/%.c,%.o,$(wildcard $(src)/kunit/*.c))

# SPDX-License-Identifier: GPL-2.0

ccflags-y := -I$(src)/uapi -I$(src)/kmod

# Each probe looks for an old form, so that a kernel newer than this file gets the newest.
# $(call gf_if_declared,HEADER,PATTERN,MACRO)
gf_if_declared = $(if $(shell grep -s '$(2)' $(srctree)/include/$(1)),-D$(3))
ccflags-y += $(call gf_if_declared,asm-generic/unaligned.h,get_unaligned_le64,GF_ASM_UNALIGNED)
ccflags-y += $(call gf_if_declared,linux/fs.h,inode_owner_or_capable.struct user_n,GF_MNT_USERNS)
ccflags-y += $(call gf_if_declared,linux/posix_acl.h,\*get_acl.struct inode,GF_GET_ACL)
ccflags-y += $(call gf_if_declared,linux/device-mapper.h,fmode_t dm_table_get_mode,GF_TABLE_FMODE)
ccflags-y += $(call gf_if_declared,linux/dcache.h,} d_u;,GF_ALIAS_IN_UNION)
ccflags-y += $(call gf_if_declared,linux/fs.h,open_with_fake_path,GF_SILENT_OVERLAYS)
ccflags-y += $(call gf_if_declared,linux/blk_types.h,BIO_NO_PAGE_REF,GF_UNPINNED_DIRECT_IO)

obj-m += dm-grafite.o
dm-grafite-y := $(patsubst $(src)/%.c,%.o,$(wildcard $(src)/kmod/*.c $(src)/kmod/*/*.c \
	$(src)/kmod/*/*/*.c))

# The suites become part of the module, so that it need export nothing to them.
dm-grafite-$(GRAFITE_KUNIT) += $(patsubst $(src)/%.c,%.o,$(wildcard $(src)/kunit/*.c))

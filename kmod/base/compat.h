/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* Differences between kernels, which Kbuild finds by feature: stable trees backport them. */
#ifndef GF_COMPAT_H
#define GF_COMPAT_H

#ifdef GF_HAVE_LINUX_UNALIGNED_H
#include <linux/unaligned.h>
#else
#include <asm/unaligned.h>
#endif

/* Macros, so that only their users need the headers. */
#ifdef GF_HAVE_MNT_IDMAP
#define gf_owns(file) inode_owner_or_capable(file_mnt_idmap(file), file_inode(file))
#else
#define gf_owns(file) inode_owner_or_capable(file_mnt_user_ns(file), file_inode(file))
#endif

#ifdef GF_HAVE_BLK_MODE
#define GF_TABLE_WRITES BLK_OPEN_WRITE
#else
#define GF_TABLE_WRITES FMODE_WRITE
#endif

#ifdef GF_HAVE_GET_INODE_ACL
#define gf_access_acl(inode) get_inode_acl(inode, ACL_TYPE_ACCESS)
#else
#define gf_access_acl(inode) get_acl(inode, ACL_TYPE_ACCESS)
#endif

#endif

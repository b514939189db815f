/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* Differences between kernels, which Kbuild finds by feature: stable trees backport them. */
#ifndef GF_COMPAT_H
#define GF_COMPAT_H

#ifdef GF_ASM_UNALIGNED
#include <asm/unaligned.h>
#else
#include <linux/unaligned.h>
#endif

/* Macros, so that only their users need the headers. */
#ifdef GF_MNT_USERNS
#define gf_owns(file) inode_owner_or_capable(file_mnt_user_ns(file), file_inode(file))
#else
#define gf_owns(file) inode_owner_or_capable(file_mnt_idmap(file), file_inode(file))
#endif

#ifdef GF_TABLE_FMODE
#define GF_TABLE_WRITES FMODE_WRITE
#else
#define GF_TABLE_WRITES BLK_OPEN_WRITE
#endif

#ifdef GF_GET_ACL
#define gf_access_acl(inode) get_acl(inode, ACL_TYPE_ACCESS)
#else
#define gf_access_acl(inode) get_inode_acl(inode, ACL_TYPE_ACCESS)
#endif

#ifdef GF_ALIAS_IN_UNION
#define GF_ALIAS_LINK d_u.d_alias
#else
#define GF_ALIAS_LINK d_alias
#endif

/* Only a kernel whose overlayfs writes with no fsnotify event needs a file's times. */
#ifdef GF_SILENT_OVERLAYS
#define gf_inode_time(inode, which) timespec64_to_ns(&(inode)->which)
#else
#define gf_inode_time(inode, ...) ((void)(inode), 0)
#endif

#endif

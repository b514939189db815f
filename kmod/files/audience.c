// SPDX-License-Identifier: GPL-2.0
#include <linux/fs.h>
#include <linux/posix_acl.h>

#include "audience.h"
#include "base/compat.h"

enum acl_kind { NO_ACL, ACL_LETS_ALL_READ, OTHER_ACL };

static enum acl_kind look_at_acl(struct inode *inode)
{
	enum acl_kind kind = ACL_LETS_ALL_READ;
	struct posix_acl *acl;

	if (!IS_ENABLED(CONFIG_FS_POSIX_ACL) || !IS_POSIXACL(inode))
		return NO_ACL;
	acl = gf_access_acl(inode);
	if (!acl)
		return NO_ACL;
	if (IS_ERR(acl))
		return OTHER_ACL;
	for (unsigned int i = 0; i < acl->a_count; i++)
		if (!(acl->a_entries[i].e_perm & ACL_READ))
			kind = OTHER_ACL;
	posix_acl_release(acl);
	return kind;
}

static bool has_all(umode_t mode, umode_t bits)
{
	return (mode & bits) == bits;
}

enum gf_audience gf_surely_reads(struct inode *inode, kgid_t group)
{
	const umode_t mode = READ_ONCE(inode->i_mode);

	if (look_at_acl(inode) == OTHER_ACL)
		return GF_OWNER;
	if (has_all(mode, 0044))
		return GF_EVERYONE;
	if (has_all(mode, 0040) && gid_eq(inode->i_gid, group))
		return GF_GROUP;
	return GF_OWNER;
}

enum gf_audience gf_may_enter(struct inode *inode, kgid_t group)
{
	const umode_t mode = READ_ONCE(inode->i_mode);

	if (has_all(mode, 0005))
		return GF_EVERYONE;
	/* With an ACL these bits are its mask, and so cap every user and group that it names. */
	if (!has_all(mode, 0050))
		return GF_OWNER;
	if (look_at_acl(inode) == NO_ACL && gid_eq(inode->i_gid, group))
		return GF_GROUP;
	return GF_EVERYONE;
}

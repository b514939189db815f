// SPDX-License-Identifier: GPL-2.0
#include <linux/fs.h>
#include <linux/posix_acl.h>

#include "audience.h"
#include "base/compat.h"

static bool acl_denies_nobody(struct inode *inode)
{
	struct posix_acl *acl;
	bool all_read = true;

	if (!IS_ENABLED(CONFIG_FS_POSIX_ACL) || !IS_POSIXACL(inode))
		return true;
	acl = gf_access_acl(inode);
	if (IS_ERR_OR_NULL(acl))
		return !acl;
	for (unsigned int i = 0; i < acl->a_count; i++)
		if (!(acl->a_entries[i].e_perm & ACL_READ) && acl->a_entries[i].e_tag != ACL_OTHER)
			all_read = false;
	posix_acl_release(acl);
	return all_read;
}

u8 gf_closed_classes(struct inode *inode, bool at_home, kuid_t owner, kgid_t group)
{
	const umode_t mode = READ_ONCE(inode->i_mode);
	const bool its_group_reads = at_home && (mode & 0040) && acl_denies_nobody(inode);
	u8 closed = 0;

	if (its_group_reads && (mode & 0004))
		return 0;
	for (unsigned int who = 0; who < GF_NR_CLASSES; who++) {
		if ((who & GF_IS_OWNER) && uid_eq(inode->i_uid, owner))
			continue;
		if ((who & GF_IN_GROUP) && its_group_reads && gid_eq(inode->i_gid, group))
			continue;
		closed |= BIT(who);
	}
	return closed;
}

void gf_audience_recount(struct gf_audience *audience, u8 before, u8 after)
{
	for (unsigned int who = 0; who < GF_NR_CLASSES; who++)
		if ((before ^ after) & BIT(who))
			atomic_add((after & BIT(who)) ? 1 : -1, &audience->nr_closed[who]);
}

const atomic_t *gf_audience_gate(const struct gf_audience *audience, struct file *home, bool owns)
{
	unsigned int who = 0;

	if (ns_capable_noaudit(&init_user_ns, CAP_DAC_READ_SEARCH))
		return NULL;
	if (owns && uid_eq(file_inode(home)->i_uid, audience->owner))
		who |= GF_IS_OWNER;
	/* Through a mapping of ids, the filesystem's group is not the one that tasks have. */
	if (!is_idmapped_mnt(home->f_path.mnt) && in_group_p(audience->group))
		who |= GF_IN_GROUP;
	return &audience->nr_closed[who];
}

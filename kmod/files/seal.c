// SPDX-License-Identifier: GPL-2.0
#include "base/compat.h"
#include "seal.h"

/**
 * struct seal - a seal
 * @file: what the catalog knows of it
 * @mark: tells of the inode's links and modes, and when it goes. Its last reference frees this.
 * @is_marked: @mark was added
 * @group: that of the directory
 * @lock: for the rest, and outside the watch's lock
 * @extent: NULL once that is freed
 * @directory: good while @extent is
 * @sealed: the inode while its writers are denied, and otherwise NULL. The mark keeps it alive
 *	for at least that long.
 * @nr_links: the links that it was last seen to have
 * @audience: where it is counted in the directory
 * @label: the bytes of its label
 */
struct seal {
	struct gf_file file;
	struct fsnotify_mark mark;
	bool is_marked;
	kgid_t group;

	spinlock_t lock; /* see above */
	struct gf_extent *extent;
	struct gf_directory *directory;
	struct inode *sealed;
	unsigned int nr_links;
	enum gf_audience audience;
	u8 label[];
};

static struct fsnotify_group *seal_marks;

static struct seal *seal_of(struct fsnotify_mark *mark)
{
	return container_of(mark, struct seal, mark);
}

static void lift(struct seal *seal)
{
	lockdep_assert_held(&seal->lock);
	if (!seal->sealed)
		return;
	/* Whoever then sees a new write also sees the extent stale. */
	smp_mb__before_atomic();
	atomic_inc(&seal->sealed->i_writecount);
	seal->sealed = NULL;
}

static void give_up(struct seal *seal)
{
	lockdep_assert_held(&seal->lock);
	if (seal->extent)
		gf_watch_mark(&seal->directory->catalog->pool.watch, seal->extent);
	lift(seal);
}

static void take_attributes(struct seal *seal, const struct inode *inode, enum gf_audience audience)
{
	unsigned int nr_links;

	spin_lock(&seal->lock);
	nr_links = READ_ONCE(inode->i_nlink);
	/* The link that went may be the name by which readers know it. */
	if (nr_links < seal->nr_links)
		give_up(seal);
	seal->nr_links = nr_links;
	if (seal->extent) {
		atomic_inc(&seal->directory->nr_seals[audience]);
		atomic_dec(&seal->directory->nr_seals[seal->audience]);
		seal->audience = audience;
	}
	spin_unlock(&seal->lock);
}

/* The rights are read with no lock, so they may be older than those that another task took. */
static void look_again(struct seal *seal, struct inode *inode)
{
	enum gf_audience taken, audience = gf_surely_reads(inode, seal->group);

	do {
		taken = audience;
		take_attributes(seal, inode, taken);
		audience = gf_surely_reads(inode, seal->group);
	} while (audience != taken);
}

static int attributes_changed(struct fsnotify_mark *mark, u32 mask, struct inode *inode,
			      struct inode *parent, const struct qstr *name, u32 cookie)
{
	if (inode)
		look_again(seal_of(mark), inode);
	return 0;
}

/* The file is unmounted, or has no link and no reader left. */
static void inode_goes(struct fsnotify_mark *mark, struct fsnotify_group *group)
{
	struct seal *seal = seal_of(mark);

	spin_lock(&seal->lock);
	give_up(seal);
	spin_unlock(&seal->lock);
}

static void free_mark(struct fsnotify_mark *mark)
{
	kfree(seal_of(mark));
}

static const struct fsnotify_ops mark_ops = {
	.handle_inode_event = attributes_changed,
	.freeing_mark = inode_goes,
	.free_mark = free_mark,
};

int __init gf_seal_init(void)
{
	/* One file may be an extent in several keyspaces. */
	seal_marks = fsnotify_alloc_group(&mark_ops, FSNOTIFY_GROUP_DUPS);
	return PTR_ERR_OR_ZERO(seal_marks);
}

void gf_seal_exit(void)
{
	fsnotify_wait_marks_destroyed();
	fsnotify_put_group(seal_marks);
}

static void release(struct gf_file *file)
{
	struct seal *seal = container_of(file, struct seal, file);

	/* Before the mark goes: from then on an unmount would not wait for us. */
	spin_lock(&seal->lock);
	atomic_dec(&seal->directory->nr_seals[seal->audience]);
	seal->extent = NULL;
	lift(seal);
	spin_unlock(&seal->lock);

	if (seal->is_marked)
		fsnotify_destroy_mark(&seal->mark, seal_marks);
	fsnotify_put_mark(&seal->mark);
}

int gf_seal_create(struct gf_directory *directory, struct gf_extent *extent, struct gf_bytes label)
{
	const u32 size = sizeof(struct seal) + label.length;
	struct seal *seal;
	int err;

	err = gf_quota_charge(extent->quota, gf_cost_of_bytes(size));
	if (err)
		return err;
	seal = kzalloc(size, GFP_KERNEL_ACCOUNT | __GFP_NOWARN);
	if (!seal) {
		gf_quota_refund(extent->quota, gf_cost_of_bytes(size));
		return -ENOMEM;
	}
	gf_bytes_put(label, seal->label);
	seal->file.label = gf_bytes_of(seal->label, label.length);
	seal->file.memory = size;
	seal->file.release = release;
	fsnotify_init_mark(&seal->mark, seal_marks);
	seal->mark.mask = FS_ATTRIB;
	spin_lock_init(&seal->lock);
	seal->extent = extent;
	seal->directory = directory;
	seal->group = directory->group;
	seal->audience = GF_EVERYONE;
	atomic_inc(&directory->nr_seals[seal->audience]);
	extent->file = &seal->file;
	return 0;
}

static int check_file(struct file *home, struct file *file, kgid_t group)
{
	struct inode *directory = file_inode(home), *inode = file_inode(file);
	enum gf_audience needed;

	if (!S_ISREG(inode->i_mode))
		return -EINVAL;
	if (inode->i_sb != directory->i_sb)
		return -EXDEV;
	/* Otherwise any reader could keep the owner from writing. */
	if (!gf_owns(file))
		return -EPERM;
	if (!(file->f_mode & FMODE_READ))
		return -EACCES;

	/* The directory's owner can always query. */
	needed = GF_EVERYONE;
	if (uid_eq(inode->i_uid, directory->i_uid))
		needed = gf_may_enter(directory, group);
	if (gf_surely_reads(inode, group) < needed)
		return -EACCES;
	return 0;
}

int gf_seal_file(struct gf_extent *extent, struct file *home, struct file *file)
{
	struct seal *seal = container_of(extent->file, struct seal, file);
	struct inode *inode = file_inode(file);
	int err;

	err = check_file(home, file, seal->group);
	if (err)
		return err;
	/* Each seal counts down by one. To add or remove a mark, fsnotify walks all the others. */
	if (atomic_read(&inode->i_writecount) <= -GRAFITE_MAX_SEALS)
		return -E2BIG;
	/* A mapping, or a write in flight, holds its writer's file, and so counts too. */
	err = deny_write_access(file);
	if (err)
		return err;
	seal->sealed = inode;
	seal->nr_links = READ_ONCE(inode->i_nlink);
	seal->file.inode = inode->i_ino;

	err = fsnotify_add_inode_mark(&seal->mark, inode, 0);
	if (err) {
		/* Nothing but @file keeps the inode, so this cannot wait for the release. */
		inode_goes(&seal->mark, seal_marks);
		return err;
	}
	seal->is_marked = true;
	look_again(seal, inode);
	return 0;
}

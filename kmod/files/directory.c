// SPDX-License-Identifier: GPL-2.0
#include <linux/blkdev.h>
#include <linux/hashtable.h>

#include "account.h"
#include "catalog/registry.h"
#include "directory.h"
#include "base/job.h"

static DEFINE_HASHTABLE(directories, 10);
static DEFINE_SPINLOCK(directories_lock);
static struct fsnotify_group *directory_marks;

static struct gf_directory *directory_of(struct fsnotify_mark *mark)
{
	return container_of(mark, struct gf_directory, mark);
}

/* It is out of the table, and has no handle. */
static void destroy(struct gf_directory *directory)
{
	gf_namespace_destroy(&directory->namespace);
	gf_account_put(directory->namespace.quota);
	gf_catalog_put(directory->catalog);
	fsnotify_destroy_mark(&directory->mark, directory_marks);
	fsnotify_put_mark(&directory->mark);
}

static void destroy_work(struct work_struct *work)
{
	destroy(container_of(work, struct gf_directory, free));
}

/* Whoever ends a directory may hold locks of the filesystem, which its files would need. */
static void end(struct gf_directory *directory)
{
	lockdep_assert_held(&directories_lock);
	if (!hash_hashed(&directory->node))
		return;
	hash_del(&directory->node);
	if (!directory->nr_handles)
		queue_work(gf_job_queue, &directory->free);
}

static void inode_goes(struct fsnotify_mark *mark, struct fsnotify_group *group)
{
	spin_lock(&directories_lock);
	end(directory_of(mark));
	spin_unlock(&directories_lock);
}

static void free_mark(struct fsnotify_mark *mark)
{
	kfree(directory_of(mark));
}

static const struct fsnotify_ops mark_ops = {
	.freeing_mark = inode_goes,
	.free_mark = free_mark,
};

int __init gf_directory_init(void)
{
	/* An ended directory's mark may still be on the inode when it is bound again. */
	directory_marks = fsnotify_alloc_group(&mark_ops, FSNOTIFY_GROUP_DUPS);
	return PTR_ERR_OR_ZERO(directory_marks);
}

void gf_directory_exit(void)
{
	fsnotify_wait_marks_destroyed();
	fsnotify_put_group(directory_marks);
}

/* Makes one that has a handle, and is not in the table yet. */
static struct gf_directory *create(struct gf_catalog *catalog, struct inode *inode)
{
	struct gf_directory *directory;
	struct gf_quota *quota;
	int err;

	directory = kzalloc(sizeof(*directory), GFP_KERNEL_ACCOUNT | __GFP_NOWARN);
	if (!directory)
		return ERR_PTR(-ENOMEM);
	quota = gf_account_get(&catalog->pool.quota, inode->i_uid);
	if (!quota) {
		kfree(directory);
		return ERR_PTR(-ENOMEM);
	}
	gf_namespace_init(&directory->namespace, &catalog->pool, quota);
	directory->catalog = gf_catalog_get(catalog);
	directory->inode = inode;
	directory->audience.owner = inode->i_uid;
	directory->audience.group = inode->i_gid;
	init_rwsem(&directory->polled_lock);
	INIT_LIST_HEAD(&directory->polled);
	directory->nr_handles = 1;
	INIT_WORK(&directory->free, destroy_work);
	fsnotify_init_mark(&directory->mark, directory_marks);

	err = fsnotify_add_inode_mark(&directory->mark, inode, 0);
	if (err) {
		gf_account_put(quota);
		gf_catalog_put(catalog);
		fsnotify_put_mark(&directory->mark);
		return ERR_PTR(err);
	}
	return directory;
}

/* Adds a handle to the inode's directory. If there is none, @spare becomes it, unless NULL. */
static struct gf_directory *join(const struct gf_catalog *catalog, const struct inode *inode,
				 struct gf_directory *spare)
{
	struct gf_directory *directory;

	spin_lock(&directories_lock);
	hash_for_each_possible(directories, directory, node, (unsigned long)inode)
		if (directory->inode == inode && directory->catalog == catalog)
			break;
	if (directory) {
		directory->nr_handles++;
	} else if (spare) {
		directory = spare;
		directory->namespace.floor = catalog->directory_floor;
		hash_add(directories, &directory->node, (unsigned long)inode);
	}
	spin_unlock(&directories_lock);
	return directory;
}

static struct gf_directory *find_or_create(struct gf_catalog *catalog, struct inode *inode)
{
	struct gf_directory *directory, *spare;

	directory = join(catalog, inode, NULL);
	if (directory)
		return directory;
	spare = create(catalog, inode);
	if (IS_ERR(spare))
		return spare;
	directory = join(catalog, inode, spare);
	if (directory != spare)
		destroy(spare);
	return directory;
}

/* On others, such as overlayfs, a file's bytes can change behind its inode's back. */
static bool can_watch_on(const struct super_block *sb)
{
	return !strcmp(sb->s_type->name, "ext4") || !strcmp(sb->s_type->name, "xfs");
}

struct gf_directory *gf_directory_open(struct file *file)
{
	struct gf_directory *directory = ERR_PTR(-ENODEV);
	struct inode *inode = file_inode(file);
	struct gf_catalog *catalog;

	if (!S_ISDIR(inode->i_mode))
		return ERR_PTR(-ENOTDIR);
	/*
	 * A mark would keep an encrypted folder from being locked, and filters would outlast that.
	 */
	if (!can_watch_on(inode->i_sb) || IS_ENCRYPTED(inode))
		return ERR_PTR(-EMEDIUMTYPE);
	if (file_permission(file, MAY_READ | MAY_EXEC))
		return ERR_PTR(-EACCES);
	catalog = gf_registry_find(inode->i_sb->s_bdev->bd_disk);
	if (!catalog)
		return directory;
	if (catalog->files)
		directory = find_or_create(catalog, inode);
	gf_catalog_put(catalog);
	return directory;
}

void gf_directory_close(struct gf_directory *directory)
{
	struct gf_catalog *catalog = directory->catalog;
	bool is_over = false;

	spin_lock(&directories_lock);
	/* With no handle left, nothing changes the namespace. */
	if (!--directory->nr_handles) {
		if (xa_empty(&directory->namespace.keyspaces))
			hash_del(&directory->node);
		is_over = !hash_hashed(&directory->node);
	}
	if (is_over)
		catalog->directory_floor = max(catalog->directory_floor,
					       directory->namespace.floor);
	spin_unlock(&directories_lock);
	if (is_over)
		destroy(directory);
}

void gf_directory_end_all(const struct gf_catalog *catalog)
{
	struct gf_directory *directory;
	struct hlist_node *next;
	unsigned int bucket;

	spin_lock(&directories_lock);
	hash_for_each_safe(directories, bucket, next, directory, node)
		if (directory->catalog == catalog)
			end(directory);
	spin_unlock(&directories_lock);
}

// SPDX-License-Identifier: GPL-2.0
#include "base/compat.h"
#include "pins.h"
#include "watcher.h"

#define NAME_EVENTS (FS_ATTRIB | FS_MOVE_SELF)
#define MAX_ALIASES 64
#define WRITE_EVENTS (FS_OPEN | FS_MODIFY | FS_CLOSE_WRITE)

/**
 * struct watcher - what follows one extent's file
 * @file: what the catalog knows of it
 * @mark: gives the file's events. Its last reference frees this, perhaps after the extent.
 * @quota: that of the extent. It is only compared.
 * @owner: that of the directory's audience
 * @group: likewise
 * @link: in the directory's list of files to poll
 * @lock: for the rest, and outside the watch's lock
 * @is_polled: it is in that list, and the next three are kept
 * @mtime: as the file had it when it was staged
 * @ctime: as its last change of names or mode left it
 * @links_and_mode: likewise
 * @is_marked: @mark was added
 * @seals: it denies write access to @inode
 * @at_home: the file has a name in the directory itself
 * @closed: the classes of readers that the file is counted as closed to
 * @extent: NULL once that is freed
 * @directory: good while @extent is
 * @inode: the file, until the extent is stale or freed. The mark keeps it alive that long.
 * @label: the bytes of its label
 */
struct watcher {
	struct gf_file file;
	struct fsnotify_mark mark;
	const struct gf_quota *quota;
	kuid_t owner;
	kgid_t group;
	struct list_head link;

	spinlock_t lock; /* see above */
	s64 mtime;
	s64 ctime;
	u64 links_and_mode;
	bool is_polled;
	bool is_marked;
	bool seals;
	bool at_home;
	u8 closed;
	struct gf_extent *extent;
	struct gf_directory *directory;
	struct inode *inode;
	u8 label[];
};

static struct fsnotify_group *file_marks;

static struct watcher *watcher_of(struct fsnotify_mark *mark)
{
	return container_of(mark, struct watcher, mark);
}

static void let_go(struct watcher *watcher)
{
	lockdep_assert_held(&watcher->lock);
	if (watcher->inode && watcher->seals) {
		/* Whoever then sees a new write also sees the extent stale. */
		smp_mb__before_atomic();
		atomic_inc(&watcher->inode->i_writecount);
	}
	watcher->inode = NULL;
}

static void give_up(struct watcher *watcher)
{
	spin_lock(&watcher->lock);
	if (watcher->inode)
		gf_watch_mark(&watcher->directory->catalog->pool.watch, watcher->extent);
	let_go(watcher);
	spin_unlock(&watcher->lock);
}

static void count_as(struct watcher *watcher, u8 closed)
{
	spin_lock(&watcher->lock);
	if (watcher->extent) {
		gf_audience_recount(&watcher->directory->audience, watcher->closed, closed);
		watcher->closed = closed;
	}
	spin_unlock(&watcher->lock);
}

/*
 * Only cached names can be seen, but the one that an event is about is always cached. A name that
 * is being unlinked is still hashed at its event, and is told by cant_mount().
 */
static void find_home(struct watcher *watcher, struct inode *inode, bool has_moved)
{
	bool has_name = false, lost_name = has_moved;
	unsigned int seen = 0;
	struct dentry *alias;

	spin_lock(&watcher->lock);
	spin_lock(&inode->i_lock);
	hlist_for_each_entry(alias, &inode->i_dentry, GF_ALIAS_LINK) {
		spin_lock(&alias->d_lock);
		if (watcher->extent && d_inode(alias->d_parent) == watcher->directory->inode) {
			if (d_unhashed(alias) || cant_mount(alias))
				lost_name = true;
			else
				has_name = true;
		}
		spin_unlock(&alias->d_lock);
		/* A file may have thousands of names. To give up only shuts other readers out. */
		if (has_name || ++seen == MAX_ALIASES) {
			lost_name = true;
			break;
		}
	}
	spin_unlock(&inode->i_lock);
	if (has_name || lost_name)
		WRITE_ONCE(watcher->at_home, has_name);
	spin_unlock(&watcher->lock);
}

/* A deleted file shuts nobody out, since its extent is stale and so tells no keys. */
static u8 closed_classes(const struct watcher *watcher, struct inode *inode, bool is_deleted)
{
	if (is_deleted)
		return 0;
	return gf_closed_classes(inode, READ_ONCE(watcher->at_home), watcher->owner,
				 watcher->group);
}

static void look_again(struct watcher *watcher, struct inode *inode, bool has_moved)
{
	bool is_deleted;
	u8 closed;

	find_home(watcher, inode, has_moved);
	/*
	 * The rights are read with no lock, so another task may have counted newer ones meanwhile.
	 */
	do {
		is_deleted = !READ_ONCE(inode->i_nlink);
		if (is_deleted)
			give_up(watcher);
		closed = closed_classes(watcher, inode, is_deleted);
		count_as(watcher, closed);
	} while (closed != closed_classes(watcher, inode, !READ_ONCE(inode->i_nlink)));
}

static u64 links_and_mode(const struct inode *inode)
{
	return (u64)inode->i_nlink << 16 | inode->i_mode;
}

/*
 * For a polled file: accepts the new ctime if a rename, a link or a mode explains the event.
 * Any other event may come from utimes(), which can hide a write. Returns false then.
 */
static bool explains_ctime(struct watcher *watcher, const struct inode *inode, bool has_moved)
{
	bool explains;

	spin_lock(&watcher->lock);
	explains = !watcher->is_polled || has_moved ||
		   links_and_mode(inode) != watcher->links_and_mode;
	if (explains) {
		watcher->links_and_mode = links_and_mode(inode);
		watcher->ctime = gf_inode_time(inode, i_ctime);
	}
	spin_unlock(&watcher->lock);
	return explains;
}

static int handle_event(struct fsnotify_mark *mark, u32 mask, struct inode *inode,
			struct inode *parent, const struct qstr *name, u32 cookie)
{
	if (!inode)
		return 0;
	/* An event does not say how a file was opened, but a writer is counted before it. */
	if ((mask & mark->mask & (FS_MODIFY | FS_CLOSE_WRITE)) || inode_is_open_for_write(inode))
		give_up(watcher_of(mark));
	if (mask & NAME_EVENTS) {
		if (!explains_ctime(watcher_of(mark), inode, mask & FS_MOVE_SELF))
			give_up(watcher_of(mark));
		look_again(watcher_of(mark), inode, mask & FS_MOVE_SELF);
		cond_resched();
	}
	return 0;
}

/* The file is unmounted, or has no link and no reader left. */
static void inode_goes(struct fsnotify_mark *mark, struct fsnotify_group *group)
{
	give_up(watcher_of(mark));
}

static void free_mark(struct fsnotify_mark *mark)
{
	kfree(watcher_of(mark));
}

static const struct fsnotify_ops mark_ops = {
	.handle_inode_event = handle_event,
	.freeing_mark = inode_goes,
	.free_mark = free_mark,
};

int __init gf_watcher_init(void)
{
	/* One file may be an extent in several keyspaces. */
	file_marks = fsnotify_alloc_group(&mark_ops, FSNOTIFY_GROUP_DUPS);
	return PTR_ERR_OR_ZERO(file_marks);
}

void gf_watcher_exit(void)
{
	fsnotify_wait_marks_destroyed();
	fsnotify_put_group(file_marks);
}

static void release(struct gf_file *file)
{
	struct watcher *watcher = container_of(file, struct watcher, file);
	struct gf_directory *directory = watcher->directory;

	down_write(&directory->polled_lock);
	list_del(&watcher->link);
	up_write(&directory->polled_lock);

	/* Before the mark goes: from then on an unmount would not wait for us. */
	spin_lock(&watcher->lock);
	gf_audience_recount(&directory->audience, watcher->closed, 0);
	watcher->extent = NULL;
	let_go(watcher);
	spin_unlock(&watcher->lock);

	if (watcher->is_marked)
		fsnotify_destroy_mark(&watcher->mark, file_marks);
	fsnotify_put_mark(&watcher->mark);
}

int gf_watcher_create(struct gf_directory *directory, struct gf_extent *extent,
		      struct grafite_bytes label)
{
	const u32 size = sizeof(struct watcher) + label.length;
	struct watcher *watcher;
	int err;

	err = gf_quota_charge(extent->quota, gf_cost_of_bytes(size));
	if (err)
		return err;
	watcher = kzalloc(size, GFP_KERNEL_ACCOUNT | __GFP_NOWARN);
	if (!watcher) {
		gf_quota_refund(extent->quota, gf_cost_of_bytes(size));
		return -ENOMEM;
	}
	gf_bytes_put(label, watcher->label);
	watcher->file.label = gf_bytes_of(watcher->label, label.length);
	watcher->file.memory = size;
	watcher->file.release = release;
	fsnotify_init_mark(&watcher->mark, file_marks);
	watcher->quota = extent->quota;
	watcher->owner = directory->audience.owner;
	watcher->group = directory->audience.group;
	INIT_LIST_HEAD(&watcher->link);
	spin_lock_init(&watcher->lock);
	watcher->extent = extent;
	watcher->directory = directory;
	extent->file = &watcher->file;
	return 0;
}

/* The watchers that one user has on a file. Each event, and each new mark, walks them all. */
static unsigned int count_siblings(struct watcher *watcher)
{
	struct fsnotify_mark_connector *connector = watcher->mark.connector;
	struct fsnotify_mark *mark;
	unsigned int count = 0;

	spin_lock(&connector->lock);
	hlist_for_each_entry(mark, &connector->list, obj_list)
		count += mark->group == file_marks && watcher_of(mark)->quota == watcher->quota;
	spin_unlock(&connector->lock);
	return count;
}

static int check_file(const struct gf_directory *directory, struct file *file, bool seal)
{
	struct inode *inode = file_inode(file);

	if (!S_ISREG(inode->i_mode))
		return -EINVAL;
	/* The caller's handle keeps the directory's inode alive. */
	if (inode->i_sb != directory->inode->i_sb)
		return -EXDEV;
	if (IS_ENCRYPTED(inode))
		return -EMEDIUMTYPE;
	/* Otherwise any reader could keep the owner from writing. */
	if (seal && !gf_owns(file))
		return -EPERM;
	if (!(file->f_mode & FMODE_READ))
		return -EACCES;
	return 0;
}

static int attach(struct watcher *watcher, struct file *file, bool seal)
{
	struct inode *inode = file_inode(file);
	int err;

	/* A mapping, or a write in flight, holds its writer's file, and so counts as a writer. */
	err = seal ? deny_write_access(file) : 0;
	if (err)
		return err;
	watcher->seals = seal;
	watcher->inode = inode;
	watcher->file.inode = inode->i_ino;
	watcher->mark.mask = seal ? NAME_EVENTS : NAME_EVENTS | WRITE_EVENTS;
	err = fsnotify_add_inode_mark(&watcher->mark, inode, 0);
	if (err) {
		/* Nothing but @file keeps the inode, so this cannot wait for the release. */
		give_up(watcher);
		return err;
	}
	watcher->is_marked = true;

	/* A writer counts itself and then looks for marks, so one of the two sees the other. */
	smp_mb();
	if (inode_is_open_for_write(inode))
		return -ETXTBSY;
	if (count_siblings(watcher) > GRAFITE_MAX_SEALS)
		return -E2BIG;
	return gf_check_pins(file);
}

int gf_watcher_start(struct gf_extent *extent, struct file *file, bool seal)
{
	struct watcher *watcher = container_of(extent->file, struct watcher, file);
	struct gf_directory *directory = watcher->directory;
	struct inode *inode = file_inode(file);
	int err;

	err = check_file(directory, file, seal);
	if (!err)
		err = attach(watcher, file, seal);
	if (err)
		return err;
	if (extent->length && extent->length != i_size_read(inode))
		return -ERANGE;
	extent->length = i_size_read(inode);
	look_again(watcher, inode, false);

	if (__is_defined(GF_SILENT_OVERLAYS) && !seal) {
		spin_lock(&watcher->lock);
		watcher->mtime = gf_inode_time(inode, i_mtime);
		watcher->ctime = gf_inode_time(inode, i_ctime);
		watcher->links_and_mode = links_and_mode(inode);
		watcher->is_polled = true;
		spin_unlock(&watcher->lock);
		down_write(&directory->polled_lock);
		list_add_tail(&watcher->link, &directory->polled);
		up_write(&directory->polled_lock);
		/* One that has come in silence since attach() may have left those very times. */
		smp_mb();
		if (inode_is_open_for_write(inode))
			return -ETXTBSY;
	}
	return 0;
}

static bool shows_a_writer(const struct watcher *watcher, const struct inode *inode)
{
	/* In this order, since a writer that has gone has left its time. */
	return atomic_read_acquire(&inode->i_writecount) > 0 ||
	       gf_inode_time(inode, i_mtime) != watcher->mtime ||
	       gf_inode_time(inode, i_ctime) != watcher->ctime ||
	       i_size_read(inode) != watcher->extent->length;
}

void gf_watcher_poll(struct gf_directory *directory)
{
	struct watcher *watcher;

	if (!__is_defined(GF_SILENT_OVERLAYS))
		return;
	down_read(&directory->polled_lock);
	list_for_each_entry(watcher, &directory->polled, link) {
		bool is_written;

		spin_lock(&watcher->lock);
		is_written = watcher->inode && shows_a_writer(watcher, watcher->inode);
		spin_unlock(&watcher->lock);
		if (is_written)
			give_up(watcher);
		cond_resched();
	}
	up_read(&directory->polled_lock);
}

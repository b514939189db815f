/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Who may read the files of a directory. A filter tells of its file's keys, so nobody may query
 * it who could not read them.
 *
 * Callers fall into four classes, and a directory counts the files that are closed to each. So
 * a check costs the same for any number of files. Whoever does not fit a class that surely can
 * read a file is taken to be unable to.
 */
#ifndef GF_AUDIENCE_H
#define GF_AUDIENCE_H

#include <linux/fs.h>

/* A class is a sum of these. The owner and the group are those of the directory. */
enum { GF_IS_OWNER = 1, GF_IN_GROUP = 2, GF_NR_CLASSES = 4 };

/**
 * struct gf_audience - the readers of a directory
 * @owner: the owner that it had when it was first bound
 * @group: likewise its group
 * @nr_closed: for each class, the files that it may be unable to read
 */
struct gf_audience {
	kuid_t owner;
	kgid_t group;
	atomic_t nr_closed[GF_NR_CLASSES];
};

/**
 * gf_closed_classes() - find the classes that may be unable to read a file
 * @inode: the file
 * @at_home: it has a name in the directory itself. Otherwise the folders above it are unknown,
 *	and so it counts as closed to all but its owner.
 * @owner: that of the directory's audience
 * @group: likewise
 *
 * Context: may sleep.
 * Return: a bit for each such class.
 */
u8 gf_closed_classes(struct inode *inode, bool at_home, kuid_t owner, kgid_t group);

/* Counts a file as closed to the classes in @after, in place of those in @before. */
void gf_audience_recount(struct gf_audience *audience, u8 before, u8 after);

/*
 * The count of the files that are closed to the current task, or NULL if it may read any file.
 * @home is a descriptor of the directory, and @owns says whether the task owns it.
 */
const atomic_t *gf_audience_gate(const struct gf_audience *audience, struct file *home, bool owns);

#endif

/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Who may read a file or a directory. A filter tells of its file's keys, so nobody may query
 * it who could not read them. Each answer errs on the side of fewer queries.
 */
#ifndef GF_AUDIENCE_H
#define GF_AUDIENCE_H

#include <linux/fs.h>

/* Each includes those before it. The group is that of the directory. */
enum gf_audience { GF_OWNER, GF_GROUP, GF_EVERYONE, GF_NR_AUDIENCES };

/**
 * gf_surely_reads() - the widest audience all of which can read a file
 * @inode: the file
 * @group: the group of its directory
 *
 * Context: may sleep.
 * Return: that audience.
 */
enum gf_audience gf_surely_reads(struct inode *inode, kgid_t group);

/**
 * gf_may_enter() - the narrowest audience that has all who can read and search a directory
 * @inode: the directory
 * @group: the group that it had when it was first bound
 *
 * Context: may sleep.
 * Return: that audience.
 */
enum gf_audience gf_may_enter(struct inode *inode, kgid_t group);

#endif

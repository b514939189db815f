// SPDX-License-Identifier: GPL-2.0
#include "directory.h"

static struct gf_keyspace *keyspace_of(const struct rb_node *node)
{
	return rb_entry(node, struct gf_keyspace, node);
}

void gf_directory_init(struct gf_directory *directory, struct gf_pool *pool)
{
	*directory = (struct gf_directory){ .pool = pool };
	spin_lock_init(&directory->lock);
}

void gf_directory_destroy(struct gf_directory *directory)
{
	struct gf_keyspace *keyspace, *next;

	rbtree_postorder_for_each_entry_safe(keyspace, next, &directory->keyspaces, node) {
		gf_keyspace_put(keyspace);
		cond_resched();
	}
}

/* Returns a reference to the first keyspace whose number is in [least, greatest], or NULL. */
static struct gf_keyspace *get_first(struct gf_directory *directory, u64 least, u64 greatest)
{
	const struct rb_node *node = directory->keyspaces.rb_node;
	struct gf_keyspace *first = NULL;

	lockdep_assert_held(&directory->lock);
	while (node) {
		if (keyspace_of(node)->number < least) {
			node = node->rb_right;
		} else {
			first = keyspace_of(node);
			node = node->rb_left;
		}
	}
	if (!first || first->number > greatest)
		return NULL;
	return gf_keyspace_get(first);
}

struct gf_keyspace *gf_directory_find(struct gf_directory *directory, u32 number)
{
	struct gf_keyspace *keyspace;

	spin_lock(&directory->lock);
	keyspace = get_first(directory, number, number);
	spin_unlock(&directory->lock);
	return keyspace;
}

struct gf_keyspace *gf_directory_from(struct gf_directory *directory, u64 number)
{
	struct gf_keyspace *keyspace;

	spin_lock(&directory->lock);
	keyspace = get_first(directory, number, U64_MAX);
	spin_unlock(&directory->lock);
	return keyspace;
}

static bool has_lower_number(struct rb_node *a, const struct rb_node *b)
{
	return keyspace_of(a)->number < keyspace_of(b)->number;
}

static struct gf_keyspace *find_or_create(struct gf_directory *directory, u32 number)
{
	struct gf_keyspace *keyspace, *created;

	keyspace = gf_directory_find(directory, number);
	if (keyspace)
		return keyspace;
	created = gf_keyspace_create(directory->pool, number);
	if (!created)
		return NULL;

	spin_lock(&directory->lock);
	keyspace = get_first(directory, number, number);
	if (!keyspace) {
		created->floor = directory->floor;
		rb_add(&gf_keyspace_get(created)->node, &directory->keyspaces, has_lower_number);
	}
	spin_unlock(&directory->lock);

	if (!keyspace)
		return created;
	gf_keyspace_put(created);
	return keyspace;
}

struct gf_keyspace *gf_directory_begin_update(struct gf_directory *directory, u32 number)
{
	for (;;) {
		struct gf_keyspace *keyspace = find_or_create(directory, number);

		if (!keyspace)
			return ERR_PTR(-ENOMEM);
		/* This fails only if another task has the mutex, and that one will tidy up. */
		if (mutex_lock_killable(&keyspace->update)) {
			gf_keyspace_put(keyspace);
			return ERR_PTR(-EINTR);
		}
		if (!keyspace->unlisted)
			return keyspace;
		mutex_unlock(&keyspace->update);
		gf_keyspace_put(keyspace);
	}
}

void gf_directory_end_update(struct gf_directory *directory, struct gf_keyspace *keyspace)
{
	lockdep_assert_held(&keyspace->update);
	if (!keyspace->latest.number) {
		spin_lock(&directory->lock);
		rb_erase(&keyspace->node, &directory->keyspaces);
		directory->floor = max(directory->floor, keyspace->floor);
		spin_unlock(&directory->lock);
		keyspace->unlisted = true;
		gf_keyspace_put(keyspace);
	}
	mutex_unlock(&keyspace->update);
	gf_keyspace_put(keyspace);
}

// SPDX-License-Identifier: GPL-2.0
#include "namespace.h"

static struct gf_keyspace *keyspace_of(const struct rb_node *node)
{
	return rb_entry(node, struct gf_keyspace, node);
}

void gf_namespace_init(struct gf_namespace *namespace, struct gf_pool *pool, struct gf_quota *quota)
{
	*namespace = (struct gf_namespace){ .pool = pool, .quota = quota };
	spin_lock_init(&namespace->lock);
}

void gf_namespace_destroy(struct gf_namespace *namespace)
{
	struct gf_keyspace *keyspace, *next;

	rbtree_postorder_for_each_entry_safe(keyspace, next, &namespace->keyspaces, node) {
		gf_keyspace_put(keyspace);
		cond_resched();
	}
}

/* Returns a reference to the first keyspace whose number is in [least, greatest], or NULL. */
static struct gf_keyspace *get_first(struct gf_namespace *namespace, u64 least, u64 greatest)
{
	const struct rb_node *node = namespace->keyspaces.rb_node;
	struct gf_keyspace *first = NULL;

	lockdep_assert_held(&namespace->lock);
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

struct gf_keyspace *gf_namespace_find(struct gf_namespace *namespace, u32 number)
{
	struct gf_keyspace *keyspace;

	spin_lock(&namespace->lock);
	keyspace = get_first(namespace, number, number);
	spin_unlock(&namespace->lock);
	return keyspace;
}

struct gf_keyspace *gf_namespace_from(struct gf_namespace *namespace, u64 number)
{
	struct gf_keyspace *keyspace;

	spin_lock(&namespace->lock);
	keyspace = get_first(namespace, number, U64_MAX);
	spin_unlock(&namespace->lock);
	return keyspace;
}

struct gf_keyspace *gf_namespace_next(struct gf_namespace *namespace, struct gf_keyspace *keyspace)
{
	const u64 number = keyspace->number;

	gf_keyspace_put(keyspace);
	cond_resched();
	return gf_namespace_from(namespace, number + 1);
}

static bool has_lower_number(struct rb_node *a, const struct rb_node *b)
{
	return keyspace_of(a)->number < keyspace_of(b)->number;
}

static struct gf_keyspace *find_or_create(struct gf_namespace *namespace, u32 number)
{
	struct gf_keyspace *keyspace, *created;

	keyspace = gf_namespace_find(namespace, number);
	if (keyspace)
		return keyspace;
	created = gf_keyspace_create(namespace->pool, namespace->quota, number);
	if (!created)
		return NULL;

	spin_lock(&namespace->lock);
	keyspace = get_first(namespace, number, number);
	if (!keyspace) {
		created->floor = namespace->floor;
		rb_add(&gf_keyspace_get(created)->node, &namespace->keyspaces, has_lower_number);
	}
	spin_unlock(&namespace->lock);

	if (!keyspace)
		return created;
	gf_keyspace_put(created);
	return keyspace;
}

struct gf_keyspace *gf_namespace_begin_update(struct gf_namespace *namespace, u32 number)
{
	for (;;) {
		struct gf_keyspace *keyspace = find_or_create(namespace, number);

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

void gf_namespace_end_update(struct gf_namespace *namespace, struct gf_keyspace *keyspace)
{
	lockdep_assert_held(&keyspace->update);
	if (!gf_version_exists(&keyspace->latest)) {
		spin_lock(&namespace->lock);
		rb_erase(&keyspace->node, &namespace->keyspaces);
		namespace->floor = max(namespace->floor, keyspace->floor);
		spin_unlock(&namespace->lock);
		keyspace->unlisted = true;
		gf_keyspace_put(keyspace);
	}
	mutex_unlock(&keyspace->update);
	gf_keyspace_put(keyspace);
}

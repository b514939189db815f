// SPDX-License-Identifier: GPL-2.0
#include "namespace.h"

void gf_namespace_init(struct gf_namespace *namespace, struct gf_pool *pool, struct gf_quota *quota)
{
	*namespace = (struct gf_namespace){ .pool = pool, .quota = quota };
	xa_init_flags(&namespace->keyspaces, XA_FLAGS_ACCOUNT);
}

void gf_namespace_destroy(struct gf_namespace *namespace)
{
	struct gf_keyspace *keyspace;
	unsigned long number;

	xa_for_each(&namespace->keyspaces, number, keyspace) {
		gf_keyspace_put(keyspace);
		cond_resched();
	}
	xa_destroy(&namespace->keyspaces);
}

/* Returns a reference to the first keyspace whose number is in [least, greatest], or NULL. */
static struct gf_keyspace *get_first(struct gf_namespace *namespace, unsigned long least,
				     u32 greatest)
{
	struct gf_keyspace *keyspace;

	xa_lock(&namespace->keyspaces);
	keyspace = xa_find(&namespace->keyspaces, &least, greatest, XA_PRESENT);
	if (keyspace)
		gf_keyspace_get(keyspace);
	xa_unlock(&namespace->keyspaces);
	return keyspace;
}

struct gf_keyspace *gf_namespace_find(struct gf_namespace *namespace, u32 number)
{
	return get_first(namespace, number, number);
}

struct gf_keyspace *gf_namespace_from(struct gf_namespace *namespace, u64 number)
{
	return number > U32_MAX ? NULL : get_first(namespace, number, U32_MAX);
}

struct gf_keyspace *gf_namespace_next(struct gf_namespace *namespace, struct gf_keyspace *keyspace)
{
	const u64 number = keyspace->number;

	gf_keyspace_put(keyspace);
	cond_resched();
	return gf_namespace_from(namespace, number + 1);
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

	xa_lock(&namespace->keyspaces);
	keyspace = __xa_cmpxchg(&namespace->keyspaces, number, NULL, created,
				GFP_KERNEL | __GFP_NOWARN);
	if (!keyspace) {
		created->floor = namespace->floor;
		keyspace = created;
	}
	keyspace = xa_is_err(keyspace) ? NULL : gf_keyspace_get(keyspace);
	xa_unlock(&namespace->keyspaces);

	if (keyspace != created)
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
		xa_lock(&namespace->keyspaces);
		__xa_erase(&namespace->keyspaces, keyspace->number);
		namespace->floor = max(namespace->floor, keyspace->floor);
		xa_unlock(&namespace->keyspaces);
		keyspace->unlisted = true;
		gf_keyspace_put(keyspace);
	}
	mutex_unlock(&keyspace->update);
	gf_keyspace_put(keyspace);
}

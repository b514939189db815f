// SPDX-License-Identifier: GPL-2.0
#include <linux/hashtable.h>
#include <linux/mutex.h>
#include <linux/slab.h>

#include "account.h"

struct account {
	struct gf_quota quota;
	kuid_t user;
	u32 nr_users;
	struct hlist_node node;
};

static DEFINE_HASHTABLE(accounts, 6);
static DEFINE_MUTEX(accounts_lock);

static struct account *find_or_create(struct gf_quota *device, kuid_t user)
{
	struct account *account;

	lockdep_assert_held(&accounts_lock);
	hash_for_each_possible(accounts, account, node, __kuid_val(user))
		if (account->quota.device == device && uid_eq(account->user, user))
			return account;

	account = kzalloc(sizeof(*account), GFP_KERNEL_ACCOUNT | __GFP_NOWARN);
	if (!account)
		return NULL;
	gf_quota_init(&account->quota, device);
	account->user = user;
	hash_add(accounts, &account->node, __kuid_val(user));
	return account;
}

struct gf_quota *gf_account_get(struct gf_quota *device, kuid_t user)
{
	struct gf_quota *quota = NULL;
	struct account *account;

	mutex_lock(&accounts_lock);
	account = find_or_create(device, user);
	if (account) {
		account->nr_users++;
		quota = &account->quota;
	}
	mutex_unlock(&accounts_lock);
	return quota;
}

void gf_account_put(struct gf_quota *quota)
{
	struct account *account = container_of(quota, struct account, quota);

	mutex_lock(&accounts_lock);
	if (!--account->nr_users) {
		hash_del(&account->node);
		kfree(account);
	}
	mutex_unlock(&accounts_lock);
}

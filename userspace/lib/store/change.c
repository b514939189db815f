// SPDX-License-Identifier: MIT
/* The calls on a change, and the rules that hold in both kinds of store. */
#include "store.h"

#define CHANGE_FLAGS (GRAFITE_COMMIT_REPLACE | GRAFITE_COMMIT_REMOVE | GRAFITE_COMMIT_COMPLETE)
#define PUT_FLAGS                                                                        \
	(GRAFITE_PUT_ID | GRAFITE_PUT_AT | GRAFITE_PUT_AGAIN | GRAFITE_PUT_ALLOW_STALE | \
	 GRAFITE_PUT_UNCHECKED)

int grafite_change_begin(struct grafite_store *store, uint32_t flags, struct grafite_change **out)
{
	struct grafite_change *change;
	int err = gf_store_check_writable(store);

	if (!err && (flags & ~CHANGE_FLAGS))
		err = gf_fail(-EOPNOTSUPP, "%s: a change has an unknown flag", store->name);
	if (!err)
		err = store->ops->begin_change(store, flags, &change);
	if (err)
		return err;
	change->store = store;
	change->flags = flags;
	*out = change;
	return 0;
}

void grafite_change_end(struct grafite_change *change)
{
	if (!change)
		return;
	free(change->recipe.items);
	change->store->ops->end_change(change);
}

/* A keyspace that lacks one of a change's runs would give a wrong "empty". */
static int keep_for_commit(struct grafite_change *change, int ret)
{
	if (ret < 0 && !change->error)
		change->error = ret;
	return ret;
}

static int check_put(const struct grafite_change *change, struct gf_put *put)
{
	const char *name = change->store->name;

	if (change->error || (change->flags & GRAFITE_COMMIT_REMOVE))
		return gf_fail(change->error ?: -EINVAL, "%s: this change takes no more runs",
			       name);
	if (put->flags & ~PUT_FLAGS)
		return gf_fail(-EOPNOTSUPP, "%s: a put has an unknown flag", name);
	put->info.size = sizeof(put->info);
	if (put->filter)
		grafite_filter_describe(put->filter, &put->info);
	if (put->source != GF_PUT_WRITTEN && !put->info.has_data_crc)
		return gf_fail(-ENOMSG, "%s: a run's filter needs its length and checksum", name);
	return gf_check_recipe(change->store,
			       grafite_bytes_of(change->recipe.items, change->recipe.count),
			       put->filter, put->path ?: "the run");
}

/* The first run of a keyspace gives the recipe that the others must agree with. */
static int take_recipe(struct grafite_change *change, const struct grafite_filter *filter)
{
	const struct grafite_bytes recipe = gf_recipe_of(filter);

	if (!array_append_bytes(&change->recipe, grafite_bytes_data(recipe), recipe.length))
		return gf_fail_memory();
	return 0;
}

static int put_run(struct grafite_change *change, struct gf_put put, struct grafite_place *place)
{
	int ret = check_put(change, &put);

	if (place)
		put.place = *place;
	if (!ret)
		ret = change->store->ops->put(change, &put);
	if (ret >= 0 && !change->recipe.count && put.filter)
		ret = take_recipe(change, put.filter) ?: ret;
	if (ret >= 0 && place)
		*place = put.place;
	return keep_for_commit(change, ret);
}

int grafite_put(struct grafite_change *change, const void *data,
		const struct grafite_filter *filter, struct grafite_place *place, uint32_t flags)
{
	const struct gf_put put = { GF_PUT_MEMORY, .data = data, .filter = filter, .flags = flags };

	return put_run(change, put, place);
}

int grafite_put_copy(struct grafite_change *change, int fd, uint64_t offset,
		     const struct grafite_filter *filter, struct grafite_place *place,
		     uint32_t flags)
{
	const struct gf_put put = { GF_PUT_COPY, .fd = fd, .start = offset, .filter = filter,
				    .flags = flags };

	return put_run(change, put, place);
}

int grafite_put_file(struct grafite_change *change, const char *path,
		     const struct grafite_filter *filter, struct grafite_place *place,
		     uint32_t flags)
{
	const struct gf_put put = { GF_PUT_FILE, .path = path, .filter = filter, .flags = flags };

	return put_run(change, put, place);
}

int grafite_put_written(struct grafite_change *change, const struct grafite_filter *filter,
			struct grafite_place *place, uint32_t flags)
{
	const struct gf_put put = { GF_PUT_WRITTEN, .filter = filter,
				    .flags = flags | GRAFITE_PUT_ID | GRAFITE_PUT_AT };

	return put_run(change, put, place);
}

int grafite_change_drop(struct grafite_change *change, uint64_t id)
{
	if (change->error)
		return gf_fail(change->error, "%s: this change takes no more drops",
			       change->store->name);
	return keep_for_commit(change, change->store->ops->drop(change, id));
}

int grafite_change_commit(struct grafite_change *change)
{
	int err;

	if (change->error)
		return gf_fail(change->error,
			       "%s: nothing was changed, since an earlier call ended this change",
			       change->store->name);
	err = change->store->ops->commit(change);
	change->error = -EINVAL;
	return err;
}

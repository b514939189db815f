// SPDX-License-Identifier: MIT
#include "hold.h"

static struct gf_hold ask(const struct gf_directory *directory, uint64_t tag, uint32_t flags)
{
	const struct grafite_store *store = &directory->store;
	struct grafite_ioc_hold call = { sizeof(call), flags, .keyspace = store->keyspace };
	struct gf_hold hold = {};
	int err;

	if (!store->device || !tag)
		return hold;
	err = gf_call(store->device->handle, GRAFITE_IOC_HOLD, &call);
	if (err)
		return (struct gf_hold){ .is_denied = err == -EACCES };
	hold = (struct gf_hold){ .version = call.version, .id = call.hold };
	if (call.tag != tag)
		gf_release(directory, &hold);
	return hold;
}

struct gf_hold gf_peek(const struct gf_directory *directory, uint64_t tag)
{
	return ask(directory, tag, GRAFITE_HOLD_PEEK);
}

struct gf_hold gf_hold(const struct gf_directory *directory, uint64_t tag)
{
	const struct gf_hold hold = ask(directory, tag, 0);

	return hold.version ? hold : gf_peek(directory, tag);
}

void gf_release(const struct gf_directory *directory, struct gf_hold *hold)
{
	if (hold->id)
		grafite_release(directory->store.device, hold->id);
	*hold = (struct gf_hold){};
}

int gf_fail_query(const struct gf_directory *directory, int err)
{
	const char *name = directory->store.name;

	if (err == -EINVAL)
		return gf_fail(err, "%s: a range is backwards or malformed", name);
	/* A new view does without the module. */
	if (err == -EACCES || err == -ECANCELED || err == -ENODATA || err == -ESTALE)
		return gf_fail_call(name, -EAGAIN);
	return gf_fail_call(name, err);
}

int gf_held_list(const struct gf_directory *directory, struct gf_hold hold,
		 struct grafite_listing **out)
{
	const struct grafite_store *store = &directory->store;
	struct grafite_listing *listing;
	const int err = grafite_list_held(store->device, store->keyspace, hold.id, &listing);

	if (err)
		return gf_fail_query(directory, err);
	if (listing->version != hold.version) {
		grafite_listing_free(listing);
		return gf_fail_query(directory, -ECANCELED);
	}
	*out = listing;
	return 0;
}

int gf_held_describe(const struct gf_directory *directory, struct gf_hold hold, uint64_t id,
		     struct grafite_description **out)
{
	const struct grafite_store *store = &directory->store;
	struct grafite_description *description;
	const int err = grafite_describe(store->device, store->keyspace, hold.id, id, &description);

	if (err == -ENOENT)
		return hold.id ? gf_fail_no_run(store, id) : gf_fail_query(directory, -ECANCELED);
	if (err)
		return gf_fail_query(directory, err);
	if (description->details->extent.version > hold.version) {
		grafite_description_free(description);
		return gf_fail_query(directory, -ECANCELED);
	}
	*out = description;
	return 0;
}

int gf_held_query(const struct gf_directory *directory, struct gf_hold hold,
		  struct gf_range_array ranges, struct grafite_result **result)
{
	const struct grafite_request request = {
		.size = sizeof(request),
		.flags = GRAFITE_QUERY_IF_VERSION,
		.keyspace = directory->store.keyspace,
		.version = hold.version,
		.hold = hold.id,
	};
	const int err = gf_query(directory->store.device, &request, ranges, result);

	if (err)
		return gf_fail_query(directory, err);
	/* A file that was dropped since is still there to be read whole. */
	for (size_t i = 0; i < (*result)->nr_spans; i++)
		gf_spans_of(*result)[i].flags &= GRAFITE_SPAN_STALE;
	return 0;
}

int gf_held_check(const struct gf_directory *directory, struct gf_hold hold,
		  const struct grafite_span *spans, size_t count)
{
	const struct grafite_store *store = &directory->store;
	const int err = gf_check(store->device, store->keyspace, hold.version, hold.id, spans,
				 count);

	return err ? gf_fail_query(directory, err) : 0;
}

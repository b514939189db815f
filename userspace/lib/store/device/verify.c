// SPDX-License-Identifier: MIT
#include <fcntl.h>

#include "upkeep.h"

struct verifier {
	struct grafite_store *store;
	struct gf_io io;
	grafite_verified *report;
	void *context;
};

/* Gives -ENOENT if the run was dropped or replaced, which leaves nothing to check. */
static int describe(const struct grafite_store *store, const struct grafite_extent *run,
		    struct grafite_ioc_describe *details)
{
	struct grafite_description *description;
	const int err = grafite_describe(store->device, store->keyspace, 0, run->id, &description);

	if (err)
		return err == -ENODATA ? -ENOENT : err;
	*details = *description->details;
	grafite_description_free(description);
	return details->extent.version == run->version ? 0 : -ENOENT;
}

static int mark(const struct grafite_store *store, const struct grafite_extent *run)
{
	struct grafite_ioc_mark call = { .size = sizeof(call),
					 .keyspace = store->keyspace,
					 .id = run->id,
					 .version = run->version };
	int err = 0;

	if (store->flags & GRAFITE_STORE_WRITE)
		err = gf_call(store->device->handle, GRAFITE_IOC_MARK, &call);
	return err == -ECANCELED || err == -ENODATA ? -ENOENT : err;
}

static int verify_run(struct verifier *verifier, const struct grafite_extent *run)
{
	enum grafite_checksum outcome = GRAFITE_CHECKSUM_NONE;
	const struct grafite_store *store = verifier->store;
	struct grafite_ioc_describe details;
	int err = describe(store, run, &details);
	uint32_t crc;

	if (!err && details.has_data_crc) {
		/* Bytes that cannot be read are not known to be the filter's. */
		outcome = GRAFITE_CHECKSUM_OK;
		if (gf_io_checksum(&verifier->io, run->offset, details.data_length, &crc) ||
		    crc != details.data_crc)
			outcome = GRAFITE_CHECKSUM_DIFFERS;
	}
	if (outcome == GRAFITE_CHECKSUM_DIFFERS)
		err = mark(store, run) ?: describe(store, run, &details);
	if (!err)
		verifier->report(verifier->context, &details.extent, outcome);
	return err && err != -ENOENT ? gf_device_fail(store, err) : 0;
}

int gf_device_verify(struct grafite_store *store, grafite_verified *report, void *context)
{
	struct verifier verifier = { .store = store, .report = report, .context = context };
	struct grafite_listing *listing;
	int err = grafite_list(store->device, store->keyspace, &listing);

	if (err)
		return gf_device_fail(store, err);
	err = gf_io_reopen(&verifier.io, store->name, grafite_device_fd(store->device), O_RDONLY);
	for (size_t i = 0; i < listing->nr_extents && !err; i++)
		err = verify_run(&verifier, &listing->extents[i]);
	gf_io_close(&verifier.io);
	grafite_listing_free(listing);
	return err;
}

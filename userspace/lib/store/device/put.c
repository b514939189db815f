// SPDX-License-Identifier: MIT
/* Putting a run on a device: bytes that the store writes, or that the caller has written. */
#include "put.h"

#include <sys/param.h>
#include <unistd.h>

#include "room.h"

/* In this order, since a write after the check then fails the commit. */
int gf_change_stage_checked(struct gf_device_change *change, const struct grafite_place *place,
			    const struct grafite_filter *filter, uint32_t flags)
{
	const struct gf_data *data = &filter->core.fences.data;
	int err = gf_change_stage(change, place, filter, flags);
	uint32_t crc;

	if (!err && data->has_crc)
		err = gf_io_checksum(&change->store->io, place->offset, data->length, &crc);
	if (err || !data->has_crc || crc == data->crc)
		return err;
	return gf_fail(
		-EILSEQ,
		"%s: the rows of extent %" PRIu64
		" are not those that its filter was built from, so nothing was changed: try again once they are whole",
		change->common.store->name, place->id);
}

/* Gets the run's bytes from @done on. */
static int fetch(const struct gf_put *put, uint64_t done, void *to, size_t size)
{
	ssize_t got;

	if (put->source == GF_PUT_MEMORY) {
		memcpy(to, (const char *)put->data + done, size);
		return 0;
	}
	got = pread(put->fd, to, size, (off_t)(put->start + done));
	if (got < 0)
		return gf_fail_errno("the rows to copy");
	if ((size_t)got < size)
		return gf_fail(-EILSEQ, "the rows to copy are shorter than their filter says");
	return 0;
}

/* Sets @same if the device has the put's bytes at @offset. */
static int compare(struct gf_io *io, const struct gf_put *put, uint64_t offset, bool *same)
{
	char *theirs = io->buffer + GF_IO_SIZE / 2;
	int err = 0;

	for (uint64_t done = 0; done < put->place.length && *same && !err; done += GF_IO_SIZE / 2) {
		const size_t size = MIN(put->place.length - done, GF_IO_SIZE / 2);

		err = gf_io_read(io, offset + done, size) ?: fetch(put, done, theirs, size);
		*same = !err && !memcmp(io->buffer, theirs, size);
	}
	return err;
}

static bool stays(const struct gf_device_change *change, const struct gf_device_run *run)
{
	const struct grafite_place *drops = change->drops.items;

	if (run->is_new)
		return true;
	for (size_t i = 0; i < change->drops.count; i++)
		if (drops[i].id == run->place.id)
			return false;
	return !(change->common.flags & GRAFITE_COMMIT_REPLACE);
}

/* A checksum is no proof, but it spares reading runs that have the same length and bounds. */
static int refuse_if_same(struct gf_device_change *change, const struct gf_put *put,
			  const struct gf_device_run *run)
{
	const struct grafite_store *store = change->common.store;
	struct grafite_description *other;
	bool same = true;
	int err;

	if (!run->is_new &&
	    !grafite_describe(store->device, run->keyspace, 0, run->place.id, &other)) {
		same = other->details->data_crc == put->info.data_crc;
		grafite_description_free(other);
	}
	err = compare(&change->store->io, put, run->place.offset, &same);
	if (err || !same || !stays(change, run))
		return err;
	return gf_fail(-EALREADY,
		       "%s: extent %" PRIu64
		       " has these very rows: give --again only if you want each of them twice",
		       store->name, run->place.id);
}

/* Gives the run its id, and finds what the keyspace has against it, before any byte is written. */
static int admit(struct gf_device_change *change, struct gf_put *put)
{
	const uint64_t digest = gf_bounds_digest(&put->info.bounds);
	const char *name = change->common.store->name;
	const bool has_id = put->flags & GRAFITE_PUT_ID;
	uint64_t greatest = 0;
	int err = 0;

	gf_for_each_run(run, &change->store->runs) {
		if (run->keyspace != change->keyspace)
			continue;
		greatest = MAX(greatest, run->place.id);
		if (has_id && run->place.id == put->place.id && stays(change, run))
			return gf_fail(-EEXIST,
				       "%s: id %" PRIu64
				       " is taken: choose another, or leave out --id",
				       name, put->place.id);
		if (run->digest == digest && run->place.length == put->place.length &&
		    run->place.length && !(put->flags & GRAFITE_PUT_AGAIN))
			err = refuse_if_same(change, put, run);
		if (err)
			return err;
	}
	if (!has_id && greatest == UINT64_MAX)
		return gf_fail(-ERANGE, "%s: the greatest id is taken: give --id", name);
	if (!has_id)
		put->place.id = greatest + 1;
	return 0;
}

static int put_bytes(struct gf_device_change *change, struct gf_put *put)
{
	struct grafite_place *place = &put->place;
	struct gf_io *io = &change->store->io;
	int err;

	place->length = put->info.data_length;
	err = admit(change, put) ?: gf_room_take(change->store, place, put->flags & GRAFITE_PUT_AT);
	for (uint64_t done = 0; done < place->length && !err; done += GF_IO_SIZE) {
		const size_t size = MIN(place->length - done, GF_IO_SIZE);

		err = fetch(put, done, io->buffer, size) ?:
			      gf_io_write(io, place->offset + done, size);
	}
	return err ?: gf_change_stage_checked(change, place, put->filter, GF_STAGE_PLACED);
}

/* A run whose filter is lost takes the types of the runs that it joins. */
static int put_unknown(struct gf_device_change *change, const struct gf_put *put)
{
	const struct grafite_store *store = change->common.store;
	enum grafite_group_type group_type;
	enum grafite_key_type key_type;
	int err;

	if (!(put->flags & GRAFITE_PUT_ALLOW_STALE))
		return gf_fail(-EINVAL, "%s: a run with no filter can only come in stale",
			       store->name);
	if (!change->has_types) {
		if (grafite_keyspace_types(store->device, change->keyspace, &key_type, &group_type))
			return gf_fail(-EINVAL,
				       "%s: no run has a filter, so the keys' type is unknown",
				       store->name);
		change->types = (struct gf_types){ (enum grafite_key_type)key_type,
						   (enum grafite_group_type)group_type };
	}
	err = gf_change_stage_bare(change, &put->place, change->types, GF_STAGE_STALE);
	return err ?: 1;
}

static int put_written(struct gf_device_change *change, struct gf_put *put)
{
	const char *name = change->common.store->name;
	struct grafite_place *place = &put->place;
	int err;

	place->length = place->length ?: put->info.data_length;
	if (place->length < put->info.data_length)
		return gf_fail(-EINVAL,
			       "%s: the filter was built from %" PRIu64 " bytes, not %" PRIu64
			       ": leave out --length",
			       name, put->info.data_length, place->length);
	if (!place->length && (put->info.nr_keys || !put->filter))
		return gf_fail(
			-EINVAL,
			"%s: the filter does not say how long its data is: give --length, its size to the byte, or build it with --fences",
			name);
	err = gf_room_check_place(change->store, place);
	if (err || !put->filter)
		return err ?: put_unknown(change, put);
	if ((put->flags & GRAFITE_PUT_UNCHECKED) || !place->length)
		return gf_change_stage(change, place, put->filter, 0);
	if (!put->info.has_data_crc)
		return gf_fail(
			-ENOMSG,
			"%s: the filter has no checksum to compare the data with: build it with --fences",
			name);
	err = gf_change_stage_checked(change, place, put->filter, 0);
	if (err != -EILSEQ)
		return err;
	if (put->flags & GRAFITE_PUT_ALLOW_STALE) {
		err = gf_change_unstage(change);
		if (!err)
			err = gf_change_stage(change, place, put->filter, GF_STAGE_STALE);
		return err ?: 1;
	}
	return gf_fail(
		err,
		"%s: the data at offset %" PRIu64
		" is not what the filter was built from: correct the offset or, if that is right, give --allow-stale and then run 'grafitectl repair'",
		name, place->offset);
}

int gf_device_put(struct grafite_change *common, struct gf_put *put)
{
	struct gf_device_change *change = (struct gf_device_change *)common;

	if (put->source == GF_PUT_FILE)
		return gf_fail(-EINVAL, "%s: only a directory takes a file as it is",
			       common->store->name);
	if (put->filter) {
		change->types = put->filter->core.shape.types;
		change->has_types = true;
	}
	return put->source == GF_PUT_WRITTEN ? put_written(change, put) : put_bytes(change, put);
}

// SPDX-License-Identifier: MIT
#include "room.h"

#include <sys/param.h>

/* Walks the stretches that no run has, each of which starts and ends on a block. */
struct gap {
	uint64_t start;
	uint64_t end;
	size_t next;
};

static bool next_gap(const struct array *runs, uint64_t limit, struct gap *gap)
{
	const struct gf_member *run = runs->items;
	uint64_t start = gap->end;

	for (; gap->next < runs->count && run[gap->next].place.offset < start + GF_BLOCK;
	     gap->next++)
		start = MAX(start, gf_whole_blocks(gf_member_end(&run[gap->next])));
	if (gap->next < runs->count)
		limit = MIN(limit, run[gap->next].place.offset);
	gap->start = start;
	gap->end = limit / GF_BLOCK * GF_BLOCK;
	return gap->start < gap->end;
}

int grafite_store_room(struct grafite_store *store, uint64_t *total, uint64_t *largest)
{
	struct grafite_info info;
	struct array runs = {};
	int err;

	if (store->is_directory)
		return gf_fail(-EISDIR, "%s: a directory's room is its filesystem's", store->name);
	err = gf_device_info(store, &info) ?: gf_runs_list(&runs, store);
	*total = 0;
	*largest = 0;
	for (struct gap gap = {}; !err && next_gap(&runs, info.device_size, &gap);) {
		*total += gap.end - gap.start;
		*largest = MAX(*largest, gap.end - gap.start);
	}
	free(runs.items);
	return err;
}

int gf_room_check_place(const struct gf_device_store *store, const struct grafite_place *place)
{
	const uint64_t size = store->info.device_size;

	if (place->offset % store->info.block_size)
		return gf_fail(-EINVAL,
			       "offset %" PRIu64 " is not a multiple of %s's block size, %u",
			       place->offset, store->common.name, store->info.block_size);
	if (place->length > size || place->offset > size - place->length)
		return gf_fail(-ERANGE,
			       "%" PRIu64 " bytes at offset %" PRIu64 " do not fit in the %" PRIu64
			       " of %s",
			       place->length, place->offset, size, store->common.name);
	return 0;
}

static int check_free(const struct gf_device_store *store, const struct grafite_place *place)
{
	gf_for_each_run(run, &store->runs) if (
		run->place.offset < place->offset + place->length &&
		gf_member_end(run) >
			place->offset) return gf_fail(-EINVAL,
						      "%s: %" PRIu64 " bytes at offset %" PRIu64
						      " would overwrite extent %" PRIu64
						      " of keyspace %" PRIu32
						      ", which has bytes %" PRIu64 " to %" PRIu64
						      ": choose another --at",
						      store->common.name, place->length,
						      place->offset, run->place.id, run->keyspace,
						      run->place.offset, gf_member_end(run) - 1);
	return 0;
}

static int find_room(struct gf_device_store *store, struct grafite_place *place)
{
	for (struct gap gap = {}; next_gap(&store->runs, store->info.device_size, &gap);) {
		place->offset = gap.start;
		if (place->length <= gap.end - gap.start)
			return 0;
	}
	return gf_fail(-ENOSPC,
		       "%s: has no %" PRIu64
		       " bytes free in one piece: split the file, or use a larger device",
		       store->common.name, place->length);
}

int gf_room_take(struct gf_device_store *store, struct grafite_place *place, bool is_given)
{
	const char *name = store->common.name;

	if (store->info.log_state == GRAFITE_LOG_NONE)
		return gf_fail(
			-EINVAL,
			"%s: is not formatted, so it would forget the run when it is closed: use a disk from 'grafitectl format', or write the rows yourself and load their filter",
			name);
	if (store->info.log_state != GRAFITE_LOG_OK && store->info.log_state != GRAFITE_LOG_FAILING)
		return gf_device_fail(&store->common, -EIO);
	if (is_given)
		return gf_room_check_place(store, place) ?: check_free(store, place);
	if (store->has_filesystem)
		return gf_fail(
			-EINVAL,
			"%s: is for a filesystem or the like, whose room no extent tells of: use a directory on it as the store",
			name);
	gf_runs_sort(&store->runs);
	return find_room(store, place);
}

// SPDX-License-Identifier: MIT
#include "room.h"

#include <grafite/disk.h>
#include <sys/param.h>

#include "record.h"

/* A search through other data takes ever longer steps, up to this part of the device. */
#define LONGEST_STEP_PART 1024

/* Walks the stretches of whole blocks that neither a run nor the roster has. Start with zeros. */
struct gap {
	uint64_t start;
	uint64_t end;
	size_t next;
};

static bool next_gap(const struct array *runs, const struct gf_roster *roster, uint64_t size,
		     struct gap *gap)
{
	const struct gf_device_run *run = runs->items;
	uint64_t start = gap->end, end = size;

	for (;; gap->next++) {
		if (start >= roster->start)
			start = MAX(start, roster->end);
		if (gap->next == runs->count || run[gap->next].place.offset >= start + GF_BLOCK)
			break;
		start = MAX(start, gf_whole_blocks(gf_run_end(&run[gap->next])));
	}
	if (gap->next < runs->count)
		end = run[gap->next].place.offset;
	if (start < roster->start)
		end = MIN(end, roster->start);
	gap->start = start;
	gap->end = end / GF_BLOCK * GF_BLOCK;
	return gap->start < gap->end;
}

int grafite_store_room(struct grafite_store *store, uint64_t *total, uint64_t *largest)
{
	struct gf_roster roster;
	struct grafite_info info;
	struct array runs = {};
	int err;

	if (store->is_directory)
		return gf_fail(-EISDIR, "%s: a directory's room is its filesystem's", store->name);
	*total = 0;
	*largest = 0;
	err = gf_device_info(store, &info);
	if (err || info.log_state != GRAFITE_LOG_OK || info.max_user_memory)
		return err;
	err = gf_runs_list(&runs, store);
	gf_roster_locate(&roster, info.formatted_size);
	for (struct gap gap = {}; !err && next_gap(&runs, &roster, info.device_size, &gap);) {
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
	const struct gf_device_run *run = gf_runs_find(&store->runs, place->offset, place->length);
	const struct gf_roster *roster = &store->roster;

	if (run)
		return gf_fail(-EINVAL,
			       "%s: %" PRIu64 " bytes at offset %" PRIu64
			       " would overwrite extent %" PRIu64 " of keyspace %" PRIu32
			       ", which has bytes %" PRIu64 " to %" PRIu64 ": choose another --at",
			       store->common.name, place->length, place->offset, run->place.id,
			       run->keyspace, run->place.offset, gf_run_end(run) - 1);
	if (place->offset < roster->end && place->offset + place->length > roster->start)
		return gf_fail(-EINVAL,
			       "%s: the roster has bytes %" PRIu64 " to %" PRIu64
			       ": choose another --at",
			       store->common.name, roster->start, roster->end - 1);
	return 0;
}

/**
 * struct search - a search for bytes that are blank, or that the store has claimed
 * @store: where
 * @size: how many
 * @from: where to begin
 * @may_read: otherwise only claimed bytes will do
 */
struct search {
	struct gf_device_store *store;
	uint64_t size;
	uint64_t from;
	bool may_read;
};

/* Moves @at past the bytes that may be written, up to @end. */
static int pass_usable(const struct search *search, uint64_t *at, uint64_t end)
{
	const struct gf_roster_head *head = &search->store->roster.head;

	while (*at < end) {
		uint64_t next_claim = end, blank = 0;
		int err = 0;

		for (size_t i = 0; i < le32toh(head->nr_claims); i++) {
			const uint64_t start = le64toh(head->claims[i].start);

			if (start <= *at && *at < le64toh(head->claims[i].end))
				blank = le64toh(head->claims[i].end) - *at;
			else if (start > *at)
				next_claim = MIN(next_claim, gf_whole_blocks(start));
		}
		if (!blank && search->may_read)
			err = gf_io_count_blank(&search->store->io, *at, next_claim - *at, &blank);
		if (err || !blank)
			return err;
		*at += blank;
	}
	return 0;
}

/* Gives 1 if it has set @offset, and otherwise 0 or a negative errno. */
static int search_gap(const struct search *search, const struct gap *gap, uint64_t *offset)
{
	const uint64_t longest = search->store->info.device_size / LONGEST_STEP_PART;
	const uint64_t first = MAX(gap->start, search->from);

	for (uint64_t start = first; start + search->size <= gap->end;) {
		uint64_t at = start;
		const int err = pass_usable(search, &at, start + search->size);

		*offset = start;
		if (err || at >= start + search->size)
			return err ?: 1;
		start = gf_whole_blocks(at + 1 + MIN((at - first) / 8, longest));
	}
	return 0;
}

static int search_all(const struct search *search, uint64_t *offset)
{
	const struct gf_device_store *store = search->store;
	struct gap gap = {};
	int ret = 0;

	while (!ret && next_gap(&store->runs, &store->roster, store->info.device_size, &gap))
		ret = search_gap(search, &gap, offset);
	return ret;
}

/*
 * In front of the last claim, what is neither claimed nor a run is mostly other data. So that is
 * read only if there is no room without it.
 */
static int find_room(struct gf_device_store *store, struct grafite_place *place)
{
	const struct gf_roster_head *head = &store->roster.head;
	struct search search = { store, .size = gf_whole_blocks(place->length) };
	uint64_t last_claim = 0;
	int ret = 0;

	for (size_t i = 0; i < le32toh(head->nr_claims); i++)
		last_claim = MAX(last_claim, gf_whole_blocks(le64toh(head->claims[i].start)));
	gf_runs_sort(&store->runs);
	for (int round = 0; round < 3 && !ret; round++) {
		search.may_read = round > 0;
		search.from = round == 1 ? last_claim : 0;
		if (round == 1 || last_claim)
			ret = search_all(&search, &place->offset);
	}
	if (ret)
		return ret < 0 ? ret : 0;
	return gf_fail(
		-ENOSPC,
		"%s: has no %" PRIu64
		" bytes free in one piece: split the file, compact, or grow the disk. If 'grafitectl status' shows more room, that holds data which the store did not write: only if you need none of it, open the disk with --reclaim",
		store->common.name, place->length);
}

static int check_usable(const struct gf_device_store *store, bool needs_room)
{
	if (store->info.log_state == GRAFITE_LOG_NONE)
		return gf_fail(
			-EINVAL,
			"%s: is not formatted, so it would forget the run when it is closed: use a disk from 'grafitectl format', or write the rows yourself and load their filter",
			store->common.name);
	if (gf_has_lost_runs(&store->info) || store->info.log_state == GRAFITE_LOG_DETACHED)
		return gf_device_fail(&store->common, -EIO);
	if (needs_room && store->has_filesystem)
		return gf_fail(
			-EINVAL,
			"%s: is for a filesystem or the like, whose room no extent tells of: use a directory on it as the store",
			store->common.name);
	return 0;
}

int gf_room_take(struct gf_device_store *store, struct grafite_place *place, bool is_given)
{
	int err = check_usable(store, !is_given);

	if (!err && is_given)
		err = gf_room_check_place(store, place) ?: check_free(store, place);
	else if (!err)
		err = gf_record_all(store, false) ?: find_room(store, place);
	return err ?: gf_record_claim(store, place->offset, place->length);
}

int grafite_store_reclaim(struct grafite_store *common)
{
	struct gf_device_store *store = gf_device_store(common);
	int err = gf_store_check_writable(common);

	if (!err && common->is_directory)
		err = gf_fail(-EISDIR, "%s: a directory's room is its filesystem's", common->name);
	if (!err)
		err = gf_device_lock(store);
	if (err)
		return err;
	err = check_usable(store, true) ?: gf_record_all(store, true);
	if (!err)
		err = gf_record_claim(store, 0, store->info.device_size);
	gf_device_unlock(store);
	return err;
}

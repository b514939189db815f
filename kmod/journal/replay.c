// SPDX-License-Identifier: GPL-2.0
#include <linux/dm-grafite.h>

#include "catalog/ids.h"
#include "record.h"
#include "replay.h"
#include "write.h"

/**
 * struct replay - a replay under way
 * @namespace: where to
 * @area: where from
 * @log: which part of it
 * @data: where the extents must lie
 * @position: the next byte to read
 * @buffer_start: the byte that the area's buffer begins with
 * @buffer_end: the first one that it lacks
 * @chain: the checksum of the last record
 * @staged: the extents of the next commit
 * @drops: the ids that it drops
 * @nr_drops: how many
 * @max_drops: the room there
 * @pending: a record of that commit has been read
 * @spoilt: one of them could not be used
 * @faithful: nothing has been left out so far
 * @live: the sum of gf_log_growth()
 */
struct replay {
	struct gf_namespace *namespace;
	struct gf_area *area;
	const struct gf_log *log;
	const struct gf_data_place *data;

	u64 position;
	u64 buffer_start;
	u64 buffer_end;
	u32 chain;

	struct gf_staged staged;
	u64 *drops;
	u32 nr_drops;
	u32 max_drops;
	bool pending;
	bool spoilt;

	bool faithful;
	u64 live;
};

static int fill_buffer(struct replay *replay)
{
	const u64 start = round_down(replay->position, GRAFITE_LOG_BLOCK);
	const u32 size = min_t(u64, replay->log->end - start, GF_AREA_BUFFER);
	const int err = gf_area_io(replay->area, REQ_OP_READ, start, size);

	if (err)
		return err;
	replay->buffer_start = start;
	replay->buffer_end = start + size;
	return 0;
}

static int get_bytes(struct replay *replay, void *to, u32 size)
{
	if (size > replay->log->end - replay->position)
		return -EBADMSG;
	while (size) {
		u32 piece;

		if (replay->position >= replay->buffer_end && fill_buffer(replay))
			return -EIO;
		piece = min_t(u64, size, replay->buffer_end - replay->position);
		memcpy(to, replay->area->buffer + (replay->position - replay->buffer_start), piece);
		replay->position += piece;
		to += piece;
		size -= piece;
	}
	return 0;
}

static int get_body(struct replay *replay, const struct grafite_log_record *record, void *body)
{
	const int err = get_bytes(replay, body, le32_to_cpu(record->body_size));

	if (!err && gf_body_checksum(body) != record->body_crc)
		return -EBADMSG;
	return err;
}

static struct gf_types types_of(const struct grafite_log_record *record)
{
	return (struct gf_types){ record->key_type, record->group_type };
}

static int get_bounds(struct replay *replay, const struct grafite_log_record *record,
		      struct gf_filter *filter)
{
	struct gf_disk_bounds body;
	struct grafite_range bounds;

	if (le32_to_cpu(record->body_size) != sizeof(body) || get_body(replay, record, &body))
		return -EBADMSG;
	bounds = (struct grafite_range){ gf_key_from_disk(&body.lo), gf_key_from_disk(&body.hi) };
	return gf_filter_from_bounds(filter, &bounds, types_of(record));
}

static int get_image(struct replay *replay, const struct grafite_log_record *record,
		     struct gf_filter *filter)
{
	struct gf_quota *quota = replay->namespace->quota;
	const u32 size = le32_to_cpu(record->body_size);
	const char *why;
	u8 *image;

	if (size < GRAFITE_LOG_CHECKED_BODY)
		return -EBADMSG;
	if (gf_quota_charge(quota, gf_cost_of_bytes(size)))
		return -EDQUOT;
	image = gf_alloc(size);
	if (image && !get_body(replay, record, image) && !gf_image_load(filter, image, size, &why))
		return 0;

	gf_free(image);
	gf_quota_refund(quota, gf_cost_of_bytes(size));
	*filter = (struct gf_filter){};
	return -EBADMSG;
}

static int fill_and_stage(struct replay *replay, const struct grafite_log_record *record,
			  struct gf_extent *extent)
{
	int err;

	if (record->type == GRAFITE_RECORD_IMAGE)
		err = get_image(replay, record, &extent->filter);
	else
		err = get_bounds(replay, record, &extent->filter);
	if (err)
		return err;

	extent->id = le64_to_cpu(record->id);
	extent->added = le64_to_cpu(record->version);
	extent->offset = le64_to_cpu(record->offset);
	extent->length = le64_to_cpu(record->length);
	extent->expect_stale = record->flags & GRAFITE_RECORD_IS_STALE;
	extent->guarded = !extent->expect_stale;
	err = gf_check_place(extent->offset, extent->length, replay->data->size,
			     bdev_logical_block_size(replay->data->bdev));
	if (err)
		return err;
	err = gf_extent_check_length(extent);
	if (err)
		return err;
	return gf_staged_add(&replay->staged, replay->namespace->pool, extent);
}

static int take_extent(struct replay *replay, const struct grafite_log_record *record)
{
	struct gf_pool *pool = replay->namespace->pool;
	struct gf_extent *extent = gf_pool_new_extent(pool, replay->namespace->quota);
	int err;

	if (IS_ERR(extent))
		return PTR_ERR(extent);
	err = fill_and_stage(replay, record, extent);
	if (err)
		gf_staged_reject(pool, extent);
	return err;
}

static int take_drop(struct replay *replay, u64 id)
{
	if (replay->nr_drops == GRAFITE_MAX_EXTENTS)
		return -E2BIG;
	if (replay->nr_drops == replay->max_drops) {
		const u32 room = max(2 * replay->max_drops, 64U);
		u64 *drops = gf_alloc(array_size(room, sizeof(*drops)));

		if (!drops)
			return -ENOMEM;
		if (replay->nr_drops)
			memcpy(drops, replay->drops, replay->nr_drops * sizeof(*drops));
		gf_free(replay->drops);
		replay->drops = drops;
		replay->max_drops = room;
	}
	replay->drops[replay->nr_drops++] = id;
	return 0;
}

static int count_growth(const struct gf_commit *commit, void *context)
{
	struct replay *replay = context;

	replay->live += gf_log_growth(commit);
	return 0;
}

/* Makes a change with what is pending, and begins the next. */
static int make(struct replay *replay, struct gf_change change)
{
	int err = -EBADMSG;

	change.drops = replay->drops;
	change.nr_drops = replay->nr_drops;
	change.record = count_growth;
	change.context = replay;
	if (!replay->spoilt)
		err = gf_commit(replay->namespace, &replay->staged, &change);

	gf_staged_discard_all(&replay->staged, replay->namespace->pool);
	replay->nr_drops = 0;
	replay->pending = false;
	replay->spoilt = false;
	return err;
}

static int damage(struct replay *replay, u32 keyspace)
{
	return make(replay, (struct gf_change){ .keyspace = keyspace, .kind = GF_DAMAGE });
}

static int take_commit(struct replay *replay, const struct grafite_log_record *record)
{
	const struct gf_version version = { .number = le64_to_cpu(record->version),
					    .types = types_of(record) };
	struct gf_change change = { .keyspace = le32_to_cpu(record->keyspace),
				    .replayed = &version };

	if (version.number > replay->log->greatest_version ||
	    !gf_types_valid(version.types, (struct grafite_key){}))
		replay->spoilt = true;
	if (record->flags & GRAFITE_RECORD_REPLACES)
		change.kind = GF_REPLACE;
	return make(replay, change);
}

static int take_mark(struct replay *replay, u32 number, u64 id)
{
	struct gf_keyspace *keyspace = gf_namespace_find(replay->namespace, number);
	struct gf_extent *extent;

	if (!keyspace)
		return -ENODATA;
	extent = gf_ids_find(&keyspace->ids, id, keyspace->latest.number);
	if (extent)
		gf_watch_mark(&keyspace->pool->watch, extent);
	gf_keyspace_put(keyspace);
	if (!extent)
		return -ENOENT;
	return 0;
}

/* Deals with a record that belongs to the next commit. */
static void take_part(struct replay *replay, const struct grafite_log_record *record)
{
	replay->pending = true;
	if (replay->spoilt)
		return;
	if (record->type == GRAFITE_RECORD_DROP)
		replay->spoilt = take_drop(replay, le64_to_cpu(record->id));
	else
		replay->spoilt = take_extent(replay, record);
}

/* Returns false if the record leaves no keyspace to be trusted. */
static bool take_record(struct replay *replay, const struct grafite_log_record *record)
{
	const u32 keyspace = le32_to_cpu(record->keyspace);
	int err;

	switch (record->type) {
	case GRAFITE_RECORD_DROP:
	case GRAFITE_RECORD_IMAGE:
	case GRAFITE_RECORD_BOUNDS:
		take_part(replay, record);
		return true;
	case GRAFITE_RECORD_COMMIT:
		err = take_commit(replay, record);
		break;
	case GRAFITE_RECORD_REMOVE:
		err = make(replay, (struct gf_change){ .keyspace = keyspace, .kind = GF_REMOVE });
		break;
	case GRAFITE_RECORD_DAMAGE:
		err = damage(replay, keyspace);
		break;
	case GRAFITE_RECORD_STALE:
		if (replay->pending)
			return false;
		err = take_mark(replay, keyspace, le64_to_cpu(record->id));
		break;
	case GRAFITE_RECORD_END:
		return !replay->pending;
	default:
		return false;
	}
	if (!err)
		return true;
	replay->faithful = false;
	return !damage(replay, keyspace);
}

static bool get_record(struct replay *replay, struct grafite_log_record *record)
{
	if (get_bytes(replay, record, sizeof(*record)))
		return false;
	replay->chain = gf_record_checksum(record, replay->chain);
	return replay->chain == le32_to_cpu(record->crc) && !record->reserved &&
	       !(record->flags & ~(GRAFITE_RECORD_IS_STALE | GRAFITE_RECORD_REPLACES)) &&
	       le32_to_cpu(record->body_size) <= replay->log->end - replay->position;
}

static bool take_all(struct replay *replay)
{
	while (replay->position < replay->log->end) {
		struct grafite_log_record record;
		u64 next;

		if (!get_record(replay, &record))
			return false;
		next = replay->position + le32_to_cpu(record.body_size);
		if (record.type == GRAFITE_RECORD_END)
			next = round_up(next, GRAFITE_LOG_BLOCK);
		if (!take_record(replay, &record))
			return false;
		replay->position = next;
		cond_resched();
	}
	return replay->chain == replay->log->last_chain && !replay->pending;
}

static void damage_all(struct replay *replay)
{
	struct gf_keyspace *keyspace;

	/* This only discards what is pending. */
	replay->spoilt = true;
	make(replay, (struct gf_change){});
	/* To damage a keyspace that exists takes no memory, and cannot fail. */
	gf_namespace_for_each(keyspace, replay->namespace)
		WARN_ON_ONCE(damage(replay, keyspace->number));
}

bool gf_replay(struct gf_namespace *namespace, struct gf_area *area, const struct gf_log *log,
	       const struct gf_data_place *data, u64 *live)
{
	struct replay replay = {
		.namespace = namespace,
		.area = area,
		.log = log,
		.data = data,
		.position = log->start,
		.chain = log->first_chain,
		.faithful = true,
	};
	struct gf_keyspace *keyspace;
	bool whole;

	gf_staged_init(&replay.staged);
	whole = take_all(&replay);
	if (!whole)
		damage_all(&replay);
	gf_free(replay.drops);

	/* No version may come a second time, even if its record is gone. */
	namespace->floor = log->greatest_version;
	gf_namespace_for_each(keyspace, namespace) {
		if (keyspace->latest.damaged)
			keyspace->floor = log->greatest_version;
		else
			keyspace->floor = 0;
	}
	namespace->incomplete = log->incomplete || !whole;
	*live = replay.live;
	return whole && replay.faithful;
}

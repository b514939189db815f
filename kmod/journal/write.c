// SPDX-License-Identifier: GPL-2.0
#include <linux/random.h>

#include "catalog/ids.h"
#include "record.h"
#include "write.h"

/**
 * struct writer - records on their way to the area
 * @area: the area
 * @log: the log so far. Its end is where the buffer goes.
 * @buffered: the bytes in the area's buffer
 * @err: the first failure. Nothing is written after it.
 */
struct writer {
	struct gf_area *area;
	struct gf_log log;
	u32 buffered;
	int err;
};

static void drain(struct writer *writer)
{
	struct gf_area *area = writer->area;
	const u32 size = round_up(writer->buffered, GRAFITE_LOG_BLOCK);

	if (writer->err || !size)
		return;
	memset(area->buffer + writer->buffered, 0, size - writer->buffered);
	if (writer->log.end + size - writer->log.start > gf_area_half(area))
		writer->err = -ENOSPC;
	else
		writer->err = gf_area_io(area, REQ_OP_WRITE, writer->log.end, size);
	writer->log.end += size;
	writer->buffered = 0;
}

static void put_bytes(struct writer *writer, const void *bytes, u32 size)
{
	while (size && !writer->err) {
		const u32 piece = min_t(u32, size, GF_AREA_BUFFER - writer->buffered);

		memcpy(writer->area->buffer + writer->buffered, bytes, piece);
		writer->buffered += piece;
		bytes += piece;
		size -= piece;
		if (writer->buffered == GF_AREA_BUFFER)
			drain(writer);
	}
}

static void put_record(struct writer *writer, struct grafite_log_record *record)
{
	writer->log.last_chain = gf_record_checksum(record, writer->log.last_chain);
	record->crc = cpu_to_le32(writer->log.last_chain);
	put_bytes(writer, record, sizeof(*record));
	cond_resched();
}

static void put_id(struct writer *writer, enum grafite_log_type type, u32 keyspace, u64 id)
{
	struct grafite_log_record record = {
		.type = type,
		.keyspace = cpu_to_le32(keyspace),
		.id = cpu_to_le64(id),
	};

	put_record(writer, &record);
}

static void put_extent(struct writer *writer, u32 keyspace, const struct gf_extent *extent,
		       u64 added)
{
	const struct gf_shape *shape = &extent->filter.shape;
	const struct gf_disk_bounds bounds = { gf_key_to_disk(shape->bounds.lo),
					       gf_key_to_disk(shape->bounds.hi) };
	const void *body = extent->filter.image;
	struct grafite_log_record record = {
		.type = GRAFITE_RECORD_IMAGE,
		.key_type = shape->types.key,
		.group_type = shape->types.group,
		.keyspace = cpu_to_le32(keyspace),
		.id = cpu_to_le64(extent->id),
		.version = cpu_to_le64(added),
		.offset = cpu_to_le64(extent->offset),
		.length = cpu_to_le64(extent->length),
		.body_size = cpu_to_le32(gf_body_size(extent)),
	};

	if (!body) {
		record.type = GRAFITE_RECORD_BOUNDS;
		body = &bounds;
	}
	/* A write that comes after this look waits for a mark of its own. */
	if (READ_ONCE(extent->written))
		record.flags = GRAFITE_RECORD_IS_STALE;
	record.body_crc = gf_body_checksum(body);
	put_record(writer, &record);
	put_bytes(writer, body, gf_body_size(extent));
}

static void put_staged(struct writer *writer, const struct gf_commit *commit)
{
	const struct gf_extent *extent;

	gf_ids_for_each(extent, commit->staged)
		put_extent(writer, commit->keyspace->number, extent, commit->next.number);
}

/* Ends the records of a commit that leaves a keyspace with @version. */
static void put_version(struct writer *writer, u32 keyspace, const struct gf_version *version,
			bool replaces)
{
	struct grafite_log_record record = { .keyspace = cpu_to_le32(keyspace) };

	if (version->damaged) {
		record.type = GRAFITE_RECORD_DAMAGE;
	} else if (!version->number) {
		record.type = GRAFITE_RECORD_REMOVE;
	} else {
		record.type = GRAFITE_RECORD_COMMIT;
		record.version = cpu_to_le64(version->number);
		record.key_type = version->types.key;
		record.group_type = version->types.group;
		if (replaces)
			record.flags = GRAFITE_RECORD_REPLACES;
	}
	writer->log.greatest_version = max(writer->log.greatest_version, version->number);
	put_record(writer, &record);
}

static void put_commit(struct writer *writer, const struct gf_commit *commit)
{
	const struct gf_change *change = commit->change;

	if (change->kind == GF_AMEND)
		for (u32 i = 0; i < change->nr_drops; i++)
			put_id(writer, GRAFITE_RECORD_DROP, change->keyspace, change->drops[i]);
	put_staged(writer, commit);
	put_version(writer, change->keyspace, &commit->next, change->kind == GF_REPLACE);
}

/* Each batch ends its block, so that no write touches a block with acknowledged records. */
static int finish(struct writer *writer, struct gf_log *log)
{
	put_id(writer, GRAFITE_RECORD_END, 0, 0);
	drain(writer);
	if (!writer->err)
		*log = writer->log;
	return writer->err;
}

int gf_log_append(struct gf_log *log, struct gf_area *area, const struct gf_commit *commit,
		  const struct list_head *marks)
{
	struct writer writer = { .area = area, .log = *log };
	const struct gf_extent *extent;

	list_for_each_entry(extent, marks, wait_link)
		put_id(&writer, GRAFITE_RECORD_STALE, extent->marks->keyspace, extent->id);
	if (commit)
		put_commit(&writer, commit);
	return finish(&writer, log);
}

static void put_extents_in(struct writer *writer, struct gf_keyspace *keyspace, u64 version)
{
	const struct gf_extent *extent;

	lockdep_assert_held(&keyspace->update);
	gf_ids_for_each(extent, &keyspace->ids) {
		if (gf_extent_is_in(extent, version))
			put_extent(writer, keyspace->number, extent, extent->added);
		cond_resched();
	}
}

static void put_keyspace_after(struct writer *writer, const struct gf_commit *commit)
{
	if (!gf_version_exists(&commit->next))
		return;
	put_extents_in(writer, commit->keyspace, commit->next.number);
	put_staged(writer, commit);
	put_version(writer, commit->keyspace->number, &commit->next, true);
}

static void put_keyspace(struct writer *writer, struct gf_keyspace *keyspace)
{
	/* Only this worker ever holds two of these. */
	mutex_lock_nested(&keyspace->update, SINGLE_DEPTH_NESTING);
	put_extents_in(writer, keyspace, keyspace->latest.number);
	put_version(writer, keyspace->number, &keyspace->latest, true);
	mutex_unlock(&keyspace->update);
}

int gf_log_switch(struct gf_log *log, struct gf_area *area, struct gf_namespace *namespace,
		  const struct gf_commit *commit)
{
	struct writer writer = { .area = area, .log = *log };
	struct gf_keyspace *keyspace;

	writer.log.start = gf_area_other_half(area, log->start);
	writer.log.end = writer.log.start;
	/* So that no record of an earlier log in this half can pass for one of this log. */
	writer.log.first_chain = get_random_u32();
	writer.log.last_chain = writer.log.first_chain;

	gf_namespace_for_each(keyspace, namespace) {
		if (commit && keyspace == commit->keyspace)
			put_keyspace_after(&writer, commit);
		else
			put_keyspace(&writer, keyspace);
	}
	return finish(&writer, log);
}

s64 gf_log_growth(const struct gf_commit *commit)
{
	const s64 record_size = sizeof(struct grafite_log_record);
	const struct gf_extent *extent;
	s64 growth = 0;

	if (gf_version_exists(&commit->next))
		growth += record_size;
	if (gf_version_exists(&commit->keyspace->latest))
		growth -= record_size;
	gf_ids_for_each(extent, commit->staged) {
		growth += record_size + gf_body_size(extent);
		cond_resched();
	}
	list_for_each_entry(extent, &commit->dropped, dropped_link) {
		growth -= record_size + gf_body_size(extent);
		cond_resched();
	}
	return growth;
}

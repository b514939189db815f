// SPDX-License-Identifier: MIT
#include "roster.h"

#include <endian.h>
#include <sys/param.h>
#include <zlib.h>

#include "lib/store/failure.h"

#define MAGIC "GRAFRUN\x01"
#define NR_HEADS 2
#define HEADS_SIZE (NR_HEADS * GF_BLOCK)

/* It takes this part of the data, which lists more runs than the default area has room for. */
#define PART 128
#define LEAST_SIZE (UINT64_C(256) << 10)
#define GREATEST_SIZE (UINT64_C(128) << 20)

_Static_assert(sizeof(struct gf_roster_head) == GF_BLOCK, "a head is one block");

void gf_roster_locate(struct gf_roster *roster, uint64_t formatted_size)
{
	uint64_t size = MIN(MAX(formatted_size / PART, LEAST_SIZE), GREATEST_SIZE);

	if (formatted_size < 2 * LEAST_SIZE)
		size = 0;
	roster->end = formatted_size / GF_BLOCK * GF_BLOCK;
	roster->start = roster->end - size / HEADS_SIZE * HEADS_SIZE;
}

static uint64_t half_size(const struct gf_roster *roster)
{
	return (roster->end - roster->start - HEADS_SIZE) / 2;
}

static uint64_t list_start(const struct gf_roster *roster)
{
	return roster->start + HEADS_SIZE + (roster->head.half ? half_size(roster) : 0);
}

static __le32 checksum(const struct gf_roster_head *head)
{
	const size_t from = offsetof(struct gf_roster_head, flags);

	return htole32(crc32_z(0, (const Bytef *)head + from, sizeof(*head) - from));
}

static bool is_good(const struct gf_roster *roster, const struct gf_roster_head *head)
{
	return !memcmp(head->magic, MAGIC, sizeof(head->magic)) && head->crc == checksum(head) &&
	       head->disk_id == roster->head.disk_id && le32toh(head->nr_claims) <= GF_MAX_CLAIMS &&
	       le64toh(head->list_size) <= half_size(roster) &&
	       !(le64toh(head->list_size) % GF_BLOCK);
}

int gf_roster_open(struct gf_roster *roster, struct gf_io *io, uint64_t disk_id, uint64_t history)
{
	const struct gf_roster_head *heads = (struct gf_roster_head *)io->buffer;
	unsigned int latest, chosen;
	bool good[NR_HEADS];
	int err;

	*roster = (struct gf_roster){
		.io = io,
		.start = roster->start,
		.end = roster->end,
		.head = { MAGIC, .flags = htole32(GF_ROSTER_PARTIAL), .disk_id = htole64(disk_id),
			  .history = htole64(~history) },
		.flags = GF_ROSTER_BEHIND | GF_ROSTER_PARTIAL,
	};
	if (roster->start == roster->end)
		return 0;
	err = gf_io_read(io, roster->start, HEADS_SIZE);
	if (err)
		return err;
	good[0] = is_good(roster, &heads[0]);
	good[1] = is_good(roster, &heads[1]);
	latest = !good[0] || (good[1] && le64toh(heads[1].serial) > le64toh(heads[0].serial));
	if (!good[latest])
		return 0;

	chosen = latest;
	if (le64toh(heads[latest].history) != history && good[!latest] &&
	    le64toh(heads[!latest].history) == history)
		chosen = !latest;
	roster->head = heads[chosen];
	roster->head.serial = heads[latest].serial;
	roster->head.nr_claims = heads[latest].nr_claims;
	memcpy(roster->head.claims, heads[latest].claims, sizeof(heads->claims));
	roster->spare = !chosen;
	roster->exists = true;
	roster->is_current = le64toh(roster->head.history) == history;
	/* With a bad head, that may be the one that was in force. */
	if (roster->is_current || good[!latest])
		roster->flags = le32toh(roster->head.flags);
	if (!roster->is_current)
		roster->flags |= GF_ROSTER_BEHIND;
	return 0;
}

int gf_roster_read(struct gf_roster *roster, struct array *list)
{
	const uint64_t size = le64toh(roster->head.list_size);

	if (!array_reserve(list, size, 1))
		return gf_fail_memory();
	while (list->count < size) {
		const size_t piece = MIN(size - list->count, GF_IO_SIZE);

		if (gf_io_read(roster->io, list_start(roster) + list->count, piece))
			break;
		memcpy((char *)list->items + list->count, roster->io->buffer, piece);
		list->count += piece;
	}
	if (list->count < size || crc32_z(0, list->items, size) != le32toh(roster->head.list_crc)) {
		list->count = 0;
		roster->flags = GF_ROSTER_BEHIND | GF_ROSTER_PARTIAL;
	}
	return 0;
}

static uint64_t size_of(const struct gf_roster_claim *claim)
{
	return le64toh(claim->end) - le64toh(claim->start);
}

void gf_roster_claim(struct gf_roster *roster, uint64_t start, uint64_t end)
{
	struct gf_roster_claim *claims = roster->head.claims;
	size_t count = 0, smallest = 0;

	for (size_t i = 0; i < le32toh(roster->head.nr_claims); i++) {
		if (le64toh(claims[i].start) <= end && le64toh(claims[i].end) >= start) {
			start = MIN(start, le64toh(claims[i].start));
			end = MAX(end, le64toh(claims[i].end));
			continue;
		}
		claims[count] = claims[i];
		if (size_of(&claims[count]) < size_of(&claims[smallest]))
			smallest = count;
		count++;
	}
	claims[count < GF_MAX_CLAIMS ? count++ : smallest] =
		(struct gf_roster_claim){ htole64(start), htole64(end) };
	roster->head.nr_claims = htole32(count);
}

int gf_roster_save(struct gf_roster *roster)
{
	struct gf_roster_head *head = &roster->head;

	head->serial = htole64(le64toh(head->serial) + 1);
	head->crc = checksum(head);
	memcpy(roster->io->buffer, head, sizeof(*head));
	return gf_io_write(roster->io, roster->start + roster->spare * GF_BLOCK, sizeof(*head));
}

bool gf_roster_has_room(const struct gf_roster *roster, size_t more)
{
	return more <= half_size(roster) - le64toh(roster->head.list_size);
}

/* Zeros fill the last block, so that no later write touches one that is in force. */
static int write_list(struct gf_roster *roster, const struct array *more)
{
	struct gf_roster_head *head = &roster->head;
	char *buffer = roster->io->buffer;
	int err = 0;

	for (size_t done = 0; done < more->count && !err; done += GF_IO_SIZE) {
		const size_t piece = MIN(more->count - done, GF_IO_SIZE);
		const size_t whole = gf_whole_blocks(piece);

		memcpy(buffer, (const char *)more->items + done, piece);
		memset(buffer + piece, 0, whole - piece);
		err = gf_io_write(roster->io, list_start(roster) + le64toh(head->list_size), whole);
		head->list_crc = htole32(crc32_z(le32toh(head->list_crc), (Bytef *)buffer, whole));
		head->list_size = htole64(le64toh(head->list_size) + whole);
	}
	return err;
}

int gf_roster_append(struct gf_roster *roster, const struct array *more, uint64_t history)
{
	roster->head.history = htole64(history);
	return write_list(roster, more) ?: gf_roster_save(roster);
}

int gf_roster_replace(struct gf_roster *roster, const struct array *list, uint64_t history,
		      uint32_t flags)
{
	struct gf_roster_head *head = &roster->head;
	const bool fits = list->count <= half_size(roster);
	int err = 0;

	if (fits) {
		head->half = htole32(!head->half);
		head->list_size = 0;
		head->list_crc = 0;
		err = write_list(roster, list) ?: gf_io_flush(roster->io);
	}
	head->history = htole64(fits ? history : ~history);
	head->flags = htole32(fits ? flags : GF_ROSTER_PARTIAL);
	if (!err)
		err = gf_roster_save(roster) ?: gf_io_flush(roster->io);
	roster->spare = !roster->spare;
	roster->exists = true;
	roster->is_current = fits;
	return err;
}

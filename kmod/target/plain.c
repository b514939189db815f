// SPDX-License-Identifier: GPL-2.0
#include <linux/device-mapper.h>

#include "plain.h"

static void count_piece(struct gf_catalog *catalog, unsigned int sectors, bool hole)
{
	gf_pool_count(&catalog->pool, GF_PLAIN_BYTES, to_bytes(sectors));
	if (hole) {
		gf_pool_count(&catalog->pool, GF_PLAIN_BYTES_SKIPPED, to_bytes(sectors));
		gf_pool_count(&catalog->pool, GF_PLAIN_HOLES, 1);
	}
}

/* Counts what @bio would skip, and leaves it whole. */
static void observe_read(struct gf_catalog *catalog, const struct bio *bio)
{
	const sector_t end = bio_end_sector(bio);
	unsigned int count;
	bool hole;

	for (sector_t sector = bio->bi_iter.bi_sector; sector < end; sector += count) {
		count = gf_occupancy_piece(catalog->occupancy, sector, end - sector, &hole);
		count_piece(catalog, count, hole);
	}
}

/* Cuts @bio to its first piece, and completes it if that is a hole. The rest comes again. */
static bool skip_read(struct gf_catalog *catalog, struct bio *bio)
{
	bool hole;
	unsigned int count = gf_occupancy_piece(catalog->occupancy, bio->bi_iter.bi_sector,
						bio_sectors(bio), &hole);

	if (count < bio_sectors(bio))
		dm_accept_partial_bio(bio, count);
	count_piece(catalog, count, hole);
	if (hole) {
		zero_fill_bio(bio);
		bio_endio(bio);
	}
	return hole;
}

bool gf_plain_map(struct gf_catalog *catalog, struct bio *bio)
{
	if (bio_op(bio) == REQ_OP_WRITE)
		gf_occupancy_note_write(catalog->occupancy, bio->bi_iter.bi_sector,
					bio_sectors(bio));
	if (bio_op(bio) != REQ_OP_READ)
		return false;
	if (catalog->settings.plain_reads == GRAFITE_PLAIN_READS_ON)
		return skip_read(catalog, bio);
	observe_read(catalog, bio);
	return false;
}

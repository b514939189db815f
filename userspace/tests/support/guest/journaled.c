// SPDX-License-Identifier: MIT
#include "journaled.h"

#include <zlib.h>

void area_mend(void)
{
	mapper_set(OTHER, AREA_SECTORS "linear " AREA_PLACE);
}

void journaled_create(void)
{
	area_mend();
	area_format(DISK, OTHER_PATH, SEPARATE_GEOMETRY, 1);
	store_create_from(JOURNALED_TABLE);
}

void journaled_reopen(const char *table)
{
	store_close();
	mapper_remove(STORE);
	store_create_from(table);
}

void journaled_cleanup(void)
{
	if (mapper_info(OTHER).exists)
		area_mend();
	store_cleanup();
	area_unformat(DISK);
}

uint32_t fingerprint(uint32_t keyspace)
{
	struct grafite_listing *listing;
	uint32_t crc;

	CHECK_EQ(grafite_list(store.device, keyspace, &listing), 0);
	crc = crc32(0, (const Bytef *)listing, offsetof(struct grafite_listing, extents));
	crc = crc32(crc, (const Bytef *)listing->extents,
		    listing->nr_extents * sizeof(*listing->extents));
	grafite_listing_free(listing);
	return crc;
}

uint16_t flags_of(uint64_t id)
{
	struct grafite_description *extent;
	uint16_t flags;

	CHECK_EQ(grafite_describe(store.device, 0, 0, id, &extent), 0);
	flags = extent->details->extent.flags;
	grafite_description_free(extent);
	return flags;
}

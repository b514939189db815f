// SPDX-License-Identifier: MIT
/* Any bytes as the map of a scan. If it is accepted, its filter must keep all its data. */
#include "fuzz.h"
#include "input/map-file.h"

#define BACKING_SIZE 1000000

static void write_seeds(void)
{
	WRITE_SEED("[{ \"start\": 0, \"length\": 65536, \"zero\": false, \"offset\": 0},\n"
		   "{ \"start\": 65536, \"length\": 900000, \"zero\": true, \"data\": false},\n"
		   "{ \"start\": 965536, \"length\": 34464, \"zero\": false}]\n");
	WRITE_SEED("[{ \"offset\": 0, \"length\": 9000, \"type\": 0, \"description\": \"data\"},\n"
		   "{ \"offset\": 9000, \"length\": 990999, \"type\": 3,\n"
		   "\"description\": \"hole,zero\"}]");
}

static void check_filter(const struct occupancy *occupancy)
{
	const struct stretch *stretches = occupancy->stretches.items;
	struct occupancy_filter built;

	assert(!occupancy_build(occupancy, GRAFITE_DEFAULT_MAX_MEMORY, &built));
	assert(built.skipped == built.empty);
	for (size_t i = 0; i < occupancy->stretches.count; i++) {
		assert(!i || stretches[i].first > stretches[i - 1].end);
		assert(stretches[i].first < stretches[i].end && stretches[i].end <= built.blocks);
		for (uint64_t block = stretches[i].first; block < stretches[i].end; block++) {
			const struct grafite_range range = grafite_range_of(0, block, block);

			assert(grafite_probe(built.filter, &range) == 1);
		}
	}
	grafite_filter_free(built.filter);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct occupancy occupancy = { .offset = 512, .size = BACKING_SIZE - 512 };

	if (!map_file_read(as_file(data, size), BACKING_SIZE, 512, &occupancy))
		check_filter(&occupancy);
	occupancy_free(&occupancy);
	return 0;
}

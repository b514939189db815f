// SPDX-License-Identifier: MIT
/* What scan's filter costs for a 16 TiB volume, beside a bitmap and a table's lines. */
#include <err.h>
#include <inttypes.h>
#include <stdio.h>

#include "bench/timing.h"
#include "cli/input/occupancy.h"
#include "layout.h"

#define KIB (UINT64_C(1) << 10)
#define MIB (KIB << 10)
#define VOLUME (MIB << 24)
/* A volume with more units of data is measured in part. */
#define MAX_UNITS 100e6

static double seconds(void)
{
	return nanoseconds() / 1e9;
}

/* As the kernel loads an image: a copy, the checksum and the validation. */
static double load_seconds(const struct grafite_filter *filter)
{
	const double start = seconds();
	struct grafite_filter *loaded;
	size_t size;
	const void *image = grafite_filter_image(filter, &size);
	void *copy = malloc(size);

	if (!copy || grafite_filter_open(memcpy(copy, image, size), size, &loaded, NULL))
		errx(EXIT_FAILURE, "cannot load the filter");
	grafite_filter_free(loaded);
	free(copy);
	return seconds() - start;
}

static uint64_t table_lines(const struct occupancy *occupancy)
{
	const struct stretch *stretches = occupancy->stretches.items;
	const size_t count = occupancy->stretches.count;

	if (!count)
		return 1;
	return 2 * count - 1 + (stretches[0].first > 0) +
	       (stretches[count - 1].end * GRAFITE_OCCUPANCY_BLOCK < occupancy->size);
}

static void measure(double percent, uint64_t stretch, uint64_t grain)
{
	const struct layout layout = layout_of(percent, stretch, grain);
	const double times = (double)VOLUME / (double)grain * percent / 100 > MAX_UNITS ? 16 : 1;
	struct occupancy occupancy = { .size = VOLUME / (uint64_t)times };
	struct occupancy_filter built;
	double start;

	for (uint64_t slot = 0; slot * layout.slot < occupancy.size; slot++) {
		const uint64_t offset = layout_start(&layout, slot);

		if (occupancy_add(&occupancy, offset, offset + stretch))
			exit(EXIT_FAILURE);
	}
	start = seconds();
	if (occupancy_build(&occupancy, GRAFITE_DEFAULT_MAX_MEMORY, &built))
		exit(EXIT_FAILURE);
	if (built.skipped != built.empty)
		errx(EXIT_FAILURE, "the filter is not exact");
	printf("%11" PRIu64 " %9" PRIu64 " %5.1f%% %10.3f %9.3f", stretch / KIB, grain / KIB,
	       percent, times * (double)built.size / MIB, times * (seconds() - start));
	printf(" %8.4f %12.0f%s\n", times * load_seconds(built.filter),
	       times * (double)table_lines(&occupancy), times > 1 ? "  (1 TiB, times 16)" : "");
	grafite_filter_free(built.filter);
	occupancy_free(&occupancy);
}

int main(void)
{
	static const uint64_t shapes[][2] = {
		{ 256 * KIB, 4 * KIB },
		{ 256 * KIB, 256 * KIB },
		{ 64 * MIB, 4 * MIB },
	};
	static const double percents[] = { 0.1, 2, 30 };

	printf("16 TiB. A bitmap of its 4 KiB blocks takes %" PRIu64 " MiB.\n",
	       VOLUME / GRAFITE_OCCUPANCY_BLOCK / 8 / MIB);
	puts("stretch/KiB grain/KiB   full filter/MiB   build/s   load/s  table lines");
	for (size_t i = 0; i < ARRAY_SIZE(shapes); i++)
		for (size_t j = 0; j < ARRAY_SIZE(percents); j++)
			measure(percents[j], shapes[i][0], shapes[i][1]);
	return EXIT_SUCCESS;
}

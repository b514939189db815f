// SPDX-License-Identifier: MIT
/* The image loader. The checksum is repaired, so that mutations reach the validator. */
#include <endian.h>
#include <zlib.h>

#include "fuzz.h"
#include "cli/common/key.h"
#include "lib/filter/filter.h"

#define CRC_OFFSET 12
#define CRC_START 16
#define MAX_KEYS 1200
#define NR_RANGES 96

static uint64_t next_random(uint64_t *state)
{
	*state = *state * 6364136223846793005 + 1442695040888963407;
	return *state ^ *state >> 32;
}

/* Sorted keys. Clustered ones are runs of neighbours, which make long buckets. */
static void make_keys(struct grafite_key *keys, size_t count, bool clustered, bool grouped)
{
	uint64_t state = count, key = 0;

	for (size_t i = 0; i < count; i++) {
		key += 3 * (clustered && i % 400 ? 1 : 1 + next_random(&state) % (1 << 30));
		keys[i] = (struct grafite_key){ grouped ? i / 100 : 0, key };
	}
}

/* Frees it too. */
static void write_filter(struct grafite_filter *filter)
{
	size_t size;
	const void *image = grafite_filter_image(filter, &size);

	write_seed(image, size);
	grafite_filter_free(filter);
}

static void write_image(struct grafite_options options, size_t count, bool clustered)
{
	struct grafite_fence fences[3];
	struct grafite_key keys[MAX_KEYS];
	struct grafite_filter *filter;

	make_keys(keys, count, clustered, options.group_type);
	options.size = sizeof(options);
	options.flags |= GRAFITE_BUILD_SEED;
	if (clustered && count) {
		for (size_t i = 0; i < 3; i++)
			fences[i] = (struct grafite_fence){ keys[i * count / 3], i * 4096 };
		options.fences = fences;
		options.nr_fences = 3;
		options.data_length = 10000;
		options.has_data_crc = true;
	}
	if (grafite_build_grouped(keys, count, &options, &filter))
		abort();
	write_filter(filter);
}

/* Keys such as "07/3/x", in order, with a fence for every tenth. */
static void write_byte_image(const struct grafite_cut *cuts, size_t nr_cuts, size_t count)
{
	const struct grafite_options options = {
		.size = sizeof(options),
		.flags = GRAFITE_BUILD_SEED,
		.bits = 40,
		.key_type = GRAFITE_KEY_BYTES,
		.cuts = cuts,
		.nr_cuts = nr_cuts,
		.note = "note",
		.note_size = 4,
	};
	struct grafite_builder *builder;
	struct grafite_filter *filter;

	if (grafite_builder_new(&options, &builder))
		abort();
	for (size_t i = 0; i < count; i++) {
		char text[64];
		const int length = sprintf(text, "%02zu/%zu/%.*s", i / 7, i % 7, (int)(i % 5),
					   "xxxx");
		const struct grafite_bytes key = grafite_bytes_of(text, length);

		if (!(i % 10))
			grafite_builder_fence(builder, i);
		grafite_builder_add_bytes(builder, &key, 1);
	}
	if (grafite_builder_finish(builder, count, NULL, &filter))
		abort();
	grafite_builder_free(builder);
	write_filter(filter);
}

static void write_byte_seeds(void)
{
	static const struct grafite_cut cuts[] = {
		{ GRAFITE_CUT_DELIMITER, '/', 0 },
		{ GRAFITE_CUT_DELIMITER, '/', 8 },
		{ GRAFITE_CUT_FIXED, 0, 12 },
		{ GRAFITE_CUT_ALL, 0, 0 },
	};
	const struct grafite_bytes last = grafite_bytes_of("last", 4);
	struct grafite_filter *filter;

	for (size_t nr_cuts = 0; nr_cuts <= 4; nr_cuts++)
		write_byte_image(cuts, nr_cuts, 100);
	write_byte_image(cuts, 1, 0);
	if (grafite_build_unfiltered(NULL, &last, &filter))
		abort();
	write_filter(filter);
}

static void write_seeds(void)
{
	static const struct grafite_options modes[] = {
		{ .flags = GRAFITE_BUILD_HASH, .bits = 3 },
		{ .flags = GRAFITE_BUILD_HASH, .bits = 64 },
		{ .bits = 12, .group_type = GRAFITE_GROUP_U64 },
		{ .bits = 40, .key_type = GRAFITE_KEY_TIME },
		{ .flags = GRAFITE_BUILD_BUCKETING, .bits = 24 },
		{ .flags = GRAFITE_BUILD_HASH, .bits = 8, .resolution = 1000 },
		{ .bits = 9, .millibits = 500 },
		{ .flags = GRAFITE_BUILD_FIT, .bits = 8 },
		{ .flags = GRAFITE_BUILD_FIT | GRAFITE_BUILD_TAIL, .bits = 4 },
		{ .flags = GRAFITE_BUILD_FIT, .bits = 24, .group_type = GRAFITE_GROUP_U64 },
		{ .flags = GRAFITE_BUILD_EXACT, .group_type = GRAFITE_GROUP_U64 },
	};

	write_byte_seeds();
	write_image(modes[0], 0, false);
	write_image(modes[3], 1, false);
	for (size_t i = 0; i < sizeof(modes) / sizeof(*modes); i++) {
		write_image(modes[i], 150, false);
		write_image(modes[i], MAX_KEYS, true);
	}
}

/* Mostly within the filter's bounds, since others never reach its codes. */
static struct grafite_range choose_range(const struct grafite_filter_info *info, uint64_t *state)
{
	uint64_t groups = info->bounds.hi.group - info->bounds.lo.group + 1;
	uint64_t values = info->greatest - info->least + 1;
	uint64_t choice = next_random(state), width = next_random(state) >> (choice & 63);
	uint64_t near = next_random(state) >> (choice >> 6 & 63);
	struct grafite_range range;

	range.lo.group = info->bounds.lo.group + next_random(state) % (groups ?: UINT64_MAX);
	near %= values ?: UINT64_MAX;
	range.lo.key = choice & 0x1000 ? info->least + near : info->greatest - near;
	range.hi = range.lo;
	if (choice & 0x2000)
		width &= 31;
	range.hi.key += width < ~range.lo.key ? width : ~range.lo.key;
	if (!(choice & 0x3c000) && range.hi.group != UINT64_MAX)
		range.hi.group++;
	return range;
}

/* The start of the filter's first or last key. */
static struct grafite_bytes choose_bound(const struct grafite_filter_info *info, uint64_t *state)
{
	struct grafite_bytes key = next_random(state) & 1 ? info->first_key : info->last_key;

	if (next_random(state) & 1)
		key.length = next_random(state) % (key.length + 1);
	return key;
}

/* Only the core can be asked for a hit. */
static void check_hits(const struct gf_filter *filter, const struct grafite_byte_range *range)
{
	const struct grafite_range heads = gf_byte_range_heads(range);
	const struct gf_probe probe = { filter, &heads, range };

	assert(gf_probe_bounds(&probe) == GF_MAYBE);
	for (enum gf_part part = 0; part <= GF_PART_LAST && filter->fences.count; part++) {
		const struct gf_hit hit = gf_probe_hit(&probe, part);

		assert(hit.offset < filter->fences.data.length);
		assert(hit.length && hit.length <= filter->fences.data.length - hit.offset);
	}
}

static void check_byte_probes(const struct grafite_filter *filter,
			      const struct grafite_filter_info *info, uint64_t state)
{
	struct grafite_byte_range ranges[NR_RANGES];
	bool maybe[NR_RANGES];

	for (size_t i = 0; i < NR_RANGES; i++) {
		const struct grafite_bytes lo = choose_bound(info, &state);
		struct grafite_bytes hi = choose_bound(info, &state);

		if (grafite_compare_bytes(&lo, &hi) > 0)
			hi = lo;
		ranges[i] = grafite_byte_range_of(lo, hi, i % 3);
	}
	assert(!grafite_probe_bytes_batch(filter, ranges, NR_RANGES, maybe));
	for (size_t i = 0; i < NR_RANGES; i++) {
		assert(grafite_probe_bytes(filter, &ranges[i]) == maybe[i]);
		if (maybe[i])
			check_hits(&filter->core, (const struct grafite_byte_range *)&ranges[i]);
	}
}

static void check_probes(const struct grafite_filter *filter, uint64_t state)
{
	struct grafite_filter_info info = { .size = sizeof(info) };
	struct grafite_range ranges[NR_RANGES];
	bool maybe[NR_RANGES];
	double bound = grafite_filter_bound(filter, 32);

	assert(bound >= 0 && bound <= 1);
	assert(!grafite_filter_describe(filter, &info));
	assert(info.key_type <= GRAFITE_KEY_IP && info.group_type <= GRAFITE_GROUP_NAME);
	if (info.key_type == GRAFITE_KEY_BYTES) {
		check_byte_probes(filter, &info, state);
		return;
	}
	format_key(info.bounds.hi, (struct key_types){ info.key_type, info.group_type });
	for (size_t i = 0; i < NR_RANGES; i++)
		ranges[i] = choose_range(&info, &state);
	ranges[0] = (struct grafite_range){ { 0, 0 }, { UINT64_MAX, UINT64_MAX } };
	ranges[1] = grafite_range_of(info.bounds.lo.group, 0, UINT64_MAX);
	assert(!grafite_probe_batch(filter, ranges, NR_RANGES, maybe));
	for (size_t i = 0; i < NR_RANGES; i++)
		assert(grafite_probe(filter, &ranges[i]) == maybe[i]);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	/* At an odd address, and with nothing after it. */
	uint8_t *memory = malloc(size + 1), *image = memcpy(memory + 1, data, size);
	struct grafite_filter *filter;
	const char *why = NULL;
	uint32_t crc = 0;

	if (size >= CRC_START) {
		crc = htole32(crc32(0, image + CRC_START, size - CRC_START));
		memcpy(image + CRC_OFFSET, &crc, sizeof(crc));
	}
	if (grafite_filter_open(image, size, &filter, &why)) {
		assert(why);
	} else {
		check_probes(filter, crc);
		grafite_filter_free(filter);
	}
	free(memory);
	return 0;
}

// SPDX-License-Identifier: MIT
/* Filters in memory: the core behind the public types. */
#include <sys/random.h>

#include "core/codes/load.h"
#include "core/image/image.h"
#include "scans.h"

#define BUILD_FLAGS                                                                              \
	(GRAFITE_BUILD_SEED | GRAFITE_BUILD_HASH | GRAFITE_BUILD_BUCKETING | GRAFITE_BUILD_FIT | \
	 GRAFITE_BUILD_TAIL | GRAFITE_BUILD_EXACT | GRAFITE_BUILD_AUTO_CUTS |                    \
	 GRAFITE_BUILD_SCANS_ONLY)

int gf_options_in(struct gf_options *core, const struct grafite_options *given)
{
	struct grafite_options options;
	int err = gf_struct_in(&options, sizeof(options), given);

	if (err)
		return err;
	if ((options.flags & ~BUILD_FLAGS) || options.reserved)
		return -EOPNOTSUPP;
	if (!(options.rate >= 0 && options.rate < 1))
		return -EINVAL;
	if (options.nr_fences > GRAFITE_MAX_FENCES || options.note_size > GRAFITE_MAX_NOTE_SIZE)
		return -E2BIG;

	*core = (struct gf_options){
		.types = { options.key_type, options.group_type },
		.bits = options.bits,
		.millibits = options.millibits,
		.resolution = options.resolution,
		.seed = options.seed,
		.flags = options.flags,
		.tail = options.tail,
		.rate = options.rate > 0 ? max((u64)(options.rate * 0x1p64), 1ULL) : 0,
		.range = options.range,
		.run.data = { options.data_length, options.data_crc, options.has_data_crc },
		.run.fences = options.fences,
		.run.nr_fences = (u32)options.nr_fences,
		.run.byte_fences = options.byte_fences,
		.cuts = options.cuts,
		.nr_cuts = options.nr_cuts,
		.note = gf_bytes_of(options.note, options.note_size),
	};
	if (!(options.flags & GRAFITE_BUILD_SEED) && getentropy(&core->seed, sizeof(core->seed)))
		return -errno;
	return gf_wants(core, AUTO_CUTS) ? gf_scans_copy(options.scans, core) : 0;
}

int gf_filter_wrap(const struct gf_filter *core, bool owns_image, struct grafite_filter **out)
{
	struct grafite_filter *filter = malloc(sizeof(*filter));

	if (!filter) {
		if (owns_image)
			gf_free(core->image);
		return -ENOMEM;
	}
	*filter = (struct grafite_filter){ *core, owns_image };
	*out = filter;
	return 0;
}

static int build(const void *words, size_t count, bool grouped, const struct grafite_options *given,
		 struct grafite_filter **filter)
{
	const struct gf_keys keys = { words, (u32)count, grouped };
	struct gf_options options;
	struct gf_filter core;
	int err = count > GRAFITE_MAX_KEYS ? -E2BIG : gf_options_in(&options, given);

	if (err)
		return err;
	err = gf_build(&core, &keys, &options);
	gf_free(options.scans);
	return err ? err : gf_filter_wrap(&core, true, filter);
}

int grafite_build(const uint64_t *keys, size_t count, const struct grafite_options *options,
		  struct grafite_filter **filter)
{
	return build(keys, count, false, options, filter);
}

int grafite_build_grouped(const struct grafite_key *keys, size_t count,
			  const struct grafite_options *options, struct grafite_filter **filter)
{
	return build(keys, count, true, options, filter);
}

int grafite_build_bytes(const struct grafite_bytes *keys, size_t count,
			const struct grafite_options *given, struct grafite_filter **filter)
{
	struct gf_options options;
	struct gf_filter core;
	int err = gf_options_in(&options, given);

	if (err)
		return err;
	err = gf_build_bytes(&core, keys, count, &options);
	gf_free(options.scans);
	return err ? err : gf_filter_wrap(&core, true, filter);
}

int grafite_build_unfiltered(const struct grafite_bytes *first, const struct grafite_bytes *last,
			     struct grafite_filter **filter)
{
	u8 *greatest = malloc(GRAFITE_MAX_KEY_LENGTH);
	struct grafite_bytes lo = gf_bytes_of(NULL, 0),
			     hi = gf_bytes_of(greatest, GRAFITE_MAX_KEY_LENGTH);
	struct gf_filter core;
	int err;

	if (!greatest)
		return -ENOMEM;
	memset(greatest, 0xff, GRAFITE_MAX_KEY_LENGTH);
	if (first)
		lo = *first;
	if (last)
		hi = *last;
	err = gf_build_unfiltered(&core, lo, hi);
	free(greatest);
	if (err)
		return err;
	return gf_filter_wrap(&core, true, filter);
}

int grafite_filter_open(const void *image, size_t size, struct grafite_filter **filter,
			const char **why)
{
	const char *reason = "out of memory";
	struct gf_filter core;
	int err = gf_image_load(&core, image, size, &reason);

	if (!err)
		err = gf_filter_wrap(&core, false, filter);
	if (err && why)
		*why = reason;
	return err;
}

void grafite_filter_free(struct grafite_filter *filter)
{
	if (filter && filter->owns_image)
		gf_free(filter->core.image);
	free(filter);
}

const void *grafite_filter_image(const struct grafite_filter *filter, size_t *size)
{
	*size = filter->core.size;
	return filter->core.image;
}

const void *grafite_filter_note(const struct grafite_filter *filter, size_t *size)
{
	*size = filter->core.note.length;
	return gf_bytes_data(filter->core.note);
}

int grafite_filter_describe(const struct grafite_filter *filter, struct grafite_filter_info *info)
{
	const struct gf_filter *core = &filter->core;
	const struct gf_shape *shape = &core->shape;
	const struct gf_fences *fences = &core->fences;
	const struct gf_cuts cuts = gf_filter_cuts(core);
	struct grafite_filter_info ours = {
		.image_version = le32_to_cpu(((const struct gf_disk_header *)core->image)->version),
		.mode = gf_filter_mode(core),
		.bits = shape->bits,
		.millibits = shape->millibits,
		.key_type = shape->types.key,
		.group_type = shape->types.group,
		.nr_keys = shape->nr_keys,
		.nr_units = shape->nr_units,
		.bounds = shape->bounds,
		.least = shape->least,
		.greatest = shape->greatest,
		.resolution = shape->resolution,
		.stride = shape->spacing,
		.universe = core->hash.universe,
		.seed = shape->seed,
		.fence_bytes = gf_fences_bytes(fences),
		.image_bytes = core->size,
		.nr_fences = fences->count,
		.data_length = fences->data.length,
		.data_crc = fences->data.crc,
		.has_data = fences->disk != NULL,
		.has_data_crc = fences->data.has_crc,
		.scans_only = cuts.scans_only,
		.first_key = gf_filter_first(core),
		.last_key = gf_filter_last(core),
		.nr_cuts = cuts.count,
		.note_bytes = core->note.length,
	};

	memcpy(ours.cuts, cuts.list, sizeof(ours.cuts));
	if (shape->nr_keys) {
		u64 streams, index;

		gf_codes_sizes(&core->codes, &streams, &index);
		ours.code_bytes = streams;
		ours.index_bytes = index;
	}
	if (core->has_segments) {
		ours.universe = gf_segments_nr_codes(&core->segments);
		ours.tail = core->segments.grid.tail;
		ours.nr_segments = core->segments.count;
		ours.segment_bytes = ours.nr_segments * core->segments.record_size;
	}
	return gf_struct_out(info, &ours, sizeof(ours));
}

double grafite_filter_bound(const struct grafite_filter *filter, uint64_t range)
{
	const struct gf_filter *core = &filter->core;

	if (range && gf_filter_mode(core) == GRAFITE_MODE_NONE)
		return 1;
	if (!range || !core->hash.universe)
		return 0;
	if (core->has_segments)
		return core->segments.lossless ? 0 : 1;
	return min((double)gf_units_in(&core->shape, range) * (double)core->shape.nr_units /
			   (double)core->hash.universe,
		   1.0);
}

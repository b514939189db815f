// SPDX-License-Identifier: MIT
#include "summary.h"

#include <inttypes.h>

#include "../common/key.h"
#include "mode.h"
#include "report.h"

static struct grafite_filter_info describe(const struct grafite_filter *filter)
{
	struct grafite_filter_info info = { .size = sizeof(info) };

	grafite_filter_describe(filter, &info);
	return info;
}

static double bits_per_key(const struct grafite_filter_info *info)
{
	return 8.0 * (double)(info->image_bytes - info->fence_bytes) / (double)(info->nr_keys ?: 1);
}

static bool is_hashed(const struct grafite_filter_info *info)
{
	return info->mode == GRAFITE_MODE_HASHED || info->mode == GRAFITE_MODE_PREFIX;
}

/* A duration is rounded down to three digits, to read as 163ms and not as 163000001ns. */
static struct label format_width(uint64_t range, enum grafite_key_type type)
{
	uint64_t scale = 1;

	if (type != GRAFITE_KEY_TIME)
		return format_label("%" PRIu64 " value%s", range, range == 1 ? "" : "s");
	while (range / scale >= 1000)
		scale *= 10;
	return format_duration(range / scale * scale);
}

static void note_guard(const struct grafite_filter *filter, const struct grafite_filter_info *info)
{
	uint64_t range = guarded_range(filter);

	if (!info->nr_keys)
		note("there are no keys, so every range is \"empty\"");
	else if (!is_hashed(info))
		note("%s%s", mode_words(info->mode)->guarantee,
		     info->mode == GRAFITE_MODE_EXACT ? ", for a range of any width" : "");
	else if (range)
		note("a wrong \"maybe\" is within 1%% for ranges of up to %s",
		     format_width(range, info->key_type).text);
	else
		note("no range is guarded at 1%%: raise --bits");
	if (info->resolution > 1)
		note("at a resolution of %s it lacks %s",
		     format_distance(info->resolution, info->key_type).text,
		     mode_words(info->mode)->lacks);
	if (info->key_type == GRAFITE_KEY_STRING)
		note("this holds only for ranges whose bounds share their first 8 bytes");
}

void summary_note(const struct grafite_filter *filter, size_t rows)
{
	struct grafite_filter_info info = describe(filter);
	struct label fences = { "" };

	if (info.nr_fences)
		fences = format_label(", and %" PRIu64 " fence%s", info.nr_fences,
				      info.nr_fences == 1 ? "" : "s");
	note("%s filter of %" PRIu64 " key%s from %zu row%s: %s (%.1f bits per key%s)",
	     mode_words(info.mode)->name, info.nr_keys, info.nr_keys == 1 ? "" : "s", rows,
	     rows == 1 ? "" : "s", format_size(info.image_bytes).text, bits_per_key(&info),
	     fences.text);
	note_guard(filter, &info);
}

/* Ranges that the filter is not asked about, whatever its mode. */
static const char *unfiltered_ranges(const struct grafite_filter_info *info)
{
	if (info->key_type == GRAFITE_KEY_STRING)
		return "ranges whose bounds differ in their first 8 bytes; bytes past the 16th";
	return info->group_type ? "ranges across groups" : NULL;
}

enum status summary_report(const struct grafite_filter *filter)
{
	const struct grafite_filter_info info = describe(filter);
	const struct key_types types = { info.key_type, info.group_type };
	const struct mode_words *words = mode_words(info.mode);
	const struct label first = format_key(info.bounds.lo, types);
	const struct label last = format_key(info.bounds.hi, types);
	const struct label crc = format_label("%08" PRIx32, info.data_crc);
	const struct cell cells[] = {
		cell_text("mode", words->name),
		cell_text("guarantee", words->guarantee),
		cell_text("lacks", words->lacks),
		cell_text("unfiltered", unfiltered_ranges(&info)),
		cell_text("key_type", key_type_names[info.key_type]),
		cell_text("group_type", group_type_names[info.group_type]),
		cell_count("keys", info.nr_keys),
		cell_count("units", info.nr_units),
		cell_if(info.nr_keys, cell_text("first", first.text)),
		cell_if(info.nr_keys, cell_text("last", last.text)),
		cell_count("bits", info.bits),
		cell_word("resolution", info.resolution),
		cell_word("stride", info.stride),
		cell_if(is_hashed(&info), cell_word("universe", info.universe)),
		cell_if(is_hashed(&info), cell_word("seed", info.seed)),
		cell_if(info.mode != GRAFITE_MODE_BUCKETING,
			cell_real("point_bound", grafite_filter_bound(filter, 1))),
		cell_if(is_hashed(&info), cell_word("range_at_1_percent", guarded_range(filter))),
		cell_if(info.nr_keys, cell_real("bits_per_key", bits_per_key(&info))),
		cell_size("image_bytes", info.image_bytes),
		cell_size("code_bytes", info.code_bytes),
		cell_size("index_bytes", info.index_bytes),
		cell_size("fence_bytes", info.fence_bytes),
		cell_count("fences", info.nr_fences),
		cell_if(info.has_data, cell_count("data_length", info.data_length)),
		cell_if(info.has_data_crc, cell_text("data_crc", crc.text)),
		cell_count("image_version", info.image_version),
	};

	return report_record(cells, ARRAY_SIZE(cells));
}

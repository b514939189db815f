// SPDX-License-Identifier: MIT
#include "summary.h"

#include <inttypes.h>

#include "cli/common/cut.h"
#include "cli/common/key.h"
#include "advice.h"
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

void summary_note(const struct grafite_filter *filter, uint64_t nr_rows, uint64_t nr_cut)
{
	const struct grafite_filter_info info = describe(filter);
	struct label fences = { "" };

	if (info.nr_fences)
		fences = format_label(", and %" PRIu64 " fence%s", info.nr_fences,
				      plural(info.nr_fences));
	note("%s filter of %" PRIu64 " key%s from %" PRIu64 " row%s: %s (%.1f bits per key%s)",
	     mode_words(info.mode, info.key_type)->name, info.nr_keys, plural(info.nr_keys),
	     nr_rows, plural(nr_rows), format_size(info.image_bytes).text, bits_per_key(&info),
	     fences.text);
	if (nr_cut)
		note("%" PRIu64
		     " of the strings were cut to 16 bytes, and the rest of each is lost: any string that starts like one of them is \"maybe\"; --type bytes keeps keys whole",
		     nr_cut);
	advice_note(filter, &info);
}

/* Ranges that the filter is not asked about, whatever its mode. */
static const char *unfiltered_ranges(const struct grafite_filter_info *info)
{
	if (answers_across_groups(info))
		return info->key_type == GRAFITE_KEY_STRING ? "bytes past the 16th" : NULL;
	if (info->key_type == GRAFITE_KEY_STRING)
		return "ranges whose bounds differ in their first 8 bytes; bytes past the 16th";
	if (info->key_type == GRAFITE_KEY_BYTES)
		return info->scans_only ?
			       "lookups and ranges that are not within one prefix at a cut" :
			       "ranges that are neither a lookup nor within one prefix at a cut";
	if (info->key_type == GRAFITE_KEY_IP)
		return "ranges across /64 networks of IPv6";
	return info->group_type ? "ranges across groups" : NULL;
}

enum status summary_report(const struct grafite_filter *filter)
{
	const struct grafite_filter_info info = describe(filter);
	const struct key_types types = { info.key_type, info.group_type };
	const struct mode_words *words = mode_words(info.mode, types.key);
	const bool bytes = types.key == GRAFITE_KEY_BYTES;
	const bool hashed = mode_is_hashed(info.mode);
	const bool fitted = info.mode == GRAFITE_MODE_FITTED;
	const struct label first = format_key(info.bounds.lo, types);
	const struct label last = format_key(info.bounds.hi, types);
	const struct text first_key = bytes ? text_of_bytes(info.first_key) : text_of(first.text);
	const struct text last_key = bytes ? text_of_bytes(info.last_key) : text_of(last.text);
	const struct sentence questions = advice_questions(&info);
	const struct label cuts = format_cuts(info.cuts, info.nr_cuts);
	const double exact_bits = grafite_filter_exact_bits(filter);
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
		cell_if(info.nr_keys, cell_bytes("first", first_key)),
		cell_if(info.nr_keys, cell_bytes("last", last_key)),
		cell_real("bits", total_bits(info.bits, info.millibits)),
		cell_word("resolution", info.resolution),
		cell_word("stride", info.stride),
		cell_if(hashed, cell_word("universe", info.universe)),
		cell_if(hashed || fitted, cell_word("seed", info.seed)),
		cell_if(hashed || info.mode == GRAFITE_MODE_EXACT,
			cell_real("point_bound", grafite_filter_bound(filter, 1))),
		cell_if(hashed, cell_word("range_at_1_percent", guarded_range(filter))),
		cell_if(info.nr_keys, cell_real("bits_per_key", bits_per_key(&info))),
		cell_size("image_bytes", info.image_bytes),
		cell_size("code_bytes", info.code_bytes),
		cell_size("index_bytes", info.index_bytes),
		cell_size("fence_bytes", info.fence_bytes),
		cell_count("fences", info.nr_fences),
		cell_if(info.has_data, cell_count("data_length", info.data_length)),
		cell_if(info.has_data_crc, cell_text("data_crc", crc.text)),
		cell_count("image_version", info.image_version),
		cell_if(bytes && hashed, cell_text("answers", questions.text)),
		cell_if(info.nr_cuts, cell_text("cuts", cuts.text)),
		cell_if(fitted, cell_count("tail", info.tail)),
		cell_if(info.nr_segments, cell_count("segments", info.nr_segments)),
		cell_if(info.nr_segments, cell_size("segment_bytes", info.segment_bytes)),
		cell_if(exact_bits > 0, cell_real("exact_bits_per_key", exact_bits)),
	};

	return report_record(cells, ARRAY_SIZE(cells));
}

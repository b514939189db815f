// SPDX-License-Identifier: MIT
#include "advice.h"

#include <inttypes.h>
#include <math.h>

#include "cli/common/cut.h"
#include "cli/common/key.h"
#include "mode.h"

/* A duration is rounded down to three digits, to read as 163ms and not as 163000001ns. */
static struct label format_width(uint64_t range, enum grafite_key_type type)
{
	uint64_t scale = 1;

	if (type == GRAFITE_KEY_IP)
		return format_label("%" PRIu64 " address%s", range, range == 1 ? "" : "es");
	if (type != GRAFITE_KEY_TIME)
		return format_label("%" PRIu64 " value%s", range, plural(range));
	while (range / scale >= 1000)
		scale *= 10;
	return format_duration(range / scale * scale);
}

static struct label question_of(struct grafite_cut cut)
{
	const struct label delimiter =
		format_cut((struct grafite_cut){ GRAFITE_CUT_DELIMITER, cut.delimiter, 0 });

	if (cut.kind == GRAFITE_CUT_ALL)
		return format_label("any prefix");
	if (cut.kind == GRAFITE_CUT_FIXED)
		return format_label("prefixes of %u byte%s, and ranges in their last %u",
				    cut.length, plural(cut.length),
				    cut.length < 8 ? cut.length : 8);
	if (cut.kind == GRAFITE_CUT_FIELD)
		return format_label("prefixes that end in '%s' number %u", delimiter.text,
				    cut.length);
	if (cut.kind == GRAFITE_CUT_COUNTED)
		return format_label(
			"prefixes that end %u byte%s after the string counted at offset %u",
			cut.length, plural(cut.length), cut.delimiter);
	if (!cut.length)
		return format_label("prefixes that end in '%s'", delimiter.text);
	return format_label("ranges in the %u byte%s after a '%s'", cut.length, plural(cut.length),
			    delimiter.text);
}

struct sentence advice_questions(const struct grafite_filter_info *info)
{
	struct sentence questions = { "" };

	if (!info->scans_only)
		sentence_add(&questions, "lookups");
	for (uint32_t i = 0; i < info->nr_cuts; i++)
		sentence_add(&questions, "%s%s", *questions.text ? "; " : "",
			     question_of(info->cuts[i]).text);
	return questions;
}

static void note_byte_keys(const struct grafite_filter *filter,
			   const struct grafite_filter_info *info)
{
	const uint64_t range = guarded_range(filter);
	bool any_prefix = false, has_ranges = false;
	const char *asked = info->nr_cuts ? "a lookup or such a prefix" : "a lookup";

	for (uint32_t i = 0; i < info->nr_cuts; i++) {
		any_prefix |= info->cuts[i].kind == GRAFITE_CUT_ALL;
		has_ranges |= info->cuts[i].kind < GRAFITE_CUT_ALL && info->cuts[i].length;
	}
	if (info->nr_cuts)
		note("its cuts are %s", format_cuts(info->cuts, info->nr_cuts).text);
	note("it answers %s", advice_questions(info).text);
	note("a wrong \"maybe\" is within %.2g%% for %s", 100 * grafite_filter_bound(filter, 1),
	     info->scans_only ? "such a prefix" : asked);
	if (has_ranges && range)
		note("it is within 1%% for such ranges of up to %s",
		     format_width(range, info->key_type).text);
	if (!info->nr_cuts)
		note("it is no good for prefixes and ranges: 'grafitectl tune' finds the --cut for those");
	else if (!any_prefix)
		note("a longer prefix is ruled out only if its start is: 'grafitectl tune' finds the --cut for others");
}

static void note_hashed(const struct grafite_filter *filter, const struct grafite_filter_info *info)
{
	const char *ranges = info->key_type == GRAFITE_KEY_TIME ? "windows" : "ranges";
	const double exact_bits = grafite_filter_exact_bits(filter);
	const uint64_t range = guarded_range(filter);
	struct label exact = { "" };

	if (range)
		note("it guards %s up to %s: there a wrong \"maybe\" is within 1%%", ranges,
		     format_width(range, info->key_type).text);
	else
		note("no range is guarded at 1%%: raise --bits");
	/* The bound grows with the width, so it reaches 1 at a hundred times the guarded one. */
	if (info->resolution > 1 || range >= (info->greatest - info->least) / 100)
		return;
	if (exact_bits)
		exact = format_label(", or --exact: the exact set takes about %.0f bits per key",
				     ceil(exact_bits));
	note("it is no good for %s of %s or more; for those give --fit%s", ranges,
	     format_width(100 * (range ?: 1), info->key_type).text, exact.text);
}

void advice_note(const struct grafite_filter *filter, const struct grafite_filter_info *info)
{
	const struct mode_words *words = mode_words(info->mode, info->key_type);

	if (!info->nr_keys) {
		note("there are no keys, so every range is \"empty\"");
		return;
	}
	if (info->key_type == GRAFITE_KEY_BYTES) {
		note_byte_keys(filter, info);
		return;
	}

	if (mode_is_hashed(info->mode))
		note_hashed(filter, info);
	else if (words->lacks)
		note("%s", words->guarantee);
	else
		note("%s, for a range of any width", words->guarantee);

	if (info->mode == GRAFITE_MODE_FITTED && !info->tail)
		note("with no tail it is no good for ranges next to keys; for those raise --tail");
	else if (info->mode == GRAFITE_MODE_FITTED)
		note("it lacks %s", words->lacks);
	else if (info->resolution > 1)
		note("at a resolution of %s it lacks %s; --fit serves such ranges too",
		     format_distance(info->resolution, info->key_type).text, words->lacks);

	if (answers_across_groups(info) || info->mode == GRAFITE_MODE_EXACT)
		return;
	if (info->key_type == GRAFITE_KEY_STRING)
		note("this holds only for ranges whose bounds share their first 8 bytes; --type bytes serves any");
	if (info->key_type == GRAFITE_KEY_IP && info->bounds.hi.group)
		note("this holds only for ranges within IPv4, or within one /64 network of IPv6");
}

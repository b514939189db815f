// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * Which entries a range of byte keys may ask. It may ask a cut at a stem if every key
 * that it could hold has an entry there, with that same stem. The x of those keys then
 * lie between the x of the range's two ends, since cutting and padding keep the order.
 */
#include "probe.h"

/* Of each cut, a range asks only its longest stems, so that a long key costs few probes. */
#define MAX_STEMS 4

static struct gf_top top_of(const struct grafite_byte_range *range)
{
	struct gf_top top = { gf_bytes_data(range->hi), range->hi.length, 0,
			      range->upper == GRAFITE_UPPER_PREFIX };

	/* Right below "ab\0" is "ab". Right below "ac" is "ab\xff\xff...". */
	if (range->upper == GRAFITE_UPPER_EXCLUDED) {
		if (top.data[top.length - 1]) {
			top.last = top.data[top.length - 1] - 1;
			top.open = true;
			return top;
		}
		top.length--;
	}
	if (top.length)
		top.last = top.data[top.length - 1];
	return top;
}

/* Past the end of a top that is not open, this is the padding of an x. */
static u8 top_byte(const struct gf_top *top, size_t at)
{
	if (at >= top->length)
		return top->open ? 0xff : 0;
	if (at == top->length - 1)
		return top->last;
	return top->data[at];
}

void gf_question_init(struct gf_question *question, const struct grafite_byte_range *range)
{
	const struct grafite_bytes lo = range->lo;
	const struct gf_top top = top_of(range);
	size_t shared = 0;

	if (top.length)
		shared = gf_bytes_shared(lo, gf_bytes_of(top.data, top.length - 1));
	while (shared < lo.length && (shared < top.length || top.open) &&
	       gf_bytes_data(lo)[shared] == top_byte(&top, shared))
		shared++;

	*question = (struct gf_question){
		.lo = lo,
		.top = top,
		.shared = shared,
		.one_key = !top.open && shared == top.length,
	};
}

/*
 * Moves *@stem down to the next at which the range may ask @cut, if there is one. It is
 * enough that lo has an entry there: the other keys share the stem, and are above lo, so
 * they go on past the stem if lo does.
 */
static __always_inline bool next_stem(const struct gf_question *question, struct grafite_cut cut,
				      size_t *stem)
{
	if (gf_cut_has_one_stem(cut)) {
		const size_t above = *stem;

		*stem = gf_cut_stem(cut, question->lo);
		return *stem < above;
	}
	while (*stem)
		if (gf_cut_has_stem(cut, question->lo, --*stem))
			return true;
	return false;
}

/* The x of the range's top. */
static __always_inline u64 top_number(const struct gf_top *top, size_t stem, unsigned int x_bytes)
{
	const size_t end = stem + x_bytes;
	u64 number = gf_bytes_number(gf_bytes_of(top->data, top->length), stem, x_bytes);

	if (stem < top->length && top->length <= end)
		number -= (u64)(top->data[top->length - 1] - top->last) << 8 * (end - top->length);
	if (top->open && x_bytes && top->length < end)
		number |= U64_MAX >> (64 - 8 * (end - max(stem, top->length)));
	return number;
}

u32 gf_question_units(const struct gf_question *question, struct grafite_cut cut, size_t nearest)
{
	const unsigned int x_bytes = gf_cut_x_bytes(cut);
	size_t stem = question->shared + 1;
	u64 fewest = U32_MAX;

	for (u32 asked = 0; asked < MAX_STEMS && fewest > 1; asked++) {
		u64 extra;

		if (!next_stem(question, cut, &stem) || stem + x_bytes <= nearest)
			break;
		extra = top_number(&question->top, stem, x_bytes) -
			gf_bytes_number(question->lo, stem, x_bytes);
		fewest = min(fewest - 1, extra) + 1;
	}
	return fewest;
}

static struct gf_ask ask_at(const struct gf_cuts *cuts, const struct gf_question *question,
			    struct grafite_cut cut, size_t stem)
{
	struct gf_stem_hash hash = gf_stem_hash_start(cuts);
	const struct grafite_key entry = gf_entry(cuts, &hash, cut, question->lo, stem);
	const unsigned int x_bytes = gf_cut_x_bytes(cut);

	return (struct gf_ask){ entry.group, entry.key,
				x_bytes ? top_number(&question->top, stem, x_bytes) : entry.key };
}

/*
 * Finds the cut and stem that are likeliest to rule the range out, if it may ask any. That is the
 * longest entry, unless it goes on past lo: the range would ask for every value of the rest.
 */
static bool best_stem(const struct gf_cuts *cuts, const struct gf_question *question,
		      struct grafite_cut *best, size_t *its_stem)
{
	size_t best_rank = 0;

	if (question->one_key && !cuts->scans_only) {
		*best = gf_own_cut(cuts, question->lo);
		*its_stem = question->lo.length - gf_cut_x_bytes(*best);
		return true;
	}
	for (const struct grafite_cut *cut = cuts->list; cut < cuts->list + cuts->count; cut++) {
		size_t stem = question->shared + 1, rank;

		if (!next_stem(question, *cut, &stem))
			continue;
		rank = stem + gf_cut_x_bytes(*cut);
		if (rank > question->lo.length)
			rank = 1;
		if (rank > best_rank) {
			*best = *cut;
			*its_stem = stem;
			best_rank = rank;
		}
	}
	return best_rank;
}

/* Puts the entries to ask first into @memo, unless those of the last filter serve again. */
static bool ask_first(const struct gf_cuts *cuts, struct gf_memo *memo)
{
	struct grafite_cut cut = { GF_CUT_WHOLE, 0, 0 };
	size_t stem = 0;

	/* The filters of one engine mostly have the same seed and cuts. */
	if (memo->cuts && gf_cuts_equal(memo->cuts, cuts))
		return true;
	if (!best_stem(cuts, &memo->question, &cut, &stem))
		return false;
	if (!memo->cuts || memo->tag != gf_cut_tag(cut) || memo->stem != stem ||
	    !gf_secrets_equal(memo->cuts, cuts)) {
		memo->ask = ask_at(cuts, &memo->question, cut, stem);
		memo->tag = gf_cut_tag(cut);
		memo->stem = stem;
	}
	memo->cuts = cuts;
	return true;
}

static bool rules_out(const struct gf_filter *filter, struct gf_ask ask)
{
	return gf_probe_pieces(filter, ask.group, ask.lo, ask.hi) == GF_EMPTY;
}

static bool cuts_rule_out(const struct gf_filter *filter, const struct gf_question *question)
{
	const struct gf_cuts *cuts = &filter->cuts;

	for (const struct grafite_cut *cut = cuts->list; cut < cuts->list + cuts->count; cut++) {
		size_t stem = question->shared + 1;

		for (u32 asked = 0; asked < MAX_STEMS && next_stem(question, *cut, &stem); asked++)
			if (rules_out(filter, ask_at(cuts, question, *cut, stem)))
				return true;
	}
	return false;
}

bool gf_bytes_confirm(const struct gf_filter *filter, const struct grafite_byte_range *range)
{
	struct gf_question question;

	if (gf_bytes_compare(filter->last, range->lo) < 0 ||
	    gf_byte_range_ends_before(range, filter->first))
		return false;
	if (!filter->has_entries || !filter->cuts.count)
		return true;
	gf_question_init(&question, range);
	return !cuts_rule_out(filter, &question);
}

static void remember(struct gf_memo *memo, const struct grafite_byte_range *range)
{
	memo->range = range;
	memo->cuts = NULL;
	memo->answer = GF_MAYBE;
	if (gf_byte_range_check(range))
		memo->answer = GF_BACKWARDS;
	else if (gf_byte_range_is_empty(range))
		memo->answer = GF_EMPTY;
	else
		gf_question_init(&memo->question, range);
}

bool gf_bytes_begin_range(const struct gf_filter *filter, const struct grafite_byte_range *range,
			  struct gf_memo *memo, struct gf_interval *codes, enum gf_answer *answer)
{
	const struct gf_ask *ask = &memo->ask;

	if (memo->range != range)
		remember(memo, range);
	*answer = memo->answer == GF_BACKWARDS ? GF_BACKWARDS : GF_MAYBE;
	if (*answer == GF_BACKWARDS || !gf_filter_is_bytes(filter))
		return false;
	*answer = GF_EMPTY;
	if (memo->answer == GF_EMPTY || gf_filter_is_void(filter))
		return false;

	if (filter->has_entries && ask_first(&filter->cuts, memo)) {
		if (gf_hash_units(filter, ask->group, ask->lo, ask->hi, codes))
			return true;
		if (rules_out(filter, *ask))
			return false;
	}
	if (gf_bytes_confirm(filter, range))
		*answer = GF_MAYBE;
	return false;
}

static __always_inline int probe_one(const struct gf_filter *filter,
				     const struct grafite_byte_range *range, bool bmi2)
{
	struct gf_interval codes;
	enum gf_answer answer;
	struct gf_memo memo;

	memo.range = NULL;
	if (likely(gf_bytes_begin(filter, range, &memo, &codes, &answer)))
		return gf_probe_alone(filter, codes, bmi2) && gf_bytes_confirm(filter, range);
	if (!gf_filter_is_bytes(filter))
		return -EDOM;
	if (answer == GF_BACKWARDS)
		return gf_byte_range_check(range);
	return answer == GF_MAYBE;
}

static GF_TARGET_BMI2 int probe_one_bmi2(const struct gf_filter *filter,
					 const struct grafite_byte_range *range)
{
	return probe_one(filter, range, true);
}

static noinline int probe_one_portable(const struct gf_filter *filter,
				       const struct grafite_byte_range *range)
{
	return probe_one(filter, range, false);
}

int gf_filter_probe_bytes(const struct gf_filter *filter, const struct grafite_byte_range *range)
{
	if (likely(GF_BMI2 && filter->bmi2))
		return probe_one_bmi2(filter, range);
	return probe_one_portable(filter, range);
}

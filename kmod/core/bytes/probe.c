// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * Which entries a range of byte keys may ask. It may ask a cut at a stem if every key
 * that it could hold has an entry there, with that same stem. The x of those keys then
 * lie between the x of the range's two ends, since cutting and padding keep the order.
 */
#include "probe.h"

/* Of each cut, a range asks only its longest stems, so that a long key costs few probes. */
#define MAX_STEMS 4

/*
 * The greatest string of a range, which may be endless: the first @length bytes of @data,
 * but with @last as the last of them, and then 0xff for ever if it is @open.
 */
struct top {
	const u8 *data;
	size_t length;
	u8 last;
	bool open;
};

/* A range that can hold a key. All its keys start with the first @shared bytes of @lo. */
struct question {
	struct gf_bytes lo;
	struct top top;
	size_t shared;
	bool one_key;
};

/* The entries that a range asks at one stem. */
struct ask {
	u64 group;
	u64 lo;
	u64 hi;
};

static struct top top_of(const struct gf_byte_range *range)
{
	struct top top = { range->hi.data, range->hi.length, 0, range->upper == GF_UPPER_PREFIX };

	/* Right below "ab\0" is "ab". Right below "ac" is "ab\xff\xff...". */
	if (range->upper == GF_UPPER_EXCLUDED) {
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
static u8 top_byte(const struct top *top, size_t at)
{
	if (at >= top->length)
		return top->open ? 0xff : 0;
	if (at == top->length - 1)
		return top->last;
	return top->data[at];
}

static void question_init(struct question *question, const struct gf_byte_range *range)
{
	const struct gf_bytes lo = range->lo;
	const struct top top = top_of(range);
	size_t shared = 0;

	if (top.length)
		shared = gf_bytes_shared(lo, gf_bytes_of(top.data, top.length - 1));
	while (shared < lo.length && (shared < top.length || top.open) &&
	       lo.data[shared] == top_byte(&top, shared))
		shared++;

	*question = (struct question){
		.lo = lo,
		.top = top,
		.shared = shared,
		.one_key = !top.open && shared == top.length,
	};
}

bool gf_byte_range_is_lookup(const struct gf_byte_range *range, size_t *shared)
{
	struct question question;

	question_init(&question, range);
	*shared = question.shared;
	return question.one_key;
}

/*
 * Moves *@stem down to the next at which the range may ask @cut, if there is one. It is
 * enough that lo has an entry there: the other keys share the stem, and are above lo, so
 * they go on past the stem if lo does.
 */
static bool next_stem(const struct question *question, struct gf_cut cut, size_t *stem)
{
	if (cut.kind == GF_CUT_FIXED)
		*stem = min(*stem, gf_fixed_stem(cut) + 1);
	while (*stem) {
		if (gf_cut_has_stem(cut, question->lo, --*stem))
			return true;
		if (cut.kind == GF_CUT_FIXED)
			break;
	}
	return false;
}

static struct ask ask_at(const struct gf_cuts *cuts, const struct question *question,
			 struct gf_cut cut, size_t stem)
{
	struct gf_stem_hash hash = gf_stem_hash_start(cuts);
	const struct gf_key entry = gf_entry(cuts, &hash, cut, question->lo, stem);
	u64 hi = 0;

	if (!gf_cut_x_bytes(cut))
		hi = entry.key;
	for (unsigned int i = 0; i < gf_cut_x_bytes(cut); i++)
		hi = hi << 8 | top_byte(&question->top, stem + i);
	return (struct ask){ entry.group, entry.key, hi };
}

static struct ask ask_own(const struct gf_cuts *cuts, const struct question *question)
{
	const struct gf_key entry = gf_own_entry(cuts, question->lo);

	return (struct ask){ entry.group, entry.key, entry.key };
}

/* Finds the entries that are likeliest to rule the range out, if it may ask any. */
static bool ask_first(const struct gf_cuts *cuts, const struct question *question, struct ask *ask)
{
	const struct gf_cut *best = NULL;
	size_t best_stem = 0;

	if (question->one_key) {
		*ask = ask_own(cuts, question);
		return true;
	}
	for (const struct gf_cut *cut = cuts->list; cut < cuts->list + cuts->count; cut++) {
		size_t stem = question->shared + 1;

		if (next_stem(question, *cut, &stem) && (!best || stem > best_stem)) {
			best = cut;
			best_stem = stem;
		}
	}
	if (best)
		*ask = ask_at(cuts, question, *best, best_stem);
	return best;
}

static bool rules_out(const struct gf_filter *filter, struct ask ask)
{
	return gf_probe_pieces(filter, ask.group, ask.lo, ask.hi) == GF_EMPTY;
}

static bool cuts_rule_out(const struct gf_filter *filter, const struct question *question)
{
	const struct gf_cuts *cuts = &filter->cuts;

	for (const struct gf_cut *cut = cuts->list; cut < cuts->list + cuts->count; cut++) {
		size_t stem = question->shared + 1;

		for (u32 asked = 0; asked < MAX_STEMS && next_stem(question, *cut, &stem); asked++)
			if (rules_out(filter, ask_at(cuts, question, *cut, stem)))
				return true;
	}
	return false;
}

bool gf_bytes_confirm(const struct gf_filter *filter, const struct gf_byte_range *range)
{
	struct question question;

	if (gf_bytes_compare(filter->last, range->lo) < 0 ||
	    gf_byte_range_ends_before(range, filter->first))
		return false;
	if (!filter->has_entries || !filter->cuts.count)
		return true;
	question_init(&question, range);
	return !cuts_rule_out(filter, &question);
}

bool gf_bytes_begin_range(const struct gf_filter *filter, const struct gf_byte_range *range,
			  struct gf_interval *codes, enum gf_answer *answer)
{
	struct question question;
	struct ask ask;

	*answer = GF_BACKWARDS;
	if (gf_byte_range_check(range))
		return false;
	*answer = GF_MAYBE;
	if (!gf_filter_is_bytes(filter))
		return false;
	*answer = GF_EMPTY;
	if (gf_filter_is_void(filter) || gf_byte_range_is_empty(range))
		return false;

	question_init(&question, range);
	if (filter->has_entries && ask_first(&filter->cuts, &question, &ask)) {
		if (gf_hash_units(filter, ask.group, ask.lo, ask.hi, codes))
			return true;
		if (rules_out(filter, ask))
			return false;
	}
	if (gf_bytes_confirm(filter, range))
		*answer = GF_MAYBE;
	return false;
}

static __always_inline int probe_one(const struct gf_filter *filter,
				     const struct gf_byte_range *range, bool bmi2)
{
	struct gf_interval codes;
	enum gf_answer answer;

	if (likely(gf_bytes_begin(filter, range, &codes, &answer)))
		return gf_probe_alone(filter, codes, bmi2) && gf_bytes_confirm(filter, range);
	if (!gf_filter_is_bytes(filter))
		return -EDOM;
	if (answer == GF_BACKWARDS)
		return gf_byte_range_check(range);
	return answer == GF_MAYBE;
}

static GF_TARGET_BMI2 int probe_one_bmi2(const struct gf_filter *filter,
					 const struct gf_byte_range *range)
{
	return probe_one(filter, range, true);
}

static noinline int probe_one_portable(const struct gf_filter *filter,
				       const struct gf_byte_range *range)
{
	return probe_one(filter, range, false);
}

int gf_filter_probe_bytes(const struct gf_filter *filter, const struct gf_byte_range *range)
{
	if (likely(GF_BMI2 && filter->bmi2))
		return probe_one_bmi2(filter, range);
	return probe_one_portable(filter, range);
}

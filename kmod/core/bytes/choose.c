// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * Cuts are chosen to rule out some empty scans. Those come from the caller's sample or else
 * from the keys: if a key that branches in some field were missing, the prefix up to that
 * field's end would be an empty scan, and a likely one.
 *
 * Each scan names a few cuts that would serve it. Every cut takes bits from all entries, so
 * the filter starts with none, and gains the one that lowers the expected number of wrong
 * "maybe" most, until none does.
 */
#include "choose.h"
#include "fields.h"
#include "probe.h"
#include "universe.h"

#define MAX_CANDIDATES 48
/* Rates are in parts of this. */
#define ONE (1U << 21)
/* Without a sample, lookups may get this many more wrong answers, for the sake of scans. */
#define MOST_RATE (ONE / 53)
/* A sample with fewer scans than this says too little to do without the guess. */
#define FEWEST_SCANS 8

/**
 * struct scan - an empty range that the cuts should rule out
 * @question: the range
 * @weight: how often it is expected
 * @nearest: how many bytes it shares with the nearest key
 * @units: how many absent entries it asks of the cuts that were taken, or U32_MAX
 */
struct scan {
	struct gf_question question;
	u64 weight;
	u32 nearest;
	u32 units;
};

struct candidate {
	struct grafite_cut cut;
	u64 entries;
	u32 *units; /* for each scan, by this cut alone */
};

struct chooser {
	const struct gf_survey *survey;
	const struct gf_fields *fields;
	struct gf_shape shape; /* with the entries of the cuts that were taken */
	bool scans_only;
	bool guessed; /* the scans are, since there is no sample */
	u32 most_rate;
	u64 lookups; /* their weight */
	struct candidate candidates[MAX_CANDIDATES];
	u32 nr_candidates;
	struct grafite_cut *taken;
	u32 nr_taken;
	u32 nr_scans;
	struct scan scans[];
};

/* How many entries @cut would add to the filter. */
static u64 entries_of(const struct chooser *chooser, struct grafite_cut cut)
{
	const struct gf_survey *survey = chooser->survey;
	const struct gf_fields *fields = chooser->fields;
	u64 entries = 0;

	if (cut.kind == GRAFITE_CUT_FIXED && cut.length < GF_DEPTHS) {
		for (u32 depth = 0; depth < cut.length; depth++)
			entries += survey->branches[depth];
		return entries - (chooser->scans_only ? 0 : survey->lengths[cut.length]);
	}
	for (u32 i = 0; i < fields->nr_branches; i++) {
		const struct gf_branch *branch = &fields->branches[i];
		const struct grafite_bytes key = branch->key;
		u32 count = gf_cut_count_new(cut, key, branch->depth);

		/* An entry that ends with the key takes the place of the whole key's. */
		if (count && !chooser->scans_only && cut.kind == GRAFITE_CUT_DELIMITER &&
		    cut.length && key.length >= cut.length &&
		    gf_cut_has_stem(cut, key, key.length - cut.length))
			count--;
		entries += (u64)branch->count * count;
	}
	return entries;
}

static void nominate(struct chooser *chooser, u8 kind, u8 delimiter, size_t length)
{
	const struct grafite_cut cut = { kind, delimiter, length };

	if (chooser->nr_candidates == MAX_CANDIDATES || (kind == GRAFITE_CUT_FIXED && !length))
		return;
	for (u32 i = 0; i < chooser->nr_candidates; i++)
		if (gf_cut_tag(chooser->candidates[i].cut) == gf_cut_tag(cut))
			return;
	chooser->candidates[chooser->nr_candidates++] =
		(struct candidate){ cut, entries_of(chooser, cut), NULL };
}

/* Names the cuts that end @end bytes into @key, and follow fields of varying length. */
static void nominate_marks(struct chooser *chooser, struct grafite_bytes key, size_t end)
{
	const struct gf_fields *fields = chooser->fields;
	const int count_at = fields->count_at;
	size_t stem = end, nth = 0;

	if (count_at >= 0 && (size_t)count_at < end &&
	    (size_t)count_at + gf_bytes_data(key)[count_at] < end)
		nominate(chooser, GRAFITE_CUT_COUNTED, count_at,
			 end - count_at - 1 - gf_bytes_data(key)[count_at]);

	while (stem && !fields->delimits[gf_bytes_data(key)[stem - 1]])
		stem--;
	if (!stem || end - stem > GF_MAX_X_BYTES)
		return;
	nominate(chooser, GRAFITE_CUT_DELIMITER, gf_bytes_data(key)[stem - 1], end - stem);
	if (stem < end)
		return;
	for (size_t at = 0; at < end; at++) {
		if (gf_bytes_data(key)[at] != gf_bytes_data(key)[end - 1])
			continue;
		/* Zeros in a row are a number's high bytes, so their count varies. */
		if (chooser->guessed && at && !gf_bytes_data(key)[at] &&
		    !gf_bytes_data(key)[at - 1])
			return;
		nth++;
	}
	nominate(chooser, GRAFITE_CUT_FIELD, gf_bytes_data(key)[end - 1], nth);
}

static u32 units_of(const struct chooser *chooser, const struct scan *scan, struct grafite_cut cut)
{
	u32 units;

	/* Its length settles most: the entry is present, or the cut passes a guessed end. */
	if (cut.kind == GRAFITE_CUT_FIXED &&
	    (cut.length <= scan->nearest ||
	     (chooser->guessed && cut.length > scan->question.lo.length)))
		return U32_MAX;
	units = gf_question_units(&scan->question, cut, scan->nearest);
	/* A guessed field may end sooner, and a cut past its end would then be of no use. */
	return chooser->guessed && units > 1 ? U32_MAX : units;
}

static void add_scan(struct chooser *chooser, const struct gf_question *question, size_t nearest,
		     u64 weight)
{
	struct scan *scan = &chooser->scans[chooser->nr_scans++];

	*scan = (struct scan){ *question, weight, nearest, U32_MAX };
	for (u32 i = 0; i < chooser->nr_taken; i++)
		scan->units = min(scan->units, units_of(chooser, scan, chooser->taken[i]));
}

static void add_prefix(struct chooser *chooser, struct grafite_bytes key, size_t end,
		       size_t nearest, u64 weight)
{
	const struct grafite_bytes prefix = gf_bytes_of(gf_bytes_data(key), end);
	const struct grafite_byte_range range = { prefix, prefix, GRAFITE_UPPER_PREFIX, 0 };
	struct gf_question question;

	gf_question_init(&question, &range);
	add_scan(chooser, &question, nearest, weight);
}

/* How often an absent entry is "maybe", with @more entries. */
static u32 rate_with(const struct chooser *chooser, u64 more)
{
	struct gf_shape shape = chooser->shape;
	u64 universe;

	shape.nr_units = max(shape.nr_units + more, 1ULL);
	universe = shape.nr_units <= GRAFITE_MAX_KEYS ? gf_byte_universe(&shape, 0) : 0;
	return universe ? div64_u64(shape.nr_units * ONE, universe) : ONE;
}

/* The expected wrong answers, once the scans also have @units unless that is NULL. */
static u64 loss_with(const struct chooser *chooser, u32 rate, const u32 *units)
{
	u64 loss = chooser->lookups * rate;

	for (u32 i = 0; i < chooser->nr_scans; i++) {
		const struct scan *scan = &chooser->scans[i];
		const u64 fewest = units ? min(units[i], scan->units) : scan->units;

		/* The 1 keeps a useless cut from looking perfect at a rate that rounds to 0. */
		loss += scan->weight * min_t(u64, fewest * (rate + 1), ONE);
	}
	return loss;
}

/*
 * What a guess at the scans adds to a cut's @gain. A cut that serves few scans for its
 * entries must not take the bits that a thrifty one needs. And of two that serve alike, the
 * shorter is less likely to pass the end of a field.
 */
static u64 with_doubt(const struct candidate *candidate, u64 gain)
{
	const u64 fair = max(candidate->entries, 1ULL) * GF_USUAL_WORTH * ONE;

	if (gain < fair)
		gain = gain / 1024 * div64_u64(gain, fair / 1024) + 1;
	if (candidate->cut.kind == GRAFITE_CUT_FIXED)
		gain -= gain / 1024 * candidate->cut.length;
	return gain;
}

static const struct candidate *best_candidate(const struct chooser *chooser)
{
	const u64 before = loss_with(chooser, rate_with(chooser, 0), NULL);
	const struct candidate *best = NULL;
	u64 best_gain = 0;

	for (u32 i = 0; i < chooser->nr_candidates; i++) {
		const struct candidate *candidate = &chooser->candidates[i];
		const u32 rate = rate_with(chooser, candidate->entries);
		u64 gain;

		if (!candidate->units || rate > chooser->most_rate)
			continue;
		gain = before - min(before, loss_with(chooser, rate, candidate->units));
		if (gain && chooser->guessed)
			gain = with_doubt(candidate, gain);
		if (gain > best_gain) {
			best = candidate;
			best_gain = gain;
		}
	}
	return best;
}

static int take_cuts(struct chooser *chooser)
{
	const u32 nr_scans = chooser->nr_scans;
	u32 *table = gf_alloc((u64)chooser->nr_candidates * nr_scans * sizeof(*table));
	const struct candidate *best;

	if (!table)
		return -ENOMEM;
	for (u32 i = 0; i < chooser->nr_candidates; i++) {
		struct candidate *candidate = &chooser->candidates[i];

		/* The rate only rises, so such a cut is never looked at. */
		if (rate_with(chooser, candidate->entries) > chooser->most_rate)
			continue;
		candidate->units = table + (size_t)i * nr_scans;
		for (u32 j = 0; j < nr_scans; j++) {
			const struct scan *scan = &chooser->scans[j];

			candidate->units[j] = scan->units > 1 ?
						      units_of(chooser, scan, candidate->cut) :
						      1;
		}
	}
	while (chooser->nr_taken < GRAFITE_MAX_CUTS && (best = best_candidate(chooser))) {
		chooser->taken[chooser->nr_taken++] = best->cut;
		chooser->shape.nr_units += best->entries;
		for (u32 j = 0; j < nr_scans; j++)
			chooser->scans[j].units = min(chooser->scans[j].units, best->units[j]);
	}
	gf_free(table);
	return 0;
}

/*
 * Keys with no fields, such as words, may be served best by a cut after each byte, in place of
 * all others. It has many entries, but a scan often asks two that are absent.
 */
static bool take_all(struct chooser *chooser)
{
	const struct grafite_cut all = { GRAFITE_CUT_ALL, 0, 0 };
	const u64 before = loss_with(chooser, rate_with(chooser, 0), NULL);
	const u64 nr_units = chooser->shape.nr_units;
	u64 rate, loss;

	chooser->shape.nr_units = entries_of(chooser, all) +
				  (chooser->scans_only ? 0 : chooser->shape.nr_keys);
	rate = rate_with(chooser, 0);
	loss = rate <= chooser->most_rate ? chooser->lookups * rate : before;
	for (u32 i = 0; i < chooser->nr_scans && loss < before; i++) {
		const struct scan *scan = &chooser->scans[i];
		const u64 miss = min_t(u64, units_of(chooser, scan, all) * (rate + 1), ONE);

		loss += scan->weight *
			(scan->nearest + 1 < scan->question.shared ? miss * rate / ONE : miss);
	}
	if (loss >= before) {
		chooser->shape.nr_units = nr_units;
		return false;
	}
	chooser->taken[0] = all;
	chooser->nr_taken = 1;
	return true;
}

/* The first key branches from nothing, and a key that is cut short may have no field left. */
static bool makes_scan(const struct chooser *chooser, const struct gf_branch *branch)
{
	return branch->depth < min_t(u32, branch->end, GF_DEPTHS - 1) &&
	       (branch->depth || chooser->survey->branches[0] > 1);
}

/*
 * Names the cut right after @depth, unless only some keys end there: a lookup of that length asks
 * the cut's entry, and would find those of longer keys.
 */
static void nominate_depth(struct chooser *chooser, u32 depth)
{
	const struct gf_survey *survey = chooser->survey;
	const u64 ending = survey->lengths[depth + 1];

	if (chooser->scans_only || min(ending, survey->nr_keys - ending) <= survey->nr_keys / 32)
		nominate(chooser, GRAFITE_CUT_FIXED, 0, depth + 1);
}

static void guess_scans(struct chooser *chooser)
{
	const struct gf_fields *fields = chooser->fields;
	const u32 *branches = chooser->survey->branches;
	u64 weights = 0;

	chooser->nr_scans = 0;
	chooser->nr_candidates = 0;
	for (u32 i = 0; i < fields->nr_branches; i++) {
		const struct gf_branch *branch = &fields->branches[i];
		const u64 weight = (u64)branch->count * branch->worth;

		if (!weight || !makes_scan(chooser, branch))
			continue;
		add_prefix(chooser, branch->key, branch->end, branch->depth, weight);
		weights += weight;
		if (branch->closed)
			nominate_marks(chooser, branch->key, branch->end);
		else if (branch->start && branch->end < branch->key.length)
			nominate_marks(chooser, branch->key, branch->depth + 1);
	}
	/* Where branching still grows fast, the field goes on. */
	for (u32 depth = 0; depth < GF_DEPTHS - 1; depth++)
		if (branches[depth] && branches[depth + 1] <= 4ULL * branches[depth])
			nominate_depth(chooser, depth);
	if (!chooser->scans_only) {
		chooser->lookups = weights / 2;
		chooser->most_rate = min(MOST_RATE + 2 * rate_with(chooser, 0), ONE - 1);
	}
}

static void allow_only_cheap_cuts(struct chooser *chooser)
{
	chooser->most_rate = min(chooser->most_rate, 2 * rate_with(chooser, 0) + ONE / 256);
}

/*
 * Cuts that cost little are worth taking for scans that the keys only hint at. A prefix
 * with several rows may be followed by a field in which no keys happen to branch, so that
 * a scan can differ from a key in any byte that varies. Or its field may end sooner than
 * it seems, with no pause before the next.
 */
static void guess_rare_scans(struct chooser *chooser)
{
	const struct gf_fields *fields = chooser->fields;
	const struct grafite_bytes other = fields->branches[0].key;

	chooser->nr_candidates = 0;
	allow_only_cheap_cuts(chooser);
	for (u32 i = 0; i < fields->nr_branches; i++) {
		const struct gf_branch *branch = &fields->branches[i];
		const u64 weight = (u64)branch->count * GF_USUAL_WORTH / 16;
		size_t end = branch->depth + 1;

		if (!makes_scan(chooser, branch) || branch->closed || branch->start ||
		    branch->after < end)
			continue;
		if (branch->after >= branch->end) {
			end = min_t(size_t, branch->end, other.length);
			while (end > branch->depth + 1U &&
			       gf_bytes_data(branch->key)[end - 1] == gf_bytes_data(other)[end - 1])
				end--;
		}
		if (!end)
			continue;
		add_prefix(chooser, branch->key, end, end - 1, weight);
		nominate_depth(chooser, end - 1);
	}
}

static void nominate_end(struct chooser *chooser, struct grafite_bytes key, size_t end)
{
	nominate_marks(chooser, key, end);
	nominate(chooser, GRAFITE_CUT_FIXED, 0, end);
}

/*
 * An empty scan tells which cuts would have ruled it out. Any scan, even one that holds a
 * key, also tells that others like it may differ from a key only in the last byte that their
 * bounds share, or in the first where they part.
 */
static void take_sample(struct chooser *chooser)
{
	const struct gf_survey *survey = chooser->survey;
	const u64 weight = GF_USUAL_WORTH;

	for (u32 i = 0; i < survey->nr_scans; i++) {
		const bool empty = survey->nearest[i] != GF_NOT_EMPTY;
		struct gf_question question;
		size_t end;

		if (gf_byte_range_is_empty(&survey->scans[i]))
			continue;
		gf_question_init(&question, &survey->scans[i]);
		chooser->lookups += question.one_key ? weight : weight / 32;
		if (question.one_key && !chooser->scans_only)
			continue;

		/* Where the bounds part, a number is likely to end soon, if not with lo. */
		end = question.lo.length - question.shared <= GF_MAX_X_BYTES ? question.lo.length :
									       question.shared;
		nominate_end(chooser, question.lo, end);
		for (end = question.shared + 1;
		     end <= question.shared + 2 && end < question.lo.length; end++)
			nominate_end(chooser, question.lo, end);
		if (question.lo.length)
			add_scan(chooser, &question,
				 min_t(size_t, question.shared, question.lo.length - 1),
				 weight / 16);
		if (empty)
			add_scan(chooser, &question, survey->nearest[i], weight);
	}
	if (chooser->scans_only)
		chooser->lookups = 0;
}

/* Shorter cuts serve scans that vary in length, or that lie in a prefix with no key. */
static void nominate_shorter(struct chooser *chooser)
{
	const struct gf_fields *fields = chooser->fields;

	for (u32 i = 0; i < fields->nr_branches; i++)
		if (fields->branches[i].closed)
			nominate_marks(chooser, fields->branches[i].key, fields->branches[i].end);
	for (u32 i = 0; i < chooser->nr_scans; i++)
		if (chooser->scans[i].nearest < chooser->scans[i].question.shared)
			nominate(chooser, GRAFITE_CUT_FIXED, 0, chooser->scans[i].nearest + 1);
}

/* The sample comes first, however small. A guess may then add to it only what is cheap. */
static int choose(struct chooser *chooser)
{
	take_sample(chooser);
	if (chooser->nr_scans) {
		nominate_shorter(chooser);
		if (take_cuts(chooser))
			return -ENOMEM;
	}
	if (chooser->nr_scans >= FEWEST_SCANS) {
		take_all(chooser);
		return 0;
	}

	chooser->guessed = true;
	guess_scans(chooser);
	if (chooser->nr_taken)
		allow_only_cheap_cuts(chooser);
	if (take_cuts(chooser))
		return -ENOMEM;
	if (take_all(chooser))
		return 0;
	guess_rare_scans(chooser);
	return take_cuts(chooser);
}

int gf_choose_cuts(const struct gf_survey *survey, const struct gf_options *options,
		   struct grafite_cut *cuts)
{
	struct chooser *chooser = NULL;
	struct gf_fields *fields;
	int ret = -ENOMEM;

	if (!survey->nr_keys)
		return 0;
	fields = gf_fields_guess(survey);
	if (fields)
		chooser = gf_alloc(sizeof(*chooser) +
				   2ULL * max(fields->nr_branches, survey->nr_scans) *
					   sizeof(struct scan));
	if (chooser) {
		memset(chooser, 0, sizeof(*chooser));
		chooser->survey = survey;
		chooser->fields = fields;
		chooser->shape.nr_keys = survey->nr_keys;
		chooser->shape.nr_units = gf_wants(options, SCANS_ONLY) ? 0 : survey->nr_keys;
		chooser->shape.bits = options->bits ? options->bits : GRAFITE_DEFAULT_BITS;
		chooser->shape.millibits = options->millibits;
		chooser->scans_only = gf_wants(options, SCANS_ONLY);
		chooser->most_rate = ONE - 1;
		chooser->taken = cuts;
		ret = choose(chooser);
		if (!ret)
			ret = chooser->nr_taken;
	}
	gf_free(chooser);
	gf_free(fields);
	return ret;
}

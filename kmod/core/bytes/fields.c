// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * Three signs tell where a field ends:
 *
 * - Text ends at a delimiter: a byte that follows a word in nearly all keys that have any.
 * - A counted string ends where the byte before it says.
 * - Any other field ends where branching, having died down, picks up again.
 */
#include "fields.h"
#include "core/keys/hash.h"

/* The depths share this many examples by their keys, on top of a few for each. */
#define SHARED_EXAMPLES 192
#define FEWEST_EXAMPLES 3
/* Fields of fixed width are looked for after each of this many marked ends, less one. */
#define ROWS 4
/* Count bytes are looked for up to this depth. */
#define COUNT_DEPTH 64
#define FEW_PREFIXES 32
/* Of so many keys that branch in a random field, some would branch a byte later too. */
#define SOME_WOULD_COLLIDE 1024
#define LONGEST_EXTENSION 5

/* Tables that are too large for the kernel's stack. */
struct scratch {
	u32 votes[256];
	u32 voter[256];
	u32 columns[ROWS][GF_DEPTHS]; /* the keys that branch so far past their field's start */
	u16 ends[ROWS][GF_DEPTHS]; /* where the field that has this column ends */
	u32 singles[ROWS * (GF_DEPTHS + 1)]; /* by field: the prefixes that have one row */
	u32 multiples[ROWS * (GF_DEPTHS + 1)]; /* and those that have more */
	u32 tokens[GF_DEPTHS];
	u32 tails[GF_DEPTHS];
};

/* Not by the locale: ASCII letters and digits, and the bytes of longer UTF-8 letters. */
static bool is_word(u8 byte)
{
	return (u8)((byte | 0x20) - 'a') < 26 || (u8)(byte - '0') < 10 ||
	       (byte >= 0x80 && byte < 0xf5);
}

static bool is_text(u8 byte)
{
	return byte >= ' ' && byte < 0xf5;
}

static bool all_text(const u8 *bytes, size_t from, size_t end)
{
	while (from < end && is_text(bytes[from]))
		from++;
	return from == end;
}

static u32 examples_to_take(const struct gf_survey *survey, u32 depth)
{
	const u32 count = survey->branches[depth];

	if (!count)
		return 0;
	return min_t(u32, min(count, GF_EXAMPLES_PER_DEPTH),
		     FEWEST_EXAMPLES + div64_u64((u64)count * SHARED_EXAMPLES, survey->nr_keys));
}

static void take_examples(struct gf_fields *fields, const struct gf_survey *survey)
{
	for (u32 depth = 0; depth < GF_DEPTHS; depth++) {
		const u32 count = survey->branches[depth], taken = examples_to_take(survey, depth);
		const u32 kept = min(count, GF_EXAMPLES_PER_DEPTH);

		for (u32 i = 0; i < taken; i++) {
			const struct gf_example *example = gf_survey_example(survey, depth,
									     i * kept / taken);

			fields->branches[fields->nr_branches++] = (struct gf_branch){
				.key = gf_bytes_of(example->bytes, example->length),
				.count = count / taken + (i < count % taken),
				.depth = depth,
				.after = example->after,
			};
		}
	}
}

static struct gf_branch *end_of(struct gf_fields *fields)
{
	return fields->branches + fields->nr_branches;
}

/* Random bytes pass for UTF-8 too often, so only ASCII counts as a word here. */
static bool follows_word(const u8 *bytes, size_t at)
{
	return bytes[at - 1] < 0x80 && is_word(bytes[at - 1]) && (at < 2 || is_text(bytes[at - 2]));
}

static void find_delimiters(struct gf_fields *fields, struct scratch *scratch)
{
	u32 most = (4 * fields->nr_branches + 6) / 7;

	/* A key votes once for a byte, and none for a letter. */
	for (u32 byte = 0; byte < ARRAY_SIZE(scratch->voter); byte++)
		scratch->voter[byte] = is_word(byte) ? U32_MAX : 0;
	for (u32 i = 0; i < fields->nr_branches; i++) {
		const struct grafite_bytes key = fields->branches[i].key;

		for (size_t at = 1; at < key.length; at++) {
			const u8 byte = gf_bytes_data(key)[at];

			if (scratch->voter[byte] > i || !follows_word(gf_bytes_data(key), at))
				continue;
			scratch->voter[byte] = i + 1;
			scratch->votes[byte]++;
			most = max(most, scratch->votes[byte]);
		}
	}
	for (u32 byte = 0; byte < ARRAY_SIZE(fields->delimits); byte++)
		fields->delimits[byte] = 8 * scratch->votes[byte] >= 7 * most;
}

/* Whether the byte @at varies, and in nearly all keys is followed by that much text. */
static bool is_count(struct gf_fields *fields, size_t at)
{
	u32 misfits = 0, least = 0xff, greatest = 0;

	for (struct gf_branch *branch = fields->branches; branch < end_of(fields); branch++) {
		const struct grafite_bytes key = branch->key;
		const u32 count = at < key.length ? gf_bytes_data(key)[at] : 0;

		if (count && at + count < key.length &&
		    all_text(gf_bytes_data(key), at + 1, at + 1 + count)) {
			least = min(least, count);
			greatest = max(greatest, count);
		} else if (++misfits > fields->nr_branches / 8) {
			return false;
		}
	}
	/* A printable count could as well be a letter, and a few bytes can be text by chance. */
	return least < greatest && least < ' ' && greatest >= 8;
}

static int find_count(struct gf_fields *fields)
{
	for (int at = 0; at < COUNT_DEPTH; at++)
		if (is_count(fields, at))
			return at;
	return -1;
}

/* Finds the marked ends on both sides of the branch. */
static void find_marks(const struct gf_fields *fields, struct gf_branch *branch)
{
	const struct grafite_bytes key = branch->key;
	size_t from = 0, at = branch->depth;

	if (fields->count_at >= 0 && (size_t)fields->count_at < min_t(size_t, at + 1, key.length)) {
		from = fields->count_at + 1 + gf_bytes_data(key)[fields->count_at];
		if (at < from) {
			branch->closed = from <= key.length;
			branch->end = from;
			return;
		}
		branch->start = from;
		branch->row = 1;
	}
	for (size_t i = max_t(size_t, from, 1); i < branch->depth; i++) {
		if (fields->delimits[gf_bytes_data(key)[i]] &&
		    follows_word(gf_bytes_data(key), i)) {
			branch->start = i + 1;
			branch->row = min(branch->row + 1, ROWS - 1);
		}
	}
	while (at < key.length && !fields->delimits[gf_bytes_data(key)[at]] &&
	       is_text(gf_bytes_data(key)[at]))
		at++;
	branch->closed = at && at < key.length && fields->delimits[gf_bytes_data(key)[at]] &&
			 follows_word(gf_bytes_data(key), at);
	branch->end = at + 1;
}

static void find_column_ends(const u32 *columns, u16 *ends)
{
	u32 first = 0, peak = 0;
	bool fallen = false;

	for (u32 at = 0; at <= GF_DEPTHS; at++) {
		if (at == GF_DEPTHS ||
		    (fallen && columns[at] / 2 >= columns[at - 1] && columns[at])) {
			while (first < at)
				ends[first++] = at;
			peak = 0;
			fallen = false;
		}
		if (at < GF_DEPTHS) {
			peak = max(peak, columns[at]);
			fallen |= 2ULL * columns[at] < peak;
		}
	}
}

static void find_ends(struct gf_fields *fields, struct scratch *scratch)
{
	for (struct gf_branch *branch = fields->branches; branch < end_of(fields); branch++) {
		find_marks(fields, branch);
		scratch->columns[branch->row][branch->depth - branch->start] += branch->count;
	}
	for (u32 row = 0; row < ROWS; row++)
		find_column_ends(scratch->columns[row], scratch->ends[row]);
	for (struct gf_branch *branch = fields->branches; branch < end_of(fields); branch++) {
		const struct grafite_bytes key = branch->key;
		const u32 end = scratch->ends[branch->row][branch->depth - branch->start];

		if (branch->closed)
			continue;
		branch->field = branch->row * (GF_DEPTHS + 1) + end;
		/* Text after a delimiter has no columns. */
		if (branch->start && all_text(gf_bytes_data(key), branch->start, key.length))
			branch->end = key.length;
		else
			branch->end = min_t(size_t, branch->start + end, key.length);
	}
}

static u32 hash_of(struct grafite_bytes key, size_t from, size_t end)
{
	u64 hash = from;

	for (; from < end; from += sizeof(u64))
		hash = gf_mix(hash ^ gf_bytes_number(key, from, min(end - from, sizeof(u64))));
	return hash;
}

static bool repeats(u32 *seen, u32 count, u32 hash)
{
	seen[count] = hash;
	while (*seen != hash) {
		seen++;
		count--;
	}
	return count;
}

static bool has_one_row(const struct gf_branch *branch)
{
	return branch->after < branch->end || branch->end == branch->key.length;
}

/* The last unmarked field in which many keys become unique, or else that in which most do. */
static u32 unique_field(struct gf_fields *fields, struct scratch *scratch, u64 nr_keys)
{
	u32 *singles = scratch->singles, best = 0;

	for (struct gf_branch *branch = fields->branches; branch < end_of(fields); branch++) {
		if (branch->closed)
			continue;
		if (!has_one_row(branch)) {
			scratch->multiples[branch->field] += branch->count;
			continue;
		}
		singles[branch->field] += branch->count;
		if (singles[branch->field] > min_t(u64, singles[best], nr_keys / 8))
			best = branch->field;
	}
	return best;
}

static bool is_in(const struct gf_branch *branch, u32 field)
{
	return !branch->closed && branch->field == field;
}

/* Whether values of @field repeat, as those of a type do, though what follows them does not. */
static bool is_category(struct gf_fields *fields, struct scratch *scratch, u32 field)
{
	u32 count = 0;
	int more = 0;

	for (struct gf_branch *branch = fields->branches; branch < end_of(fields); branch++) {
		const struct grafite_bytes key = branch->key;
		const size_t depth = branch->depth;

		/* Near a key's end, too few bytes are left to tell the two apart. */
		if (!is_in(branch, field) || count == GF_DEPTHS || depth + 8 > key.length ||
		    all_text(gf_bytes_data(key), depth, key.length))
			continue;
		more += repeats(scratch->tokens, count, hash_of(key, depth, depth + 3));
		more -= repeats(scratch->tails, count, hash_of(key, depth, key.length));
		count++;
	}
	return more >= 2;
}

/*
 * Whether the bytes past all branches in @field are of a later field. They are if one of them never
 * varies, or if branching stops dead before them, as it does after a counter.
 */
static bool is_followed(struct gf_fields *fields, const struct gf_survey *survey, u32 field)
{
	const struct gf_branch *last = NULL;

	for (struct gf_branch *branch = fields->branches; branch < end_of(fields); branch++)
		if (is_in(branch, field))
			last = branch;
	if (!last)
		return false;
	if (survey->branches[last->depth] >= SOME_WOULD_COLLIDE && !last->start &&
	    last->depth + sizeof(u32) < last->key.length)
		return true;
	for (size_t at = last->depth + 1; at < last->key.length; at++) {
		bool same = true;

		for (struct gf_branch *branch = fields->branches; branch < end_of(fields);
		     branch++) {
			const size_t there = at - last->start + branch->start;

			if (!is_in(branch, field))
				continue;
			same = there < branch->key.length &&
			       gf_bytes_data(branch->key)[there] == gf_bytes_data(last->key)[at];
			if (!same)
				break;
		}
		if (same)
			return true;
	}
	return false;
}

/*
 * Whether a marked field is the first, or one of its delimiters also stands on its other side.
 * What is followed by only a few bytes is a file's name, though a dot came before it too.
 */
static bool is_in_series(const struct gf_branch *branch)
{
	const u8 *bytes = gf_bytes_data(branch->key);
	const size_t length = branch->key.length;

	if (!branch->start ||
	    memchr(bytes + branch->depth, bytes[branch->start - 1], length - branch->depth))
		return true;
	return length - branch->end > LONGEST_EXTENSION &&
	       memchr(bytes, bytes[branch->end - 1], branch->start);
}

/*
 * A prefix with several rows is likely to be scanned. One with a single row usually ends in
 * a time or an id that only makes the key unique. That is worth little if another field
 * follows, and nothing if it is the last, unless the keys have hardly any other prefixes.
 *
 * But if such a prefix ends in a category, or in one of a series of delimiters,
 * then these keys merely have one row for each prefix. It then counts for more than the
 * fields before it, so that it comes first if the bits do not pay for all.
 */
static void weigh(struct gf_fields *fields, struct scratch *scratch, const struct gf_survey *survey)
{
	const u32 unique = unique_field(fields, scratch, survey->nr_keys);
	const bool category = is_category(fields, scratch, unique);
	const bool followed = is_followed(fields, survey, unique);
	u64 nr_likely = 0;

	for (struct gf_branch *branch = fields->branches; branch < end_of(fields); branch++) {
		const bool sure = branch->closed ? is_in_series(branch) :
						   category && is_in(branch, unique);
		const bool among_several = !branch->closed && !is_in(branch, unique) &&
					   scratch->multiples[branch->field] >=
						   scratch->singles[branch->field] / 4;

		if (!has_one_row(branch) || among_several)
			branch->worth = GF_USUAL_WORTH;
		else if (sure)
			branch->worth = 4 * GF_USUAL_WORTH;
		else
			branch->worth = followed && is_in(branch, unique);
		nr_likely += branch->worth > 1 ? branch->count : 0;
	}
	for (struct gf_branch *branch = fields->branches; branch < end_of(fields); branch++)
		if (!branch->worth && !branch->start && nr_likely < FEW_PREFIXES)
			branch->worth = 1;
}

struct gf_fields *gf_fields_guess(const struct gf_survey *survey)
{
	struct scratch *scratch = gf_alloc(sizeof(*scratch));
	struct gf_fields *fields;
	u32 count = 0;

	for (u32 depth = 0; depth < GF_DEPTHS; depth++)
		count += examples_to_take(survey, depth);
	fields = scratch ? gf_alloc(sizeof(*fields) + count * sizeof(*fields->branches)) : NULL;
	if (fields) {
		memset(scratch, 0, sizeof(*scratch));
		fields->nr_branches = 0;
		take_examples(fields, survey);
		find_delimiters(fields, scratch);
		fields->count_at = find_count(fields);
		find_ends(fields, scratch);
		weigh(fields, scratch, survey);
	}
	gf_free(scratch);
	return fields;
}

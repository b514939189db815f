// SPDX-License-Identifier: GPL-2.0 OR MIT
#include "sort.h"
#include "core/basics/bits.h"

#define DIGIT_BITS 11U

/* Sorting on this many bits beyond log2(count) leaves few even codes out of order. */
#define SPARE_BITS 5

struct digit {
	unsigned int word;
	unsigned int shift;
	unsigned int bits;
};

/* Replaces each count by the sum of those before it. */
static void counts_to_places(u32 *next, u32 count)
{
	for (u32 i = 0, sum = 0; i < count; i++) {
		sum += next[i];
		next[i] = sum - next[i];
	}
}

/* One stable counting pass over items of @width words. */
static __always_inline int sort_digit(u64 *restrict to, const u64 *from, u32 count, size_t width,
				      struct digit digit, u32 *restrict next)
{
	const u64 mask = gf_mask(digit.bits);

	memset(next, 0, sizeof(*next) << digit.bits);
#pragma GCC unroll 4
	for (size_t i = 0; i < count; i++) {
		next[(from[width * i + digit.word] >> digit.shift) & mask]++;
		if (gf_interrupted_at(i))
			return -EINTR;
	}
	counts_to_places(next, mask + 1);
#pragma GCC unroll 4
	for (size_t i = 0; i < count; i++) {
		const u64 *item = from + width * i;
		u32 place = next[(item[digit.word] >> digit.shift) & mask]++;

		for (size_t word = 0; word < width; word++)
			to[width * place + word] = item[word];
		if (gf_interrupted_at(i))
			return -EINTR;
	}
	return 0;
}

/* The bits in which word @word is not the same in all items. */
static int varying_bits(const u64 *words, u32 count, size_t width, unsigned int word, u64 *bits)
{
	*bits = 0;
	for (u32 i = 0; i < count; i++) {
		*bits |= words[width * i + word] ^ words[word];
		if (gf_interrupted_at(i))
			return -EINTR;
	}
	return 0;
}

int gf_sort_keys(const struct gf_keys *keys, u64 **sorted)
{
	const size_t width = keys->grouped ? 2 : 1;
	const u64 size = (u64)keys->count * width * sizeof(u64);
	u32 *next = gf_alloc(sizeof(*next) << DIGIT_BITS);
	u64 *to = gf_alloc(size), *done = gf_alloc(size);
	const u64 *from = keys->words;
	int err = 0;

	if (!next || !to || !done)
		err = -ENOMEM;
	for (unsigned int word = width; !err && word--;) {
		u64 left;

		err = varying_bits(from, keys->count, width, word, &left);
		while (!err && left) {
			const struct digit digit = { word, __ffs64(left), DIGIT_BITS };

			if (keys->grouped)
				err = sort_digit(to, from, keys->count, 2, digit, next);
			else
				err = sort_digit(to, from, keys->count, 1, digit, next);
			left &= ~(gf_mask(DIGIT_BITS) << digit.shift);
			swap(to, done);
			from = done;
		}
	}
	if (!err && from != done)
		memcpy(done, from, size);

	gf_free(next);
	gf_free(to);
	if (err)
		gf_free(done);
	else
		*sorted = done;
	return err;
}

/* Sorts @codes on bits @from up to @to. An even number of passes brings them back. */
static __always_inline int sort_bits(u64 *codes, u64 *spare, u32 count, unsigned int from,
				     unsigned int to, u32 *next)
{
	unsigned int passes = 2 * ((to - from + 2 * DIGIT_BITS - 1) / (2 * DIGIT_BITS));
	int err = 0;

	for (; passes && !err; passes--) {
		const struct digit digit = { 0, from, (to - from) / passes };

		err = sort_digit(spare, codes, count, 1, digit, next);
		swap(codes, spare);
		from += digit.bits;
	}
	return err;
}

/*
 * An insertion sort from @from to @to, which is no later, that drops repeats. Returns
 * how many codes are at @to. If sorting would take more than linear time, it only
 * moves the rest and leaves *@sorted false.
 */
static __always_inline size_t settle(u64 *to, const u64 *from, size_t count, bool *sorted)
{
	u64 greatest = from[0];
	size_t kept = 1, moves = 0;

	*sorted = true;
	to[0] = greatest;
	for (size_t i = 1; i < count; i++) {
		const u64 code = from[i];
		size_t place = kept;

		/* The caller notices a fatal signal. */
		gf_interrupted_at(i);
		if (likely(code > greatest || !*sorted)) {
			to[kept++] = code;
			greatest = code;
			continue;
		}
		while (place && to[place - 1] > code)
			place--;
		moves += kept - place;
		*sorted = moves <= i + 64;
		if (place && to[place - 1] == code)
			continue;
		for (size_t hole = kept++; hole > place; hole--)
			to[hole] = to[hole - 1];
		to[place] = code;
	}
	return kept;
}

static __always_inline int sort_parts(u64 *codes, const struct gf_sort_part *parts, u32 nr_parts,
				      unsigned int bits, u32 *count, u64 *spare, u32 *next)
{
	*count = 0;
	for (u32 part = 0, start = 0; part < nr_parts; start = parts[part++].limit) {
		u32 size = parts[part].end - start;
		unsigned int leading = min((unsigned int)fls64(size) + SPARE_BITS, 2 * DIGIT_BITS);
		u64 *from = codes + start;

		/* The leading bits are enough unless the codes cluster. */
		for (bool sorted = !size; !sorted; leading = bits) {
			int err = sort_bits(from, spare, size, bits - min(leading, bits), bits,
					    next);

			if (err || gf_interrupted())
				return -EINTR;
			size = settle(codes + *count, from, size, &sorted);
			from = codes + *count;
		}
		*count += size;
	}
	return 0;
}

static GF_TARGET_BMI2 int sort_parts_bmi2(u64 *codes, const struct gf_sort_part *parts,
					  u32 nr_parts, unsigned int bits, u32 *count, u64 *spare,
					  u32 *next)
{
	return sort_parts(codes, parts, nr_parts, bits, count, spare, next);
}

int gf_sort_parts(u64 *codes, const struct gf_sort_part *parts, u32 nr_parts, unsigned int bits,
		  u32 *count)
{
	u32 *next = gf_alloc(sizeof(*next) << DIGIT_BITS);
	u32 largest = parts[0].end;
	u64 *spare;
	int err;

	for (u32 part = 1; part < nr_parts; part++)
		largest = max_t(u32, largest, parts[part].end - parts[part - 1].limit);
	spare = gf_alloc((u64)largest * sizeof(*spare));

	if (!next || !spare)
		err = -ENOMEM;
	else if (gf_cpu_has_fast_bmi2())
		err = sort_parts_bmi2(codes, parts, nr_parts, bits, count, spare, next);
	else
		err = sort_parts(codes, parts, nr_parts, bits, count, spare, next);
	gf_free(spare);
	gf_free(next);
	return err;
}

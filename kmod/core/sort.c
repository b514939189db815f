// SPDX-License-Identifier: GPL-2.0 OR MIT
#include "sort.h"
#include "bits.h"

#define DIGIT_BITS 11U

/* Sorting on this many bits beyond log2(count) leaves few even codes out of order. */
#define SPARE_BITS 5

struct digit {
	unsigned int word;
	unsigned int shift;
	unsigned int bits;
};

/* One stable counting pass over items of @width words. */
static __always_inline int sort_digit(u64 *restrict to, const u64 *from, u32 count, size_t width,
				      struct digit digit, u32 *restrict next)
{
	const u64 mask = gf_mask(digit.bits);
	u32 sum = 0;

	memset(next, 0, sizeof(*next) << digit.bits);
	for (u32 i = 0; i < count; i++) {
		next[(from[width * i + digit.word] >> digit.shift) & mask]++;
		if (gf_interrupted_at(i))
			return -EINTR;
	}
	for (u32 value = 0; value <= mask; value++) {
		sum += next[value];
		next[value] = sum - next[value];
	}
	for (u32 i = 0; i < count; i++) {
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
	int err = next && to && done ? 0 : -ENOMEM;

	for (unsigned int word = width; !err && word--;) {
		u64 left;

		err = varying_bits(from, keys->count, width, word, &left);
		while (!err && left) {
			const struct digit digit = { word, __ffs64(left), DIGIT_BITS };

			err = keys->grouped ? sort_digit(to, from, keys->count, 2, digit, next) :
					      sort_digit(to, from, keys->count, 1, digit, next);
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

/* An insertion sort that gives up, with -EAGAIN, unless it takes linear time. */
static __always_inline int sort_nearly_sorted(u64 *codes, u32 count)
{
	u32 moves = 0;

	for (u32 i = 1; i < count; i++) {
		u64 code = codes[i];
		u32 place = i;

		if (gf_interrupted_at(i))
			return -EINTR;
		if (likely(codes[i - 1] <= code))
			continue;
		for (; place && codes[place - 1] > code; place--)
			codes[place] = codes[place - 1];
		codes[place] = code;
		moves += i - place;
		if (moves > i + 64)
			return -EAGAIN;
	}
	return 0;
}

static __always_inline int sort_part(u64 *codes, u64 *spare, u32 count, unsigned int bits,
				     u32 *next)
{
	unsigned int leading = min(min((unsigned int)fls64(count) + SPARE_BITS, 2 * DIGIT_BITS),
				   bits);
	int err = sort_bits(codes, spare, count, bits - leading, bits, next);

	if (!err)
		err = sort_nearly_sorted(codes, count);
	return err == -EAGAIN ? sort_bits(codes, spare, count, 0, bits, next) : err;
}

static __always_inline int sort_parts(u64 *codes, const u32 *ends, u32 nr_parts, unsigned int bits,
				      u32 *count, u64 *spare, u32 *next)
{
	u64 previous = U64_MAX;
	u32 kept = 0;

	for (u32 part = 0, i = 0; part < nr_parts; part++) {
		const u32 end = ends[part];
		int err = sort_part(codes + i, spare, end - i, bits, next);

		if (err)
			return err;
		for (; i < end; i++) {
			u64 code = codes[i];

			codes[kept] = code;
			kept += code != previous;
			previous = code;
			if (gf_interrupted_at(i))
				return -EINTR;
		}
	}
	*count = kept;
	return 0;
}

static GF_TARGET_BMI2 int sort_parts_bmi2(u64 *codes, const u32 *ends, u32 nr_parts,
					  unsigned int bits, u32 *count, u64 *spare, u32 *next)
{
	return sort_parts(codes, ends, nr_parts, bits, count, spare, next);
}

int gf_sort_parts(u64 *codes, const u32 *ends, u32 nr_parts, unsigned int bits, u32 *count)
{
	u32 *next = gf_alloc(sizeof(*next) << DIGIT_BITS);
	u32 largest = ends[0];
	u64 *spare;
	int err;

	for (u32 part = 1; part < nr_parts; part++)
		largest = max(largest, ends[part] - ends[part - 1]);
	spare = gf_alloc((u64)largest * sizeof(*spare));

	if (!next || !spare)
		err = -ENOMEM;
	else if (gf_cpu_has_fast_bmi2())
		err = sort_parts_bmi2(codes, ends, nr_parts, bits, count, spare, next);
	else
		err = sort_parts(codes, ends, nr_parts, bits, count, spare, next);
	gf_free(spare);
	gf_free(next);
	return err;
}

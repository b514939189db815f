/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * Word primitives, the only code that depends on the CPU. @bmi2 is a constant in
 * every caller, and may be true only below a function marked GF_TARGET_BMI2.
 */
#ifndef GF_BITS_H
#define GF_BITS_H

#include "env.h"

#ifdef GF_HAVE_BMI2
#define GF_BMI2 true
#define GF_TARGET_BMI2 __attribute__((__target__("popcnt,bmi,bmi2")))

static __always_inline u64 gf_pdep(u64 bits, u64 mask)
{
	u64 result;

	asm("pdep %2, %1, %0" : "=r"(result) : "r"(bits), "r"(mask));
	return result;
}
#else
#define GF_BMI2 false
#define GF_TARGET_BMI2
#define gf_cpu_has_fast_bmi2() false
/* Never reached. */
#define gf_pdep(bits, mask) ((bits) & (mask))
#endif

/* How many bits gf_bits_at() is sure to return. */
#define GF_WINDOW 56

/* The lowest @bits bits, for @bits below 64. */
static __always_inline u64 gf_mask(unsigned int bits)
{
	return BIT_ULL(bits) - 1;
}

/* The bits of @stream from @at on. Reads 8 bytes. */
static __always_inline u64 gf_bits_at(const u8 *stream, u64 at)
{
	return get_unaligned_le64(stream + (at >> 3)) >> (at & 7);
}

/* @word is not zero. */
static __always_inline u64 gf_lowest_bit(u64 word)
{
	return __ffs64(word);
}

/* Moves up to four fields of @bits bits one bit apart, to where the mask @fields has them. */
static __always_inline u64 gf_spread(u64 word, u64 fields, u64 bits, bool bmi2)
{
	u64 spread = 0, field = gf_mask(bits);

	if (bmi2)
		return gf_pdep(word, fields);
#pragma GCC unroll 4
	for (unsigned int i = 0; i < 4; i++, field <<= bits)
		spread |= (word & field) << i;
	return spread & fields;
}

/* Byte i of the result counts the set bits of bytes 0 to i. */
static __always_inline u64 gf_byte_sums(u64 word)
{
	const u64 bytes = 0x0101010101010101ULL;

	word -= (word >> 1) & 0x55 * bytes;
	word = (word & 0x33 * bytes) + ((word >> 2) & 0x33 * bytes);
	return ((word + (word >> 4)) & 0x0f * bytes) * bytes;
}

/* Without POPCNT the builtin is a call, which would cost a probe its registers. */
static __always_inline u64 gf_popcount(u64 word, bool bmi2)
{
	if (bmi2)
		return (unsigned int)__builtin_popcountll(word);
	return gf_byte_sums(word) >> 56;
}

/* @word without its lowest @rank set bits, or 0 if it has no others. @rank is below 64. */
static __always_inline u64 gf_select_from(u64 word, u64 rank, bool bmi2)
{
	const u64 bytes = 0x0101010101010101ULL;
	unsigned int at;
	u64 sums;

	if (bmi2)
		return gf_pdep(U64_MAX << rank, word);

	sums = gf_byte_sums(word);
	if (rank >= sums >> 56)
		return 0;
	at = __ffs64((sums + (127 - rank) * bytes) & 0x80 * bytes) - 7;
	rank -= (u8)(sums << 8 >> at);

	/* The same again within that byte, with each of its bits spread to a byte. */
	sums = ((u8)(word >> at) * bytes) & 0x8040201008040201ULL;
	sums = (((sums + 0x7f * bytes) >> 7) & bytes) * bytes;
	at += __ffs64((sums + (127 - rank) * bytes) & 0x80 * bytes) >> 3;
	return word >> at << at;
}

#endif

/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* All that the core takes from its surroundings, in the kernel and out of it. */
#ifndef GF_ENV_H
#define GF_ENV_H

#ifdef __KERNEL__

#include <linux/bitops.h>
#include <linux/crc32.h>
#include <linux/errno.h>
#include <linux/math64.h>
#include <linux/minmax.h>
#include <linux/sched/signal.h>
#include <linux/slab.h>
#include <linux/string.h>

#include "base/compat.h"

/* Callers choose these sizes, so one that is too large must fail, not start the OOM killer. */
static inline void *gf_alloc(u64 size)
{
	const gfp_t gfp = GFP_KERNEL_ACCOUNT | __GFP_NOWARN | __GFP_RETRY_MAYFAIL;

	if (size > INT_MAX)
		return NULL;
	return kvmalloc(size, gfp);
}

static inline void gf_free(const void *memory)
{
	kvfree(memory);
}

/* Lets others run, and says whether to give up. */
static inline bool gf_interrupted(void)
{
	cond_resched();
	return fatal_signal_pending(current);
}

static inline u32 gf_crc32(u32 crc, const u8 *bytes, size_t size)
{
	return ~crc32_le(~crc, bytes, size);
}

#ifdef CONFIG_X86_64
#include <asm/cpufeature.h>

#define GF_HAVE_BMI2

/* Before Zen 3, AMD and Hygon processors run PDEP in slow microcode. */
static inline bool gf_cpu_has_fast_bmi2(void)
{
	bool amd = boot_cpu_data.x86_vendor == X86_VENDOR_AMD ||
		   boot_cpu_data.x86_vendor == X86_VENDOR_HYGON;

	return boot_cpu_has(X86_FEATURE_POPCNT) && boot_cpu_has(X86_FEATURE_BMI1) &&
	       boot_cpu_has(X86_FEATURE_BMI2) && !(amd && boot_cpu_data.x86 < 0x19);
}
#endif

#else /* !__KERNEL__ */

#include <endian.h>
#include <errno.h>
#include <linux/types.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <zlib.h>

typedef __u8 u8;
typedef __u16 u16;
typedef __u32 u32;
typedef __u64 u64;
typedef __s32 s32;
typedef __s64 s64;

#define U32_MAX (~0U)
#define U64_MAX (~0ULL)
#define BIT_ULL(n) (1ULL << (n))
#define ARRAY_SIZE(array) (sizeof(array) / sizeof(*(array)))
#define likely(x) __builtin_expect(!!(x), 1)
#define unlikely(x) __builtin_expect(!!(x), 0)
#define noinline __attribute__((__noinline__))
#define READ_ONCE(x) (*(const volatile __typeof__(x) *)&(x))
#define __packed __attribute__((packed))
#define min(a, b)                              \
	({                                     \
		__auto_type min_a = (a);       \
		__auto_type min_b = (b);       \
		min_a < min_b ? min_a : min_b; \
	})
#define max(a, b)                              \
	({                                     \
		__auto_type max_a = (a);       \
		__auto_type max_b = (b);       \
		max_a > max_b ? max_a : max_b; \
	})
#define min_t(type, a, b) min((type)(a), (type)(b))
#define max_t(type, a, b) max((type)(a), (type)(b))
#define clamp_t(type, value, lo, hi) min(max((type)(value), (type)(lo)), (type)(hi))
#define swap(a, b)                        \
	({                                \
		__auto_type swap_a = (a); \
		(a) = (b);                \
		(b) = swap_a;             \
	})

#define cpu_to_le16 htole16
#define cpu_to_le32 htole32
#define cpu_to_le64 htole64
#define le16_to_cpu le16toh
#define le32_to_cpu le32toh
#define le64_to_cpu le64toh

#define GF_UNALIGNED(bits)                                                 \
	static inline u##bits get_unaligned_le##bits(const void *at)       \
	{                                                                  \
		u##bits value;                                             \
                                                                           \
		memcpy(&value, at, sizeof(value));                         \
		return le##bits##toh(value);                               \
	}                                                                  \
	static inline void put_unaligned_le##bits(u##bits value, void *at) \
	{                                                                  \
		value = htole##bits(value);                                \
		memcpy(at, &value, sizeof(value));                         \
	}

GF_UNALIGNED(16)
GF_UNALIGNED(32)
GF_UNALIGNED(64)

static inline u64 get_unaligned_be64(const void *at)
{
	return __builtin_bswap64(get_unaligned_le64(at));
}

#define __ffs64(word) ((unsigned int)__builtin_ctzll(word))

static inline int fls64(u64 word)
{
	return word ? 64 - __builtin_clzll(word) : 0;
}

static inline u64 div64_u64(u64 dividend, u64 divisor)
{
	return dividend / divisor;
}

static inline s64 div64_s64(s64 dividend, s64 divisor)
{
	return dividend / divisor;
}

static inline u64 div64_u64_rem(u64 dividend, u64 divisor, u64 *remainder)
{
	*remainder = dividend % divisor;
	return dividend / divisor;
}

/* The shift is at least 64. */
static inline u64 mul_u64_u64_shr(u64 a, u64 b, unsigned int shift)
{
#ifdef __SIZEOF_INT128__
	return (u64)(((__uint128_t)a * b) >> shift);
#else
	u64 inner = (a >> 32) * (u32)b + ((u64)(u32)a * (u32)b >> 32);
	u64 outer = (b >> 32) * (u32)a + (u32)inner;

	return ((a >> 32) * (b >> 32) + (inner >> 32) + (outer >> 32)) >> (shift - 64);
#endif
}

static inline void *gf_alloc(u64 size)
{
	const size_t huge = 2 << 20;
	void *memory;

	if (size < 2 * huge)
		return malloc(size ? size : 1);
	if (size > (size_t)-1 / 2 || posix_memalign(&memory, huge, size))
		return NULL;
	/* Like kvmalloc(), ask for huge pages: they save page faults and TLB misses. */
	madvise(memory, size, MADV_HUGEPAGE);
	return memory;
}

static inline void gf_free(const void *memory)
{
	free((void *)memory);
}

static inline bool gf_interrupted(void)
{
	return false;
}

static inline u32 gf_crc32(u32 crc, const u8 *bytes, size_t size)
{
	return (u32)crc32_z(crc, bytes, size);
}

#ifdef __x86_64__
#define GF_HAVE_BMI2

static inline bool gf_cpu_has_fast_bmi2(void)
{
	bool zen3 = __builtin_cpu_is("amd") && !__builtin_cpu_is("amdfam15h") &&
		    !__builtin_cpu_is("amdfam17h");

	return __builtin_cpu_supports("popcnt") && __builtin_cpu_supports("bmi") &&
	       __builtin_cpu_supports("bmi2") && (zen3 || __builtin_cpu_is("intel"));
}
#endif

#endif /* __KERNEL__ */

/* For step @i of a loop that may be long. */
static inline bool gf_interrupted_at(u64 i)
{
	return unlikely((i & 0x3fff) == 0x3fff) && gf_interrupted();
}

#endif

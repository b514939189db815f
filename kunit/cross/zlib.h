/* SPDX-License-Identifier: GPL-2.0 */
/* Debian's cross compilers come without zlib, so the suites bring its one function. */
#ifndef CROSS_ZLIB_H
#define CROSS_ZLIB_H

#include <stddef.h>
#include <stdint.h>

static inline uint32_t crc32_z(uint32_t crc, const uint8_t *bytes, size_t size)
{
	crc = ~crc;
	while (size--) {
		crc ^= *bytes++;
		for (int bit = 0; bit < 8; bit++)
			crc = crc >> 1 ^ (0xedb88320 & -(crc & 1));
	}
	return ~crc;
}

#endif

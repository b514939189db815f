/* SPDX-License-Identifier: MIT */
/* A sparse volume: equal slots, each with one stretch of data at a pseudo-random place. */
#ifndef LAYOUT_H
#define LAYOUT_H

#include <stdint.h>

/* All in bytes. Each stretch starts at a multiple of @grain. */
struct layout {
	uint64_t slot;
	uint64_t stretch;
	uint64_t grain;
};

static inline struct layout layout_of(double percent, uint64_t stretch, uint64_t grain)
{
	const uint64_t grains = (uint64_t)((double)stretch * 100 / percent) / grain;

	return (struct layout){ grains * grain, stretch, grain };
}

/* splitmix64 */
static inline uint64_t scramble(uint64_t number)
{
	number = (number + 1) * 0x9e3779b97f4a7c15;
	number = (number ^ number >> 30) * 0xbf58476d1ce4e5b9;
	number = (number ^ number >> 27) * 0x94d049bb133111eb;
	return number ^ number >> 31;
}

static inline uint64_t layout_start(const struct layout *layout, uint64_t slot)
{
	const uint64_t places = (layout->slot - layout->stretch) / layout->grain + 1;

	return slot * layout->slot + scramble(slot) % places * layout->grain;
}

#endif

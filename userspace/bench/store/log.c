// SPDX-License-Identifier: MIT
/*
 * Usage: log HOST DAY
 *
 * Prints a made-up day of a service's log in March 2026: about 3.3 MB, with a time and a request id
 * at the start of each line.
 */
#include <err.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "rng.h"

#define LINES 21000
#define MICROSECONDS_OF_A_DAY UINT64_C(86400000000)

int main(int argc, char **argv)
{
	static const char *const paths[] = { "orders", "customers", "search", "carts", "invoices" };
	const int host = argc > 2 ? (int)strtol(argv[1], NULL, 10) : 0;
	const int day = argc > 2 ? (int)strtol(argv[2], NULL, 10) : 0;
	uint64_t seed = host * 100 + day;

	if (!day)
		errx(EXIT_FAILURE, "run this through `make bench-store`");
	for (uint64_t now = 0;;) {
		const uint64_t high = rng_next(&seed), low = rng_next(&seed),
			       rest = rng_next(&seed);
		unsigned int second;

		now += rng_below(&seed, 2 * MICROSECONDS_OF_A_DAY / LINES);
		if (now >= MICROSECONDS_OF_A_DAY)
			return EXIT_SUCCESS;
		second = now / 1000000;
		printf("2026-03-%02dT%02u:%02u:%02u.%06uZ %016" PRIx64 "%016" PRIx64
		       " host%d INFO method=GET path=/api/v2/%s/%u status=%d bytes=%u ms=%u client=10.%u.%u.%u\n",
		       day, second / 3600, second / 60 % 60, second % 60,
		       (unsigned int)(now % 1000000), high, low, host, paths[rest % 5],
		       (uint16_t)(rest >> 8), rest % 50 ? 200 : 404, (uint16_t)(rest >> 24),
		       (uint8_t)(rest >> 40), host, (uint8_t)(rest >> 48), (uint8_t)(rest >> 56));
	}
}

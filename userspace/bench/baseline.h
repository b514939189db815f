/* SPDX-License-Identifier: MIT */
/* The opponent: the paper's Grafite on sdsl::sd_vector, sorted by Boost's spreadsort. */
#ifndef BASELINE_H
#define BASELINE_H

#include <grafite.h>

#ifdef __cplusplus
extern "C" {
#endif

struct baseline;

struct baseline *baseline_build(const uint64_t *keys, size_t count, unsigned int bits);
void baseline_free(struct baseline *baseline);
size_t baseline_bytes(const struct baseline *baseline);

/* One after the other, with the probe inlined in the loop. It takes one select. */
void baseline_probe(const struct baseline *baseline, const struct grafite_range *ranges,
		    size_t count, bool *maybe);

/* The same, but each range is found through the answer before it, masked with @zero. */
void baseline_probe_dependent(const struct baseline *baseline, const struct grafite_range *ranges,
			      size_t count, bool *maybe, size_t zero);

/* The same answers from sd_vector's public interface alone: two ranks. */
void baseline_probe_by_rank(const struct baseline *baseline, const struct grafite_range *ranges,
			    size_t count, bool *maybe);

#ifdef __cplusplus
}
#endif

#endif

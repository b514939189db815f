/* SPDX-License-Identifier: MIT */
/* The opponent for lookups: RocksDB's Bloom filter, called as its table reader calls it. */
#ifndef ROCKSDB_BLOOM_H
#define ROCKSDB_BLOOM_H

#include <grafite.h>

#ifdef __cplusplus
extern "C" {
#endif

/* What an image of ours takes for each key, with its index. */
#define BLOOM_BITS 16.27

struct bloom;

struct bloom *bloom_build(const struct grafite_bytes *keys, size_t count, double bits);
void bloom_free(struct bloom *bloom);

/* Looks up the lo of each range: one by one as Get() does, or 32 at a time as MultiGet() does. */
void bloom_probe(const struct bloom *bloom, const struct grafite_byte_range *ranges, size_t count,
		 bool *maybe);
void bloom_probe_batch(const struct bloom *bloom, const struct grafite_byte_range *ranges,
		       size_t count, bool *maybe);

#ifdef __cplusplus
}
#endif

#endif

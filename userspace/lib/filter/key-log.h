/* SPDX-License-Identifier: MIT */
/*
 * Byte keys that wait for their cuts to be chosen. Each is kept less what it shares with the
 * key before, and is surveyed as it comes.
 */
#ifndef LIB_KEY_LOG_H
#define LIB_KEY_LOG_H

#include "core/bytes/build.h"

struct gf_key_log;

/* The scans of @options must outlive it. NULL if memory ran out. */
struct gf_key_log *gf_key_log_new(const struct gf_options *options);
void gf_key_log_free(struct gf_key_log *log);

/* 0, -E2BIG or -ENOMEM. */
int gf_key_log_add(struct gf_key_log *log, const struct grafite_bytes *keys, size_t count);

/* The latest key, until the next is added. */
struct grafite_bytes gf_key_log_latest(const struct gf_key_log *log);

/* The keys so far. Only repeats that follow each other count once. */
u64 gf_key_log_count(const struct gf_key_log *log);

/* As gf_build_bytes(), and only once. @separators are used if the keys came in order. */
int gf_key_log_build(struct gf_key_log *log, const struct gf_separators *separators,
		     const struct gf_options *options, struct gf_filter *filter);

#endif

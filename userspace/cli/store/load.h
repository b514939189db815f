/* SPDX-License-Identifier: MIT */
/* Giving a device the filters of runs that are on it already. */
#ifndef LOAD_H
#define LOAD_H

#include "cli/input/manifest.h"
#include "store.h"

/**
 * enum load_check - whether a run's data is compared with its filter's checksum
 * @CHECK_NEVER: no data is read
 * @CHECK_STALE: only where the extent that it replaces is stale, or went with a damaged log. A run
 *      that differs comes in stale on a formatted device, and elsewhere gets a warning.
 * @CHECK_WARN: wherever there is a checksum; a difference is a warning
 * @CHECK_REQUIRE: always; a difference, or a filter with no checksum, fails the load
 * @CHECK_MARK: wherever there is a checksum; a run that differs comes in stale, and so does one
 *      of a manifest whose filter cannot be used
 */
enum load_check { CHECK_NEVER, CHECK_STALE, CHECK_WARN, CHECK_REQUIRE, CHECK_MARK };

/**
 * struct load - one commit of filters from files
 * @entries: the extents, by ascending id
 * @count: how many
 * @is_manifest: they replace all of the keyspace
 * @drops: otherwise: the uint64_t ids of the extents that they replace
 * @complete: see GRAFITE_COMMIT_COMPLETE
 * @check: see enum load_check
 */
struct load {
	const struct manifest_entry *entries;
	size_t count;
	bool is_manifest;
	struct array drops;
	bool complete;
	enum load_check check;
};

enum status load_commit(const struct store *store, const struct load *load);

#endif

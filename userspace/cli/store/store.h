/* SPDX-License-Identifier: MIT */
/* The library's store, as the commands use it: with options, messages and exit statuses. */
#ifndef STORE_H
#define STORE_H

#include "cli/common/options.h"
#include "cli/input/range-batch.h"

/**
 * struct store - an open store; zero it, and let --keyspace set @keyspace
 * @name: what the user called it
 * @keyspace: the keyspace that the command works on
 * @has_keyspace: the user named it
 * @handle: the library's
 * @view: see store_look()
 * @recipe: see store_find_recipe(). NULL if the keyspace has none.
 * @found: where that points
 */
struct store {
	const char *name;
	uint32_t keyspace;
	bool has_keyspace;
	struct grafite_store *handle;
	struct grafite_view *view;
	const struct grafite_recipe *recipe;
	struct grafite_recipe found;
};

const char *option_keyspace(const char *text, void *target); /* struct store */
const char *option_ids(const char *text, void *target); /* an array of uint64_t */

/* clang-format off */
#define KEYSPACE_OPTION(store) \
	{ "keyspace", "N", "the set of extents to use (default 0)", option_keyspace, &(store) }
#define DROP_OPTION(ids) \
	{ "drop", "ID,...", "drop these extents in the same commit", option_ids, &(ids) }
/* clang-format on */

/* Indexed by enum grafite_plain_reads, and ended by NULL. */
extern const char *const plain_reads_names[];

/* Appends operands that are extent ids, up to a NULL, to an array of uint64_t, and sorts it. */
enum status ids_parse(char *const *operands, struct array *ids);

/* Takes what a call on a store or a disk returned. If it failed, prints grafite_last_error(). */
enum status checked(int ret);

/* The same for the module's own calls, which leave no sentence. */
enum status checked_call(const char *name, int error);

/* Takes enum grafite_store_flags. Close it even if this fails. */
enum status store_open(struct store *store, const char *name, uint32_t flags);
void store_close(struct store *store);

enum status store_find_recipe(struct store *store);

/* Begins a view, in place of the last one. */
enum status store_look(struct store *store);

struct key_types store_types(const struct store *store);

/* Asks the view about @count ranges of a batch, from @first on. */
int store_query(const struct store *store, const struct range_batch *batch, size_t first,
		size_t count, struct grafite_result **result);

/* After a call has given @error: whether a new view was begun, in which to try again. */
bool store_looks_again(struct store *store, int error, unsigned int *attempts);

/* Tells of a run that grafite_store_verify() has found to differ. */
void note_differs(const struct store *store, uint64_t id);

/* Drops each uint64_t id of an array. */
enum status drop_all(struct grafite_change *change, const struct array *ids);

/* Runs @visit with the store open on each keyspace, or on the one that the user named. */
enum status store_each_keyspace(struct store *store, const char *name, uint32_t flags,
				enum status (*visit)(struct store *store));

#endif

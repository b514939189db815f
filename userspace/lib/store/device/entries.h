/* SPDX-License-Identifier: MIT */
/* The roster's list: an entry for each run that came, and for each that went. */
#ifndef STORE_DEVICE_ENTRIES_H
#define STORE_DEVICE_ENTRIES_H

#include "runs.h"

/* After a zero, the next entry starts on the next block. */
enum gf_entry_type { GF_ENTRY_RUN = 1, GF_ENTRY_DROP = 2 };

/**
 * enum gf_entry_flags - the flags of an entry
 * @GF_ENTRY_PLACED: the store wrote the run. So it did if this replaces such a one at its offset.
 * @GF_ENTRY_HAS_CRC: the checksum is that of the run's bytes
 * @GF_ENTRY_SAME_RECIPE: its recipe is the last one that was spelled out, and does not follow
 */
enum gf_entry_flags {
	GF_ENTRY_PLACED = 1 << 0,
	GF_ENTRY_HAS_CRC = 1 << 1,
	GF_ENTRY_SAME_RECIPE = 1 << 2,
};

/* As it is stored. Its recipe follows it, with zeros up to a multiple of 8 bytes. */
struct gf_stored_entry {
	__u8 type;
	__u8 flags;
	__u8 key_type;
	__u8 group_type;
	__le32 keyspace;
	__le64 id;
	__le64 offset;
	__le64 length;
	__le32 crc;
	__le32 recipe_size;
};

/* An entry with its recipe. Both point into a list. */
struct gf_entry {
	struct gf_stored_entry *stored;
	struct grafite_bytes recipe;
};

/**
 * struct gf_list - entries as they are stored. Start with zeros.
 * @bytes: all of them
 * @recipe_start: where the last recipe is among those
 * @recipe_size: its bytes
 * @runs: after gf_list_resolve(): a struct gf_entry for each run that stays, by keyspace and id
 */
struct gf_list {
	struct array bytes;
	size_t recipe_start;
	size_t recipe_size;
	struct array runs;
};

/* NOLINTBEGIN(bugprone-macro-parentheses): @entry is the name of a variable. */
#define gf_for_each_entry(entry, list)                    \
	for (struct gf_entry *entry = (list)->runs.items; \
	     entry && entry < (struct gf_entry *)(list)->runs.items + (list)->runs.count; entry++)
/* NOLINTEND(bugprone-macro-parentheses) */

static inline struct grafite_place gf_entry_place(const struct gf_entry *entry)
{
	return (struct grafite_place){ le64toh(entry->stored->id), le64toh(entry->stored->offset),
				       le64toh(entry->stored->length) };
}

/* The entry of a run, so far with no checksum. */
struct gf_stored_entry gf_run_entry(uint32_t keyspace, const struct grafite_place *place,
				    struct gf_types types);

/* The recipe may have no bytes. */
int gf_list_add(struct gf_list *list, struct gf_stored_entry entry, struct grafite_bytes recipe);
int gf_list_drop(struct gf_list *list, uint32_t keyspace, uint64_t id);

/* Nothing may be added after this. */
int gf_list_resolve(struct gf_list *list);
const struct gf_entry *gf_list_find(const struct gf_list *list, uint32_t keyspace, uint64_t id);

void gf_list_free(struct gf_list *list);

#endif

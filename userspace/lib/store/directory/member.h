/* SPDX-License-Identifier: MIT */
/* What a keyspace knows: its head, and its members. docs/records-format.md has their bytes. */
#ifndef DIRECTORY_MEMBER_H
#define DIRECTORY_MEMBER_H

#include "identity.h"
#include "lib/array.h"

/**
 * enum gf_member_flags - what is recorded of a member
 * @GF_ADDED: it was put there by name, and stays until it is dropped. Any other member is one
 *      for as long as it matches the pattern.
 * @GF_PLACED: the store wrote the file, and deletes it when it is dropped
 * @GF_MATCHES: as it was seen, its bytes are those of its filter
 * @GF_DIFFERS: they were compared, and are not
 * @GF_REMOVED: only in the log: the entry ends the member with this id
 */
enum gf_member_flags {
	GF_ADDED = 1 << 0,
	GF_PLACED = 1 << 1,
	GF_MATCHES = 1 << 2,
	GF_DIFFERS = 1 << 3,
	GF_REMOVED = 1 << 4,
};

/**
 * struct gf_shelved - a member's filter. This tells of its keys, so only the owner can read it.
 * @offset: where its image is in the log of filters
 * @size: the bytes of that. Zero if there is no filter, or none that this user may see.
 * @slot: how many images are in front of it
 * @fingerprint: tells it from another image at that place
 * @data_crc: the checksum of the bytes that it was built from
 * @has_data_crc: see @data_crc
 * @has_keys: otherwise it has no @bounds
 * @data_length: how many those bytes are
 * @bounds: its first and last key
 */
struct gf_shelved {
	uint64_t offset;
	uint32_t size;
	uint32_t slot;
	uint32_t fingerprint;
	uint32_t data_crc;
	uint8_t has_data_crc;
	uint8_t has_keys;
	uint64_t data_length;
	struct grafite_range bounds;
};

/**
 * struct gf_member - a file that is a run
 * @id: the run
 * @version: the commit that added it or gave it its filter
 * @name: its path from the directory
 * @recipe: its filter's note, if that is a recipe
 * @seen: the file as it was last seen
 * @filter: its filter
 * @flags: enum gf_member_flags. The rest is not recorded.
 * @is_recorded: the records have a member with this id
 * @is_changed: but not as it is here
 * @is_watched: the module's copy is fresh, and is of this very file
 * @is_missing: it was added, and its file is gone
 * @is_doubtful: it took the name of an added file that is still there under another
 * @is_copy: see gf_mark_copies()
 */
struct gf_member {
	uint64_t id;
	uint64_t version;
	const char *name;
	struct grafite_bytes recipe;
	struct gf_identity seen;
	struct gf_shelved filter;
	uint8_t flags;
	bool is_recorded;
	bool is_changed;
	bool is_watched;
	bool is_missing;
	bool is_doubtful;
	bool is_copy;
};

/* Whether its own filter can answer for it. */
static inline bool gf_member_is_fresh(const struct gf_member *member)
{
	return (member->flags & GF_MATCHES) && member->filter.size;
}

/* A file of the pattern that may have changed has none, and is read as a new one would be. */
static inline struct grafite_bytes gf_member_recipe(const struct gf_member *member)
{
	return member->flags & (GF_ADDED | GF_MATCHES) ? member->recipe : (struct grafite_bytes){};
}

/* A folder as it was when its names were read. Its ctime tells whether any has changed since. */
struct gf_stamp {
	const char *name;
	struct gf_identity seen;
};

enum gf_log { GF_LOG_MEMBERS, GF_LOG_BOUNDS, GF_LOG_FILTERS, GF_NR_LOGS };

/**
 * struct gf_head - a keyspace as a whole
 * @version: how many commits it has had. Zero if it does not exist.
 * @tag: names this generation of the records, at random. Zero before the first commit.
 * @epoch: names the logs, which get a new one when they are written anew
 * @log_size: the bytes of each log that count
 * @log_crc: their checksums. Each image has its own instead.
 * @nr_entries: in the log of members
 * @nr_images: in the log of filters
 * @nr_added: members that have GF_ADDED
 * @last_id: the greatest id that a member has had
 * @key_type: enum grafite_key_type
 * @group_type: enum grafite_group_type
 * @is_immutable: see GRAFITE_SYNC_IMMUTABLE
 * @match: the pattern, or ""
 * @recipe: the keyspace's recipe, or no bytes
 * @stamps: a struct gf_stamp for each folder that has members or could get some. None if they
 *      could not tell of every change of a name.
 */
struct gf_head {
	uint64_t version;
	uint64_t tag;
	uint64_t epoch;
	uint64_t log_size[GF_NR_LOGS];
	uint32_t log_crc[GF_LOG_FILTERS];
	uint32_t nr_entries;
	uint32_t nr_images;
	uint32_t nr_added;
	uint64_t last_id;
	uint8_t key_type;
	uint8_t group_type;
	uint8_t is_immutable;
	const char *match;
	struct grafite_bytes recipe;
	struct array stamps;
};

#endif

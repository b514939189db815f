// SPDX-License-Identifier: GPL-2.0 OR MIT
#include "entries.h"
#include "core/keys/shape.h"

/* Others get a turn after about this many bytes of keys. */
#define BYTES_PER_TURN (1U << 18)

int gf_entries_init(struct gf_entries *entries, const struct gf_options *options)
{
	int err;

	*entries = (struct gf_entries){ .sorted = true };
	err = gf_cuts_init(&entries->cuts, options->cuts, options->nr_cuts, options->seed);
	entries->cuts.scans_only = gf_wants(options, SCANS_ONLY);
	entries->needs_own = !entries->cuts.scans_only || !gf_wants(options, AUTO_CUTS);
	for (u32 i = 0; i < entries->cuts.count; i++)
		if (gf_cut_x_bytes(entries->cuts.list[i]))
			entries->grouped = true;
	return err;
}

void gf_entries_free(struct gf_entries *entries)
{
	gf_free(entries->own.bytes);
	gf_free(entries->others.bytes);
	gf_free(entries->kept);
}

static __always_inline u64 entry_size(const struct gf_entries *entries)
{
	return entries->grouped ? sizeof(struct grafite_key) : sizeof(u64);
}

static struct gf_keys keys_in(const struct gf_entries *entries, const struct gf_buffer *list)
{
	return (struct gf_keys){ list->bytes, div64_u64(list->size, entry_size(entries)),
				 entries->grouped };
}

/* @list has room. */
static __always_inline void put(const struct gf_entries *entries, struct gf_buffer *list,
				struct grafite_key entry)
{
	u64 *words = list->bytes + list->size;

	if (entries->grouped)
		*words++ = entry.group;
	*words = entry.key;
	list->size += entry_size(entries);
}

/* Sorts @list, and drops its repeats. */
static int compact(const struct gf_entries *entries, struct gf_buffer *list)
{
	struct gf_keys keys = keys_in(entries, list);
	u64 *sorted;
	int err;

	if (!keys.count)
		return 0;
	err = gf_sort_keys(&keys, &sorted);
	if (err)
		return err;
	keys.words = sorted;
	list->size = 0;
	for (u32 i = 0; i < keys.count && !err; i++) {
		if (!i || !gf_key_equal(gf_keys_at(&keys, i), gf_keys_at(&keys, i - 1)))
			put(entries, list, gf_keys_at(&keys, i));
		if (gf_interrupted_at(i))
			err = -EINTR;
	}
	gf_free(sorted);
	return err;
}

/* Unsorted keys repeat entries without limit, so a full list drops repeats before it grows. */
static noinline int make_room(const struct gf_entries *entries, struct gf_buffer *list)
{
	const u64 size = entry_size(entries);
	int err = entries->sorted ? 0 : compact(entries, list);

	if (err)
		return err;
	if (list->size >= GRAFITE_MAX_KEYS * size)
		return -E2BIG;
	err = gf_buffer_reserve(list, (keys_in(entries, list).count / 2 + 256) * size);
	list->room = min(list->room, GRAFITE_MAX_KEYS * size);
	return err;
}

static __always_inline int push(const struct gf_entries *entries, struct gf_buffer *list,
				struct grafite_key entry)
{
	if (unlikely(list->size == list->room)) {
		int err = make_room(entries, list);

		if (err)
			return err;
	}
	put(entries, list, entry);
	return 0;
}

/* Whether the key before has this entry too. It can by its padding, if it is shorter. */
static bool is_repeat(const struct gf_entries *entries, struct grafite_cut cut,
		      struct grafite_bytes key, size_t shared, size_t stem)
{
	const struct grafite_bytes previous = entries->previous;
	const unsigned int x_bytes = gf_cut_x_bytes(cut);

	if (likely(shared < previous.length && shared < key.length))
		return false;
	return entries->nr_keys && stem <= shared && gf_cut_has_stem(cut, previous, stem) &&
	       gf_bytes_number(previous, stem, x_bytes) == gf_bytes_number(key, stem, x_bytes);
}

/* Moves *@stem on to the next of @cut in @key, up to @end. Gives whether there is one. */
static bool find_stem(struct grafite_cut cut, struct grafite_bytes key, size_t *stem, size_t end)
{
	const size_t from = *stem - !!*stem;
	const u8 *delimiter;

	if (*stem > end || cut.kind != GRAFITE_CUT_DELIMITER)
		return *stem <= end && (cut.kind != GRAFITE_CUT_ALL || *stem < key.length);
	delimiter = end ? memchr(gf_bytes_data(key) + from, cut.delimiter, end - from) : NULL;
	if (delimiter)
		*stem = delimiter + 1 - gf_bytes_data(key);
	return delimiter;
}

/* Counts the entries that the cuts give @key, and stores those that are not its @own. */
static int add_cuts(struct gf_entries *entries, struct grafite_bytes key, size_t shared,
		    struct grafite_key own)
{
	const struct gf_cuts *cuts = &entries->cuts;

	if (!cuts->scans_only && gf_own_cut(cuts, key).kind == GF_CUT_WHOLE)
		entries->nr_entries++;
	for (const struct grafite_cut *cut = cuts->list; cut < cuts->list + cuts->count; cut++) {
		struct gf_stem_hash hash = gf_stem_hash_start(cuts);
		size_t stem, end;

		gf_cut_new_stems(*cut, key, shared, &stem, &end);
		for (; find_stem(*cut, key, &stem, end); stem++) {
			struct grafite_key entry;
			int err;

			if (is_repeat(entries, *cut, key, shared, stem))
				continue;
			entries->nr_entries++;
			entry = gf_entry(cuts, &hash, *cut, key, stem);
			if (!cuts->scans_only && gf_key_equal(entry, own))
				continue;
			err = push(entries, &entries->others, entry);
			if (err)
				return err;
		}
	}
	return 0;
}

static noinline void widen_bounds(struct gf_entries *entries, struct grafite_bytes key)
{
	if (!entries->nr_keys || gf_bytes_compare(key, entries->first) < 0)
		entries->first = key;
	if (!entries->nr_keys || gf_bytes_compare(key, entries->last) > 0)
		entries->last = key;
}

static __always_inline int add_new_key(struct gf_entries *entries, struct grafite_bytes key,
				       size_t shared)
{
	struct grafite_key own = { 0, 0 };
	int err = 0;

	if (likely(entries->sorted && entries->nr_keys))
		entries->last = key;
	else
		widen_bounds(entries, key);

	if (entries->needs_own) {
		own = gf_own_entry(&entries->cuts, key);
		err = push(entries, &entries->own, own);
	}
	if (!entries->cuts.count)
		entries->nr_entries += !entries->cuts.scans_only;
	else if (!err)
		err = add_cuts(entries, key, shared, own);
	entries->nr_keys++;
	entries->previous = key;
	return err;
}

static __always_inline int add_key(struct gf_entries *entries, struct grafite_bytes key,
				   const u16 *known)
{
	const size_t shared = known ? *known : gf_bytes_shared(entries->previous, key);

	if (likely(entries->nr_keys)) {
		const int order = known ? -(shared < key.length) :
					  gf_bytes_order(entries->previous, key, shared);

		if (!order)
			return 0;
		if (unlikely(order > 0))
			entries->sorted = false;
	}
	return add_new_key(entries, key, shared);
}

int gf_entries_add_next(struct gf_entries *entries, struct grafite_bytes key, size_t shared)
{
	return add_new_key(entries, key, shared);
}

int gf_entries_reserve(struct gf_entries *entries, u64 count)
{
	return entries->needs_own ? gf_buffer_reserve(&entries->own, count * entry_size(entries)) :
				    0;
}

int gf_entries_add(struct gf_entries *entries, const struct grafite_bytes *keys, size_t count,
		   const u16 *shares)
{
	u32 work = 0;
	int err;

	if (count > GRAFITE_MAX_KEYS)
		return -E2BIG;
	if (!entries->own.room && gf_entries_reserve(entries, count))
		return -ENOMEM;

	for (size_t i = 0; i < count; i++) {
		if (keys[i].length > GRAFITE_MAX_KEY_LENGTH)
			return -E2BIG;
		gf_bytes_prefetch(keys, i, count);
		err = add_key(entries, keys[i], shares ? &shares[i] : NULL);
		if (err)
			return err;
		work += keys[i].length + sizeof(*keys);
		if (unlikely(work >= BYTES_PER_TURN)) {
			work = 0;
			if (gf_interrupted())
				return -EINTR;
		}
	}
	return 0;
}

static void keep(struct grafite_bytes *key, u8 *copy)
{
	if (gf_bytes_data(*key) != copy)
		gf_bytes_put(*key, copy);
	*key = gf_bytes_of(copy, key->length);
}

int gf_entries_keep(struct gf_entries *entries)
{
	const size_t room = GRAFITE_MAX_KEY_LENGTH;

	if (!entries->kept)
		entries->kept = gf_alloc(3 * room);
	if (!entries->kept)
		return -ENOMEM;
	keep(&entries->previous, entries->kept);
	keep(&entries->first, entries->kept + room);
	keep(&entries->last, entries->kept + 2 * room);
	return 0;
}

int gf_entries_count(struct gf_entries *entries)
{
	struct gf_keys own, others;
	u32 at = 0;
	int err;

	if (entries->sorted)
		return 0;
	err = compact(entries, &entries->own);
	if (!err)
		err = compact(entries, &entries->others);
	if (err)
		return err;
	own = keys_in(entries, &entries->own);
	others = keys_in(entries, &entries->others);

	entries->nr_keys = own.count;
	entries->nr_entries = others.count;
	if (entries->cuts.scans_only)
		return 0;

	/* One key's own entry can be another's other one. */
	entries->nr_entries = own.count;
	for (u32 i = 0; i < others.count; i++) {
		const struct grafite_key other = gf_keys_at(&others, i);

		while (at < own.count && gf_key_less(gf_keys_at(&own, at), other))
			at++;
		if (at == own.count || !gf_key_equal(gf_keys_at(&own, at), other))
			entries->nr_entries++;
		if (gf_interrupted_at(i))
			return -EINTR;
	}
	return 0;
}

int gf_entries_join(struct gf_entries *entries, struct gf_keys *all)
{
	static const u64 filler;

	if (entries->cuts.scans_only) {
		*all = keys_in(entries, &entries->others);
		/* A code set cannot be empty, though no key may be long enough for a cut. */
		if (!all->count)
			*all = (struct gf_keys){ &filler, 1, false };
		return 0;
	}
	if (entries->own.size + entries->others.size > GRAFITE_MAX_KEYS * entry_size(entries))
		return -E2BIG;
	if (gf_buffer_append(&entries->own, entries->others.bytes, entries->others.size))
		return -ENOMEM;
	*all = keys_in(entries, &entries->own);
	return 0;
}

// SPDX-License-Identifier: GPL-2.0 OR MIT
#include "cuts.h"
#include "hash.h"

static bool cut_valid(struct grafite_cut cut)
{
	switch (cut.kind) {
	case GRAFITE_CUT_FIXED:
		return !cut.delimiter && cut.length;
	case GRAFITE_CUT_DELIMITER:
		return cut.length <= GF_MAX_X_BYTES;
	case GRAFITE_CUT_ALL:
		return !cut.delimiter && !cut.length;
	case GRAFITE_CUT_FIELD:
		return cut.length;
	case GRAFITE_CUT_COUNTED:
		return true;
	default:
		return false;
	}
}

size_t gf_field_end(struct grafite_bytes key, u8 delimiter, unsigned int nth)
{
	for (size_t at = 0; at < key.length; at++)
		if (gf_bytes_data(key)[at] == delimiter && !--nth)
			return at + 1;
	return GF_NO_STEM;
}

u32 gf_cut_count_new(struct grafite_cut cut, struct grafite_bytes key, size_t shared)
{
	size_t stem, end;
	u32 count = 0;

	gf_cut_new_stems(cut, key, shared, &stem, &end);
	if (stem > end)
		return 0;
	if (cut.kind != GRAFITE_CUT_DELIMITER)
		return gf_cut_has_one_stem(cut) ? 1 : end - stem;
	for (stem -= !!stem; stem < end; stem++)
		count += gf_bytes_data(key)[stem] == cut.delimiter;
	return count;
}

static void insert(struct gf_cuts *cuts, struct grafite_cut cut)
{
	u32 place = 0;

	while (place < cuts->count && gf_cut_tag(cuts->list[place]) < gf_cut_tag(cut))
		place++;
	if (place < cuts->count && gf_cut_tag(cuts->list[place]) == gf_cut_tag(cut))
		return;
	for (u32 i = cuts->count++; i > place; i--)
		cuts->list[i] = cuts->list[i - 1];
	cuts->list[place] = cut;
}

int gf_cuts_init(struct gf_cuts *cuts, const struct grafite_cut *list, size_t count, u64 seed)
{
	/* Another stream than the one that gf_hash_init() draws from. */
	u64 state = ~seed;

	if (count > GRAFITE_MAX_CUTS)
		return -E2BIG;
	*cuts = (struct gf_cuts){ .count = 0 };
	for (size_t i = 0; i < ARRAY_SIZE(cuts->secret); i++)
		cuts->secret[i] = gf_random(&state) | 1;
	for (size_t i = 0; i < count; i++) {
		if (!cut_valid(list[i]))
			return -EINVAL;
		insert(cuts, list[i]);
	}
	return 0;
}

// SPDX-License-Identifier: MIT
/* Asking a filter in memory. */
#include "filter.h"

/* Turns each enum gf_answer into a bool, and returns whether all the ranges were valid. */
static bool keep_maybe(u8 *answers, size_t count)
{
	const u64 bytes = 0x0101010101010101;
	u64 seen = 0;
	size_t i = 0;

	for (; count - i >= sizeof(u64); i += sizeof(u64)) {
		u64 eight = get_unaligned_le64(answers + i);

		seen |= eight;
		put_unaligned_le64(eight & GF_MAYBE * bytes, answers + i);
	}
	for (; i < count; i++) {
		seen |= answers[i];
		answers[i] &= GF_MAYBE;
	}
	return !(seen & GF_BACKWARDS * bytes);
}

int grafite_probe(const struct grafite_filter *filter, const struct grafite_range *range)
{
	return gf_filter_probe(&filter->core, range);
}

int grafite_probe_batch(const struct grafite_filter *filter, const struct grafite_range *ranges,
			size_t count, bool *maybe)
{
	if (gf_filter_is_bytes(&filter->core))
		return -EDOM;
	gf_filter_probe_ranges(&filter->core, ranges, count, (u8 *)maybe);
	return keep_maybe((u8 *)maybe, count) ? 0 : -EINVAL;
}

int grafite_probe_bytes(const struct grafite_filter *filter, const struct grafite_byte_range *range)
{
	return gf_filter_probe_bytes(&filter->core, range);
}

int grafite_probe_bytes_batch(const struct grafite_filter *filter,
			      const struct grafite_byte_range *ranges, size_t count, bool *maybe)
{
	int err = 0;

	if (!gf_filter_is_bytes(&filter->core))
		return -EDOM;
	gf_filter_probe_byte_ranges(&filter->core, ranges, count, (u8 *)maybe);
	if (keep_maybe((u8 *)maybe, count))
		return 0;
	for (size_t i = 0; i < count && !err; i++)
		err = gf_byte_range_check(&ranges[i]);
	return err;
}

static int probe_many(const struct grafite_filter *const *filters, size_t count,
		      const struct grafite_range *range, const struct grafite_byte_range *bytes,
		      bool *maybe)
{
	struct gf_probe probes[128];

	for (size_t done = 0, some; done < count; done += some) {
		some = min(count - done, ARRAY_SIZE(probes));
		for (size_t i = 0; i < some; i++) {
			probes[i] = (struct gf_probe){ &filters[done + i]->core, range, bytes };
			if (gf_filter_is_bytes(probes[i].filter) != (bytes != NULL))
				return -EDOM;
		}
		gf_filter_probe_each(probes, some, (u8 *)maybe + done);
	}
	keep_maybe((u8 *)maybe, count);
	return 0;
}

int grafite_probe_many(const struct grafite_filter *const *filters, size_t count,
		       const struct grafite_range *range, bool *maybe)
{
	if (gf_key_less(range->hi, range->lo))
		return -EINVAL;
	return probe_many(filters, count, range, NULL, maybe);
}

int grafite_probe_bytes_many(const struct grafite_filter *const *filters, size_t count,
			     const struct grafite_byte_range *range, bool *maybe)
{
	const int err = gf_byte_range_check(range);
	struct grafite_range heads;

	if (err)
		return err;
	heads = gf_byte_range_heads(range);
	return probe_many(filters, count, &heads, range, maybe);
}

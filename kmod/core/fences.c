// SPDX-License-Identifier: GPL-2.0 OR MIT
#include "fences.h"

static struct gf_key key_at(const struct gf_fences *fences, u32 index)
{
	return gf_key_from_disk(&fences->disk->fences[index].first);
}

/* The end of the data closes the last block. */
static u64 offset_at(const struct gf_fences *fences, u32 index)
{
	return index < fences->count ? le64_to_cpu(fences->disk->fences[index].offset) :
				       fences->data.length;
}

int gf_fences_encode(const struct gf_data *data, const struct gf_fence *fences, u32 count, u8 *out)
{
	struct gf_disk_fences *disk = (struct gf_disk_fences *)out;

	disk->data_length = cpu_to_le64(data->length);
	disk->data_crc = cpu_to_le32(data->has_crc ? data->crc : 0);
	disk->has_crc = cpu_to_le32(data->has_crc);
	for (u32 i = 0; i < count; i++) {
		disk->fences[i].first = gf_key_to_disk(fences[i].first);
		disk->fences[i].offset = cpu_to_le64(fences[i].offset);
		if (gf_interrupted_at(i))
			return -EINTR;
	}
	return 0;
}

int gf_fences_load(struct gf_fences *fences, const u8 *bytes, u64 size,
		   const struct gf_range *bounds)
{
	const struct gf_disk_fences *disk = (const struct gf_disk_fences *)bytes;

	if (size < sizeof(*disk) || size > gf_fences_size(GF_MAX_FENCES))
		return -EBADMSG;
	fences->disk = disk;
	fences->count = (u32)(size - sizeof(*disk)) / sizeof(*disk->fences);
	fences->data.length = le64_to_cpu(disk->data_length);
	fences->data.crc = le32_to_cpu(disk->data_crc);
	fences->data.has_crc = le32_to_cpu(disk->has_crc);
	if (size != gf_fences_size(fences->count) || le32_to_cpu(disk->has_crc) > 1)
		return -EBADMSG;
	if (!fences->count)
		return 0;

	/* No hit would reach rows before the first fence. */
	if (!bounds || !gf_key_equal(key_at(fences, 0), bounds->lo))
		return -EBADMSG;
	for (u32 i = 0; i < fences->count; i++) {
		struct gf_key next = i + 1 < fences->count ? key_at(fences, i + 1) : bounds->hi;

		if (gf_key_less(next, key_at(fences, i)) ||
		    offset_at(fences, i + 1) <= offset_at(fences, i))
			return -EBADMSG;
		if (gf_interrupted_at(i))
			return -EINTR;
	}
	return 0;
}

/* The last block from @first on that starts below @key, or at it too; failing that, @first. */
static u32 last_block(const struct gf_fences *fences, u32 first, struct gf_key key, bool or_at)
{
	for (u32 count = fences->count - first; count > 1; count -= count >> 1) {
		struct gf_key fence = key_at(fences, first + (count >> 1));

		if (or_at ? !gf_key_less(key, fence) : gf_key_less(fence, key))
			first += count >> 1;
	}
	return first;
}

struct gf_hit gf_fences_hit(const struct gf_fences *fences, const struct gf_range *range,
			    enum gf_cut cut)
{
	/* Rows equal to lo may begin before a fence that equals it. */
	u32 first = last_block(fences, 0, range->lo, false);
	u32 last = last_block(fences, first, range->hi, true);
	u64 offset;

	if (cut == GF_CUT_FIRST)
		last = min(last, first + 1);
	else if (cut == GF_CUT_LAST)
		first = last;
	offset = offset_at(fences, first);
	return (struct gf_hit){ offset, offset_at(fences, last + 1) - offset };
}

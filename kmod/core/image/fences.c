// SPDX-License-Identifier: GPL-2.0 OR MIT
#include "fences.h"

static struct grafite_key key_at(const struct gf_fences *fences, u32 index)
{
	return gf_key_from_disk(&fences->disk->fences[index].first);
}

static u32 end_at(const struct gf_fences *fences, u32 index)
{
	return le32_to_cpu(fences->blocks[index].end);
}

static struct grafite_bytes separator_at(const struct gf_fences *fences, u32 index)
{
	const u8 *bytes = (const u8 *)(fences->blocks + fences->count);
	const u32 start = index ? end_at(fences, index - 1) : 0;

	return gf_bytes_of(bytes + start, end_at(fences, index) - start);
}

/* The end of the data closes the last block. */
static u64 offset_at(const struct gf_fences *fences, u32 index)
{
	if (index == fences->count)
		return fences->data.length;
	if (fences->blocks)
		return le64_to_cpu(fences->blocks[index].offset);
	return le64_to_cpu(fences->disk->fences[index].offset);
}

int gf_fences_encode(const struct gf_run *run, u8 *out)
{
	struct gf_disk_fences *disk = (struct gf_disk_fences *)out;

	disk->data_length = cpu_to_le64(run->data.length);
	disk->data_crc = cpu_to_le32(run->data.has_crc ? run->data.crc : 0);
	disk->has_crc = cpu_to_le32(run->data.has_crc);
	for (u32 i = 0; i < run->nr_fences; i++) {
		disk->fences[i].first = gf_key_to_disk(run->fences[i].first);
		disk->fences[i].offset = cpu_to_le64(run->fences[i].offset);
		if (gf_interrupted_at(i))
			return -EINTR;
	}
	return 0;
}

int gf_fences_load(struct gf_fences *fences, const u8 *bytes, u64 size,
		   const struct grafite_range *bounds)
{
	const struct gf_disk_fences *disk = (const struct gf_disk_fences *)bytes;

	if (size < sizeof(*disk) || size > gf_fences_size(GRAFITE_MAX_FENCES))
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
		struct grafite_key next = i + 1 < fences->count ? key_at(fences, i + 1) :
								  bounds->hi;

		if (gf_key_less(next, key_at(fences, i)) ||
		    offset_at(fences, i + 1) <= offset_at(fences, i))
			return -EBADMSG;
		if (gf_interrupted_at(i))
			return -EINTR;
	}
	return 0;
}

/* Whether the separator of a block lies within the @size bytes that all of them take. */
static bool separator_fits(const struct gf_fences *fences, u32 index, u64 size)
{
	const u32 start = index ? end_at(fences, index - 1) : 0;
	const u32 end = end_at(fences, index);

	return start <= end && end <= size && end - start <= GRAFITE_MAX_KEY_LENGTH;
}

int gf_fences_load_separators(struct gf_fences *fences, const u8 *bytes, u64 size,
			      struct grafite_bytes last)
{
	struct grafite_bytes before = gf_bytes_of(bytes, 0);
	u32 count;

	if (size < sizeof(__le32))
		return -EBADMSG;
	count = get_unaligned_le32(bytes);
	size -= sizeof(__le32);
	if (!count || count > GRAFITE_MAX_FENCES || size < count * sizeof(*fences->blocks))
		return -EBADMSG;
	size -= count * sizeof(*fences->blocks);
	fences->blocks = (const struct gf_disk_block *)(bytes + sizeof(__le32));
	fences->count = count;
	if (end_at(fences, 0) || end_at(fences, count - 1) != size)
		return -EBADMSG;

	for (u32 i = 0; i < count; i++) {
		if (!separator_fits(fences, i, size) ||
		    gf_bytes_compare(before, separator_at(fences, i)) > 0 ||
		    offset_at(fences, i + 1) <= offset_at(fences, i))
			return -EBADMSG;
		before = separator_at(fences, i);
		if (!(i & 0xff) && gf_interrupted())
			return -EINTR;
	}
	if (gf_bytes_compare(before, last) > 0)
		return -EBADMSG;
	return 0;
}

u64 gf_fences_bytes(const struct gf_fences *fences)
{
	if (!fences->disk)
		return 0;
	if (!fences->blocks)
		return gf_fences_size(fences->count);
	return gf_fences_size(0) + sizeof(__le32) + fences->count * sizeof(*fences->blocks) +
	       end_at(fences, fences->count - 1);
}

/* A range, of whichever kind the fences are, and which of its ends to look for. */
struct goal {
	const struct grafite_range *range;
	const struct grafite_byte_range *bytes;
	bool hi;
};

/* Whether a block starts below the range's lo or, for its hi, not above that. */
static __always_inline bool starts_before(const struct gf_fences *fences, u32 index,
					  struct goal goal)
{
	if (goal.bytes && goal.hi)
		return !gf_byte_range_ends_before(goal.bytes, separator_at(fences, index));
	if (goal.bytes)
		return gf_bytes_compare(separator_at(fences, index), goal.bytes->lo) < 0;
	if (goal.hi)
		return !gf_key_less(goal.range->hi, key_at(fences, index));
	return gf_key_less(key_at(fences, index), goal.range->lo);
}

/* The last block from @first on that starts before the @goal; failing that, @first. */
static __always_inline u32 last_block(const struct gf_fences *fences, u32 first, struct goal goal)
{
	for (u32 count = fences->count - first; count > 1; count -= count >> 1)
		if (starts_before(fences, first + (count >> 1), goal))
			first += count >> 1;
	return first;
}

static __always_inline void find_blocks(const struct gf_fences *fences,
					const struct grafite_range *range,
					const struct grafite_byte_range *bytes, u32 *first,
					u32 *last)
{
	/* Rows equal to lo may begin before a fence that equals it. */
	*first = last_block(fences, 0, (struct goal){ range, bytes, false });
	*last = last_block(fences, *first, (struct goal){ range, bytes, true });
}

struct gf_hit gf_fences_hit(const struct gf_fences *fences, const struct grafite_range *range,
			    const struct grafite_byte_range *bytes, enum gf_part part)
{
	u32 first = 0, last = fences->count - 1;
	u64 offset;

	/* A range of the wrong kind cannot narrow anything down. */
	if (!bytes != !fences->blocks)
		part = GF_PART_ALL;
	else if (bytes)
		find_blocks(fences, NULL, bytes, &first, &last);
	else
		find_blocks(fences, range, NULL, &first, &last);

	if (part == GF_PART_FIRST)
		last = min(last, first + 1);
	/* A separator may lie in the range though its block's first key is past it. */
	if (part == GF_PART_LAST && last > first)
		first = bytes ? last - 1 : last;
	offset = offset_at(fences, first);
	return (struct gf_hit){ offset, offset_at(fences, last + 1) - offset };
}

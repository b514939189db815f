/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The metadata area, and I/O to it. An area has one buffer, so one task at a time may use it.
 * Nothing here allocates, because a write of data may be waiting for it.
 */
#ifndef GF_AREA_H
#define GF_AREA_H

#include <linux/blkdev.h>
#include <linux/dm-grafite-log.h>
#include <linux/sizes.h>

#define GF_AREA_BUFFER SZ_256K
#define GF_HEADERS_SIZE (GRAFITE_LOG_COPIES * GRAFITE_LOG_BLOCK)

/**
 * struct gf_area - an area
 * @bdev: its device, which only a live table keeps open
 * @offset: its first byte there
 * @size: its bytes
 * @buffer: GF_AREA_BUFFER bytes from vmalloc()
 * @vecs: for the bio
 */
struct gf_area {
	struct block_device *bdev;
	u64 offset;
	u64 size;
	u8 *buffer;
	struct bio_vec vecs[DIV_ROUND_UP(GF_AREA_BUFFER, PAGE_SIZE)];
};

/**
 * gf_area_io_on() - read or write the start of the buffer, anywhere, and wait for it
 * @area: whose buffer
 * @bdev: the device
 * @opf: the operation and its flags
 * @offset: the byte on the device
 * @size: how many bytes, in whole blocks
 *
 * Return: 0 or -EIO.
 */
int gf_area_io_on(struct gf_area *area, struct block_device *bdev, blk_opf_t opf, u64 offset,
		  u32 size);

/* The same at an offset in the area. */
static inline int gf_area_io(struct gf_area *area, blk_opf_t opf, u64 offset, u32 size)
{
	return gf_area_io_on(area, area->bdev, opf, area->offset + offset, size);
}

/* The bytes of each half. */
static inline u64 gf_area_half(const struct gf_area *area)
{
	return round_down((area->size - GF_HEADERS_SIZE) / 2, GRAFITE_LOG_BLOCK);
}

/* Where the half starts that does not start at @start. */
static inline u64 gf_area_other_half(const struct gf_area *area, u64 start)
{
	if (start == GF_HEADERS_SIZE)
		return GF_HEADERS_SIZE + gf_area_half(area);
	return GF_HEADERS_SIZE;
}

#endif

/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The labels, which tie an area to its data, and the headers, which say where its log ends.
 *
 * Both headers are written, one after the other, before anything is acknowledged. So damage to
 * one leaves the same state in the other, and a crash leaves the state before or after.
 */
#ifndef GF_HEADER_H
#define GF_HEADER_H

#include "area.h"

/* The fields of struct grafite_log_header that a log changes. */
struct gf_log {
	u64 start;
	u64 end;
	u32 first_chain;
	u32 last_chain;
	u64 greatest_version;
	bool incomplete;
};

/**
 * struct gf_headers - the two headers of an area
 * @label: what they share with the label
 * @sequence: no header has a greater one
 * @differ: they may not both have the log that the journal has in memory
 * @first: the one to write first, since the other is the one that is known to be good
 */
struct gf_headers {
	struct grafite_log_header label;
	u64 sequence;
	bool differ;
	u32 first;
};

/**
 * struct gf_data_place - where a table says that the data is
 * @bdev: the backing device
 * @offset: its first byte there
 * @size: its bytes
 */
struct gf_data_place {
	struct block_device *bdev;
	u64 offset;
	u64 size;
};

/**
 * gf_headers_read() - find the log of some data
 * @headers: gets their state
 * @area: where to look
 * @data: the data
 * @log: gets the log
 *
 * Return: 0; or -ENODATA if the area is the data's but has no good header, and then @log is an
 * empty one; or -EMEDIUMTYPE if the area must be left alone.
 */
int gf_headers_read(struct gf_headers *headers, struct gf_area *area,
		    const struct gf_data_place *data, struct gf_log *log);

/**
 * gf_headers_write() - make a log durable, with all that was written to the area before
 * @headers: their state
 * @area: the area
 * @data_size: the bytes of the data, which may have grown
 * @log: the log
 *
 * Return: 0, or -EIO, and then a crash may leave either this log or the one before.
 */
int gf_headers_write(struct gf_headers *headers, struct gf_area *area, u64 data_size,
		     const struct gf_log *log);

#endif

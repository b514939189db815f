/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The labels, which tie an area to its data, and the headers, which say where its log ends.
 *
 * Both headers are written, one after the other, before anything is acknowledged. So damage to
 * one leaves the same state in the other, and a crash leaves the state before or after.
 *
 * One label gets a log's generation before the headers do, and the other after them. So a crash
 * leaves the headers with the generation of a label, and a rollback of either device does not.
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
	u64 generation;
	u64 history;
	bool incomplete;
};

/**
 * struct gf_headers - the two headers of an area
 * @label: what they share with the label
 * @sequence: no header has a greater one
 * @differ: they may not both have the log that the journal has in memory
 * @first: the one to write first, since the other is the one that is known to be good
 * @first_label: likewise of the labels
 * @labels_lag: a label is bad, is of an earlier version, or has another generation than the log
 */
struct gf_headers {
	struct grafite_log_header label;
	u64 sequence;
	bool differ;
	u32 first;
	u32 first_label;
	bool labels_lag;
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
 * Return: 0; or -ENODATA if the area is the data's but has no good header of the data's moment,
 * and then @log is an empty one; or -EMEDIUMTYPE if the area must be left alone.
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

/**
 * gf_label_write() - give one label a log's generation. The next call writes the same one.
 * @headers: their state
 * @area: for its buffer
 * @backing: the device of the data
 * @log: the log
 *
 * Return: 0 or -EIO. It is durable only after a flush.
 */
int gf_label_write(struct gf_headers *headers, struct gf_area *area, struct block_device *backing,
		   const struct gf_log *log);

/* Likewise the other label, durably, once the headers have that log. */
void gf_label_confirm(struct gf_headers *headers, struct gf_area *area,
		      struct block_device *backing, const struct gf_log *log);

/* 1 if a device begins with a label or a header of any version, 0 if not; -EIO or -ENOMEM. */
int gf_is_formatted(struct block_device *bdev);

#endif

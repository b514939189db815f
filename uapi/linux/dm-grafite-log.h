/* SPDX-License-Identifier: GPL-2.0 WITH Linux-syscall-note */
/* The labels and the metadata area as they are stored. docs/metadata-format.md explains them. */
#ifndef _UAPI_LINUX_DM_GRAFITE_LOG_H
#define _UAPI_LINUX_DM_GRAFITE_LOG_H

#include <linux/types.h>

#define GRAFITE_LOG_MAGIC "GRAFLOG\x1a"
#define GRAFITE_LOG_VERSION 2

/* All I/O to the labels and the area is in blocks of this many bytes. */
#define GRAFITE_LOG_BLOCK 4096
/* The backing device begins with this many labels, and the area with as many headers. */
#define GRAFITE_LOG_COPIES 2
#define GRAFITE_LOG_MIN_AREA (16 * GRAFITE_LOG_BLOCK)
/* A record has the checksum of this many bytes of its body. An image's own covers the rest. */
#define GRAFITE_LOG_CHECKED_BODY 32

/*
 * Labels and headers have a protective MBR, so that other programs take the disk to be in use:
 * here is one partition of type 0xee over all of it, and the signature that ends the sector.
 */
#define GRAFITE_LOG_MBR_OFFSET 446
#define GRAFITE_LOG_MBR                                                           \
	{                                                                         \
		0, 0, 2, 0, 0xee, 0xff, 0xff, 0xff, 1, 0, 0, 0, 0xff, 0xff, 0xff, \
			0xff, [64] = 0x55, 0xaa                                   \
	}

enum grafite_log_role {
	GRAFITE_LOG_ROLE_LABEL = 1,
	GRAFITE_LOG_ROLE_HEADER = 2,
};

/**
 * enum grafite_log_header_flags - the flags of a label or a header
 * @GRAFITE_LOG_SEPARATE: the area is not on the backing device
 * @GRAFITE_LOG_INCOMPLETE: headers only: a keyspace that the log lacks may have existed
 */
enum grafite_log_header_flags {
	GRAFITE_LOG_SEPARATE = 1 << 0,
	GRAFITE_LOG_INCOMPLETE = 1 << 1,
};

/**
 * struct grafite_log_header - the start of a label or a header
 * @magic: GRAFITE_LOG_MAGIC
 * @crc: the CRC-32 of the rest of the block. This and @version stay put in every version.
 * @version: from 1 to GRAFITE_LOG_VERSION
 * @role: enum grafite_log_role
 * @flags: enum grafite_log_header_flags
 * @uuid: the same in the labels and the headers that belong together. The first half names
 *      the disk, and stays when that gets another area.
 * @data_offset: where the data starts on the backing device. All places are in bytes.
 * @data_size: the least that a table must map. A label keeps the size that it was formatted with.
 * @area_offset: where the area starts on its device
 * @area_size: its size
 * @sequence: rises each time that the headers change. A label has zeros up to @last_chain.
 * @greatest_version: no keyspace has ever had a greater one
 * @log_start: the start of the half that is in use, from the start of the area
 * @log_end: likewise the end of the log in it
 * @first_chain: the checksum of the first record goes on from this
 * @last_chain: the checksum of the last record, or @first_chain if there is none
 * @generation: rises with each change of the log. A header's must be that of a label.
 * @history: see struct grafite_info
 */
struct grafite_log_header {
	__u8 magic[8];
	__le32 crc;
	__le32 version;
	__le32 role;
	__le32 flags;
	__u8 uuid[16];
	__le64 data_offset;
	__le64 data_size;
	__le64 area_offset;
	__le64 area_size;
	__le64 sequence;
	__le64 greatest_version;
	__le64 log_start;
	__le64 log_end;
	__le32 first_chain;
	__le32 last_chain;
	__le64 generation;
	__le64 history;
};

/**
 * enum grafite_log_type - what a record says
 * @GRAFITE_RECORD_END: the next record is at the start of the next block
 * @GRAFITE_RECORD_DROP: the next commit drops the extent with this id
 * @GRAFITE_RECORD_IMAGE: the next commit adds this extent. The body is its filter's image.
 * @GRAFITE_RECORD_BOUNDS: the same for one with no filter. The body is its least group and
 *      key, and then its greatest, each in 8 bytes.
 * @GRAFITE_RECORD_COMMIT: the keyspace takes the drops and extents since the last commit,
 *      and gets this version and these types
 * @GRAFITE_RECORD_REMOVE: the keyspace goes, with its extents
 * @GRAFITE_RECORD_DAMAGE: the keyspace is damaged
 * @GRAFITE_RECORD_STALE: the keyspace's extent with this id is stale
 */
enum grafite_log_type {
	GRAFITE_RECORD_END = 1,
	GRAFITE_RECORD_DROP = 2,
	GRAFITE_RECORD_IMAGE = 3,
	GRAFITE_RECORD_BOUNDS = 4,
	GRAFITE_RECORD_COMMIT = 5,
	GRAFITE_RECORD_REMOVE = 6,
	GRAFITE_RECORD_DAMAGE = 7,
	GRAFITE_RECORD_STALE = 8,
};

/**
 * enum grafite_log_record_flags - the flags of a record
 * @GRAFITE_RECORD_IS_STALE: IMAGE and BOUNDS: the extent is stale from the start
 * @GRAFITE_RECORD_REPLACES: COMMIT: it drops all that the keyspace had, and heals it
 */
enum grafite_log_record_flags {
	GRAFITE_RECORD_IS_STALE = 1 << 0,
	GRAFITE_RECORD_REPLACES = 1 << 1,
};

/**
 * struct grafite_log_record - a record. Its body follows at once, and then the next record.
 * @type: enum grafite_log_type. Fields that a type does not use are zero.
 * @flags: enum grafite_log_record_flags
 * @key_type: enum grafite_key_type
 * @group_type: enum grafite_group_type
 * @keyspace: the keyspace
 * @id: the extent
 * @version: that of the commit or, for an extent, of the commit that first added it
 * @offset: the extent's first byte, from the start of the data
 * @length: its bytes
 * @body_size: the bytes of the body
 * @body_crc: the CRC-32 of its first GRAFITE_LOG_CHECKED_BODY bytes
 * @reserved: zero
 * @crc: the CRC-32 of the fields above, going on from that of the record before
 */
struct grafite_log_record {
	__u8 type;
	__u8 flags;
	__u8 key_type;
	__u8 group_type;
	__le32 keyspace;
	__le64 id;
	__le64 version;
	__le64 offset;
	__le64 length;
	__le32 body_size;
	__le32 body_crc;
	__le32 reserved;
	__le32 crc;
};

#endif

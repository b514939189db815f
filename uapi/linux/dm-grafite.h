/* SPDX-License-Identifier: GPL-2.0 WITH Linux-syscall-note */
#ifndef _UAPI_LINUX_DM_GRAFITE_H
#define _UAPI_LINUX_DM_GRAFITE_H

#include <linux/ioctl.h>
#include <linux/types.h>

/**
 * DOC: Conventions
 *
 * An open /dev/grafite is a handle. GRAFITE_IOC_BIND ties it to one device, or to one
 * directory on it, and every other call acts on that. Threads may share a handle.
 *
 * Each argument begins with its own size, and each array of structs comes with
 * a stride: pass sizeof() for both. An argument grows only at its end. The other
 * structs never change: a longer array item would get a new name. The kernel
 * requires input that it does not know to be zero, and writes zeros to array
 * fields that it does not know. Pointers travel as 64-bit integers, so 32-bit
 * callers use the same layout.
 *
 * A call that fails changes neither the catalog nor what is staged.
 *
 * - EACCES: the bound descriptor's open mode does not allow the call, or the modes of a
 *   directory and its files do not.
 * - EAGAIN: the keyspace changed under a cursor or a READ, or CHECK found that an
 *   answer no longer holds. Start again, with a hold if it keeps happening.
 * - EBADF: BIND was given no open descriptor, or an O_PATH one.
 * - EBADMSG: the image is damaged, or is no image.
 * - EBUSY: COMMIT found that a staged extent was written to, or STAGE that a polled
 *   write to it has not been reaped.
 * - ECANCELED: the version or epoch is not the required one.
 * - EDOM: the extents of a keyspace would differ in key type or group type, or a
 *   range is of numbers and the keys are bytes, or the other way round.
 * - EDQUOT: the device's max_memory would be passed, or a user's share of it.
 * - EEXIST: the extent id is taken.
 * - EFAULT: a pointer is bad.
 * - EINTR: the caller is being killed.
 * - EINVAL: a field is wrong, such as a range with lo above hi.
 * - EIO: the device failed, whatever reason it gave.
 * - EISCONN: the handle is bound already.
 * - EISDIR: the call is for devices, and the handle is bound to a directory.
 * - EMEDIUMTYPE: the directory is on neither ext4 nor XFS, or it or the file is encrypted.
 * - EMSGSIZE: READ or DESCRIBE needs more room, and has said how much.
 * - ENODATA: the keyspace was never committed, was removed, or is damaged. This does
 *   not mean "empty".
 * - ENODEV: BIND was given a block device with no live grafite table, or a directory
 *   that is not on one with "files on".
 * - ENOENT: an extent does not exist, or is named twice among the drops.
 * - ENOLCK: the handle has no such hold on that keyspace.
 * - ENOMEM: the kernel or the caller's cgroup is out of memory.
 * - ENOSPC: the metadata area has no room for the commit.
 * - ENOTBLK: BIND was given something other than a block device.
 * - ENOTCONN: the handle is not bound yet.
 * - ENOTDIR: GRAFITE_BIND_DIRECTORY was given something other than a directory.
 * - ENOTTY: the call is unknown.
 * - EOPNOTSUPP: a flag or source is unknown, a reserved field is set, or plain
 *   reads are off.
 * - EPERM: the call needs CAP_SYS_ADMIN, or the caller does not own the file.
 * - EPROTONOSUPPORT: the image needs a later version of the module.
 * - ERANGE: the extent or occupancy filter does not lie within the device, the file
 *   has another length, or the keys cannot be built into so few bits.
 * - EROFS: the table has a metadata area, and is read-only.
 * - ESTALE: the catalog has ended, because its table was replaced. Bind anew.
 * - ETXTBSY: someone has the file open for writing, or mapped for that, or a device may
 *   still write to its pages.
 * - EXDEV: the file is on another filesystem than the directory.
 * - E2BIG: a size or count passes its limit, unknown trailing bytes are not zero, or BIND
 *   needs a later interface.
 */

#define GRAFITE_CONTROL_PATH "/dev/grafite"
#define GRAFITE_INTERFACE_VERSION 3

/* Limits of a filter */
#define GRAFITE_MIN_BITS 3
#define GRAFITE_DEFAULT_BITS 16
#define GRAFITE_MAX_BITS 64
#define GRAFITE_MILLIBITS 1000 /* to a bit */
#define GRAFITE_MAX_TAIL 32
#define GRAFITE_MAX_KEYS (1U << 31)
#define GRAFITE_MAX_FENCES (1U << 26)
#define GRAFITE_MAX_KEY_LENGTH 65535
#define GRAFITE_MAX_CUTS 8
#define GRAFITE_MAX_NOTE_SIZE 65536

/* Limits of a device */
#define GRAFITE_DEFAULT_MAX_MEMORY (1ULL << 30)
#define GRAFITE_MAX_KEYSPACES (1U << 16)
#define GRAFITE_MAX_EXTENTS (1U << 20)
#define GRAFITE_MAX_HOLDS (1U << 16)
#define GRAFITE_MAX_SEALS 1024 /* extents of one user that are the same file */
/* The directories of one user get this part of each count, and by default of the memory. */
#define GRAFITE_USER_SHARE 4

/* Limits of one call */
#define GRAFITE_MAX_IMAGE_SIZE 0x7fffffffU
#define GRAFITE_MAX_STAGE_KEYS (1U << 26)
#define GRAFITE_MAX_STAGE_BYTES (1U << 30)
#define GRAFITE_MAX_RANGES (1U << 24)
#define GRAFITE_MAX_WORK (1U << 18)
#define GRAFITE_MAX_READ_RANGES (1U << 16)
#define GRAFITE_MAX_READ_SPANS (1U << 16)
#define GRAFITE_MAX_READ_SIZE (1U << 30)
#define GRAFITE_MAX_STRIDE 1024
#define GRAFITE_MAX_LABEL_SIZE 4096

/* Keys are ordered by group, then key. Plain keys have group 0. */
struct grafite_key {
	__aligned_u64 group;
	__aligned_u64 key;
};

/* Both ends are included. */
struct grafite_range {
	struct grafite_key lo;
	struct grafite_key hi;
};

/* A block of a sorted run: its first key, and its byte offset in the run. */
struct grafite_fence {
	struct grafite_key first;
	__aligned_u64 offset;
};

/**
 * struct grafite_bytes - a key or bound of type GRAFITE_KEY_BYTES
 * @data: the address of its bytes, which may have any value
 * @length: how many, from 0 to GRAFITE_MAX_KEY_LENGTH
 *
 * Such keys are ordered by memcmp(), and then by length.
 */
struct grafite_bytes {
	__aligned_u64 data;
	__aligned_u64 length;
};

/**
 * enum grafite_upper - where a range of byte keys ends
 * @GRAFITE_UPPER_INCLUDED: with hi
 * @GRAFITE_UPPER_EXCLUDED: before hi. If lo equals hi, the range is empty.
 * @GRAFITE_UPPER_PREFIX: after every key that starts with hi. If hi has no
 *      bytes, the range has no end.
 */
enum grafite_upper {
	GRAFITE_UPPER_INCLUDED = 0,
	GRAFITE_UPPER_EXCLUDED = 1,
	GRAFITE_UPPER_PREFIX = 2,
};

/**
 * struct grafite_byte_range - a range of byte keys
 * @lo: its least key. It must not be above @hi, unless @hi is a prefix that it has.
 * @hi: see @upper
 * @upper: enum grafite_upper
 * @reserved: zero
 */
struct grafite_byte_range {
	struct grafite_bytes lo;
	struct grafite_bytes hi;
	__u32 upper;
	__u32 reserved;
};

/**
 * struct grafite_byte_fence - a block of a sorted run of byte keys
 * @first: its first key
 * @last: its last key
 * @offset: its byte offset in the run
 *
 * A filter keeps only as much of @first as tells it from the block before.
 */
struct grafite_byte_fence {
	struct grafite_bytes first;
	struct grafite_bytes last;
	__aligned_u64 offset;
};

/**
 * enum grafite_cut_kind - where byte keys are cut
 * @GRAFITE_CUT_FIXED: after so many bytes. Serves prefixes of that length, and
 *      ranges in their last 8 bytes.
 * @GRAFITE_CUT_DELIMITER: so many bytes after each delimiter. Serves prefixes
 *      that end there, and ranges in those bytes.
 * @GRAFITE_CUT_ALL: after each byte. Serves any prefix.
 * @GRAFITE_CUT_FIELD: after one delimiter, the first, second or a later one. Serves
 *      prefixes that end there.
 * @GRAFITE_CUT_COUNTED: so many bytes after a string whose length is in the byte
 *      before it. Serves prefixes that end there.
 */
enum grafite_cut_kind {
	GRAFITE_CUT_FIXED = 1,
	GRAFITE_CUT_DELIMITER = 2,
	GRAFITE_CUT_ALL = 3,
	GRAFITE_CUT_FIELD = 4,
	GRAFITE_CUT_COUNTED = 5,
};

/**
 * struct grafite_cut - prefixes that a filter of byte keys holds besides the keys
 * @kind: enum grafite_cut_kind
 * @delimiter: DELIMITER, FIELD: the byte. COUNTED: the offset of the length. Otherwise zero.
 * @length: FIXED: at least 1. DELIMITER: 0 to 8. FIELD: which delimiter, from 1.
 *      COUNTED: the bytes after the string. ALL: zero.
 */
struct grafite_cut {
	__u8 kind;
	__u8 delimiter;
	__u16 length;
};

/*
 * What keys stood for before they were encoded. A string or an IP address fills both
 * halves. Byte keys are not encoded, and have no group. Where a struct grafite_key
 * reports one, it holds its first 16 bytes, as for a string.
 */
enum grafite_key_type {
	GRAFITE_KEY_U64 = 0,
	GRAFITE_KEY_I64 = 1,
	GRAFITE_KEY_TIME = 2,
	GRAFITE_KEY_STRING = 3,
	GRAFITE_KEY_BYTES = 4,
	GRAFITE_KEY_IP = 5,
};

/* Names are hashed, which loses their order and so rules out fences. */
enum grafite_group_type {
	GRAFITE_GROUP_NONE = 0,
	GRAFITE_GROUP_U64 = 1,
	GRAFITE_GROUP_NAME = 2,
};

/**
 * enum grafite_mode - when a filter wrongly says "maybe"
 * @GRAFITE_MODE_NONE: there is no filter: always, within the extent's bounds
 * @GRAFITE_MODE_HASHED: at a rate that is bounded for any keys and ranges
 * @GRAFITE_MODE_EXACT: never
 * @GRAFITE_MODE_BUCKETING: when the range touches a unit that holds a key
 * @GRAFITE_MODE_PREFIX: as for Bucketing, and elsewhere at a bounded rate
 * @GRAFITE_MODE_FITTED: seldom, on wide ranges and next to keys alike, but with no bound
 */
enum grafite_mode {
	GRAFITE_MODE_NONE = 0,
	GRAFITE_MODE_HASHED = 1,
	GRAFITE_MODE_EXACT = 2,
	GRAFITE_MODE_BUCKETING = 3,
	GRAFITE_MODE_PREFIX = 4,
	GRAFITE_MODE_FITTED = 5,
};

/**
 * enum grafite_bind_flags - what to bind to
 * @GRAFITE_BIND_DIRECTORY: the descriptor is of a directory, on ext4 or XFS that is
 *      mounted on the device. Each directory has keyspaces of its own until it is
 *      unmounted, and their extents are whole files. There is no READ or OCCUPANCY.
 *      Only its owner may change it. Anyone who can read it may query, list and describe, for
 *      as long as they surely can read all of those files. That holds for the owner too. A file
 *      with no name in the directory itself counts as readable by its own owner alone. A stale
 *      extent reports no bounds, no count of keys and no checksum.
 */
enum grafite_bind_flags {
	GRAFITE_BIND_DIRECTORY = 1 << 0,
};

/**
 * struct grafite_ioc_bind - tie a handle to a device, once
 * @size: sizeof(struct grafite_ioc_bind)
 * @flags: enum grafite_bind_flags
 * @fd: an open descriptor of the dm device. Write access allows STAGE, UNSTAGE,
 *      COMMIT and MARK. Read access allows the other calls, and either OCCUPANCY. The
 *      handle keeps the device open until it is closed itself.
 * @reserved: zero
 * @interface_version: the least GRAFITE_INTERFACE_VERSION that the caller can work with,
 *      or zero for any. A module that is too old gives E2BIG.
 */
struct grafite_ioc_bind {
	__u32 size;
	__u32 flags;
	__s32 fd;
	__u32 reserved;
	__aligned_u64 interface_version;
};

enum grafite_source {
	GRAFITE_SOURCE_IMAGE = 0,
	GRAFITE_SOURCE_KEYS = 1,
	GRAFITE_SOURCE_BOUNDS = 2,
};

/**
 * enum grafite_build_flags - how to build a filter
 * @GRAFITE_BUILD_SEED: use the given seed instead of a fresh one
 * @GRAFITE_BUILD_HASH: hash, with no stride, even if an unhashed set would fit
 * @GRAFITE_BUILD_BUCKETING: do not hash, and take the finest resolution at which
 *      the image, less its fences, fits the bits. Needs keys of one group.
 * @GRAFITE_BUILD_FIT: make units that follow the keys' density, as fine as the
 *      image, less its fences, can have in the bits. Each has a hashed tail.
 * @GRAFITE_BUILD_TAIL: with FIT: use the given tail, which may be 0, instead of
 *      half the bits. It must be at least 2 below the bits.
 * @GRAFITE_BUILD_EXACT: store the exact set, whatever it takes. Give no bits.
 * @GRAFITE_BUILD_AUTO_CUTS: for byte keys: choose the cuts from the keys
 * @GRAFITE_BUILD_SCANS_ONLY: for byte keys: leave out the whole keys
 */
enum grafite_build_flags {
	GRAFITE_BUILD_SEED = 1 << 0,
	GRAFITE_BUILD_HASH = 1 << 1,
	GRAFITE_BUILD_BUCKETING = 1 << 2,
	GRAFITE_BUILD_FIT = 1 << 3,
	GRAFITE_BUILD_TAIL = 1 << 4,
	GRAFITE_BUILD_EXACT = 1 << 5,
	GRAFITE_BUILD_AUTO_CUTS = 1 << 6,
	GRAFITE_BUILD_SCANS_ONLY = 1 << 7,
};

/**
 * enum grafite_extent_flags - how to stage an extent; at most one of these
 * @GRAFITE_EXTENT_STALE: the data is known not to match the filter, so the extent is stale
 *      from its commit on. It has the value of GRAFITE_SPAN_STALE.
 * @GRAFITE_EXTENT_WATCH: in a directory: watch the file, and do not seal it. No writer is
 *      refused. The extent turns stale when the file is opened for writing or truncated,
 *      before that call returns. The caller need not own the file.
 */
enum grafite_extent_flags {
	GRAFITE_EXTENT_STALE = 1 << 0,
	GRAFITE_EXTENT_WATCH = 1 << 1,
};

/**
 * struct grafite_ioc_stage - prepare an extent for this handle's next COMMIT
 * @size: sizeof(struct grafite_ioc_stage)
 * @flags: KEYS only: enum grafite_build_flags
 * @id: the caller's name for the extent
 * @offset: its first byte on the device, a multiple of the logical block size
 * @length: its bytes. Zero takes the length of the data from an image with
 *      fences, and is otherwise allowed only for a filter with no keys.
 * @data: IMAGE: the image. KEYS: the keys, in any order, repeats allowed.
 *      BOUNDS: one struct grafite_range, for an extent that has no filter. Byte
 *      keys have an image for that.
 * @count: IMAGE: bytes at @data. KEYS: keys. BOUNDS: 1.
 * @stride: IMAGE: zero. KEYS: 8 for bare __u64 keys of group 0, or the size of
 *      struct grafite_key or, for byte keys, of struct grafite_bytes. BOUNDS: the
 *      size of struct grafite_range.
 * @source: enum grafite_source: what is at @data
 * @key_type: not for IMAGE: enum grafite_key_type
 * @group_type: not for IMAGE: enum grafite_group_type
 * @bits: KEYS only: bits per key, or zero for GRAFITE_DEFAULT_BITS
 * @resolution: KEYS only: key values to a unit; zero means 1
 * @seed: KEYS only, and only with GRAFITE_BUILD_SEED
 * @fences: KEYS only: the run's fences in order, the first at its least key
 * @nr_fences: how many
 * @fence_stride: the size of struct grafite_fence or, for byte keys, of struct
 *      grafite_byte_fence. Zero if there are none.
 * @cuts: KEYS only, for byte keys: an array of struct grafite_cut
 * @nr_cuts: how many
 * @millibits: KEYS only: thousandths of a bit on top of @bits
 * @tail: KEYS only, and only with GRAFITE_BUILD_TAIL
 * @extent_flags: enum grafite_extent_flags
 * @label: in a directory: bytes to keep with the extent, such as the file's name
 * @label_size: how many, at most GRAFITE_MAX_LABEL_SIZE
 * @fd: in a directory: a read-only descriptor of the file, which need not stay open; or
 *      -1 for an extent that is staged as stale
 *
 * Write the data first. STAGE flushes the page cache over the extent, starts to
 * watch it for writes, and waits for those under way. A fatal signal ends each
 * wait. After any buffered write to the device is lost, it gives EIO until fsync()
 * on the bound descriptor has reported that. Fields that the source does not use
 * must be zero.
 *
 * In a directory the extent is a whole file: @offset is zero, and @length is zero or the
 * size that the file must have. Unless it is only watched, the caller must own it, and STAGE
 * seals it: it cannot be opened for writing or be truncated until the extent goes. Read or
 * checksum its rows after STAGE, and then commit. When it loses its last link, the extent
 * turns stale and the seal is lifted.
 *
 * Before it copies any key, STAGE charges max_memory the bits for all of them, as
 * if none repeated. Closing the handle discards what it has staged.
 */
struct grafite_ioc_stage {
	__u32 size;
	__u32 flags;
	__aligned_u64 id;
	__aligned_u64 offset;
	__aligned_u64 length;
	__aligned_u64 data;
	__aligned_u64 count;
	__u32 stride;
	__u8 source;
	__u8 key_type;
	__u8 group_type;
	__u8 bits;
	__aligned_u64 resolution;
	__aligned_u64 seed;
	__aligned_u64 fences;
	__u32 nr_fences;
	__u32 fence_stride;
	__aligned_u64 cuts;
	__u32 nr_cuts;
	__u16 millibits;
	__u8 tail;
	__u8 extent_flags;
	__aligned_u64 label;
	__u32 label_size;
	__s32 fd;
};

enum grafite_unstage_flags {
	GRAFITE_UNSTAGE_ALL = 1 << 0,
};

/**
 * struct grafite_ioc_unstage - discard one staged extent, or all of this handle's
 * @size: sizeof(struct grafite_ioc_unstage)
 * @flags: enum grafite_unstage_flags
 * @id: the extent; zero with GRAFITE_UNSTAGE_ALL
 */
struct grafite_ioc_unstage {
	__u32 size;
	__u32 flags;
	__aligned_u64 id;
};

/**
 * enum grafite_commit_flags - how to commit
 * @GRAFITE_COMMIT_REPLACE: drop every extent that the keyspace has
 * @GRAFITE_COMMIT_IF_VERSION: require the given version; 0 is "no such keyspace"
 * @GRAFITE_COMMIT_REMOVE: remove the keyspace itself, with its extents. Nothing may
 *      be staged, and the new version is 0. If it is made again, its versions go on
 *      above all that it had.
 * @GRAFITE_COMMIT_COMPLETE: with this commit, no keyspace is missing any more. That ends
 *      GRAFITE_LOG_LOST.
 */
enum grafite_commit_flags {
	GRAFITE_COMMIT_REPLACE = 1 << 0,
	GRAFITE_COMMIT_IF_VERSION = 1 << 1,
	GRAFITE_COMMIT_REMOVE = 1 << 2,
	GRAFITE_COMMIT_COMPLETE = 1 << 3,
};

/**
 * struct grafite_ioc_commit - publish the staged extents and drop others, at once
 * @size: sizeof(struct grafite_ioc_commit)
 * @flags: enum grafite_commit_flags
 * @keyspace: where; its first commit creates it
 * @nr_drops: ids at @drops
 * @drops: __u64 ids of extents to drop. A staged extent may reuse one of them.
 * @version: in: see GRAFITE_COMMIT_IF_VERSION. Out: the new version or, with
 *      ECANCELED, the current one.
 * @culprit: out, with EBUSY, EDOM, EEXIST or ENOENT: the id at fault
 * @tag: any value, which HOLD reports with the new version.
 *
 * After EBUSY, EDOM or EEXIST, UNSTAGE the culprit and stage it anew.
 *
 * With no metadata area, COMMIT waits for no I/O, and only for other commits to the same
 * keyspace. With one, it returns once the data and the commit are durable, and so waits
 * while the device is suspended. If its caller is killed, the commit may still take effect,
 * wholly. Until that is settled the bound file stays open, and keeps its flock() and OFD locks.
 * A commit that gave EIO may take effect too, at the next open, unless the log was written
 * again. A damaged keyspace gives ENODATA to every commit that neither replaces nor removes it.
 */
struct grafite_ioc_commit {
	__u32 size;
	__u32 flags;
	__u32 keyspace;
	__u32 nr_drops;
	__aligned_u64 drops;
	__aligned_u64 version;
	__aligned_u64 culprit;
	__aligned_u64 tag;
};

/**
 * struct grafite_ioc_mark - make a committed extent stale, as a write to it would
 * @size: sizeof(struct grafite_ioc_mark)
 * @flags: zero
 * @keyspace: its keyspace
 * @reserved: zero
 * @id: its id
 * @version: the commit that added it, as LIST reports. If the id now belongs to an extent of
 *      another commit, the call gives ECANCELED.
 *
 * The extent keeps its filter, and the keyspace its version. With a metadata area, MARK
 * returns once the mark is durable, and waits as COMMIT does. If that fails, the extent is
 * stale all the same, and another MARK tries the log again.
 */
struct grafite_ioc_mark {
	__u32 size;
	__u32 flags;
	__u32 keyspace;
	__u32 reserved;
	__aligned_u64 id;
	__aligned_u64 version;
};

/**
 * enum grafite_hold_flags - how to hold
 * @GRAFITE_HOLD_PEEK: only report the version and its tag, with a hold of zero. In a directory
 *      this is all that others than the owner may do. They go on with GRAFITE_QUERY_IF_VERSION.
 */
enum grafite_hold_flags {
	GRAFITE_HOLD_PEEK = 1 << 0,
};

/**
 * struct grafite_ioc_hold - keep the latest version of a keyspace for this handle
 * @size: sizeof(struct grafite_ioc_hold)
 * @flags: enum grafite_hold_flags
 * @keyspace: the keyspace
 * @reserved: zero
 * @hold: out: the hold's id, which is zero only with GRAFITE_HOLD_PEEK
 * @version: out: the version
 * @tag: out: what the commit of that version gave; zero if it was read from the log
 *
 * A call that is given the id reads that version, whatever is committed meanwhile,
 * so its cursor never gives EAGAIN. Writes still show at once. The extents that
 * later commits drop stay watched, and stay charged to max_memory, until RELEASE or
 * until the handle is closed. So hold no longer than it takes to read.
 */
struct grafite_ioc_hold {
	__u32 size;
	__u32 flags;
	__u32 keyspace;
	__u32 reserved;
	__aligned_u64 hold;
	__aligned_u64 version;
	__aligned_u64 tag;
};

/**
 * struct grafite_ioc_release - end a hold
 * @size: sizeof(struct grafite_ioc_release)
 * @flags: zero
 * @hold: its id
 */
struct grafite_ioc_release {
	__u32 size;
	__u32 flags;
	__aligned_u64 hold;
};

/**
 * enum grafite_span_flags - why a span is no ordinary hit
 * @GRAFITE_SPAN_STALE: the extent was written to, so its filter says nothing.
 *      The span is the whole extent, and READ has no valid bytes for it.
 * @GRAFITE_SPAN_UNKNOWN: no extent has this id from the caller's list
 * @GRAFITE_SPAN_DROPPED: only with a hold, and with GRAFITE_SPAN_STALE: a later
 *      commit dropped the extent, and then its blocks were used again. Its filter
 *      still tells of the held version, so it comes only where it is a hit. The
 *      rows are now in a later version: ask that.
 */
enum grafite_span_flags {
	GRAFITE_SPAN_STALE = 1 << 0,
	GRAFITE_SPAN_UNKNOWN = 1 << 1,
	GRAFITE_SPAN_DROPPED = 1 << 2,
};

/**
 * struct grafite_span - bytes of one extent that may hold keys of a range
 * @id: the extent
 * @offset: the first byte, from the start of the device or the file
 * @length: how many bytes
 * @buffer_offset: where that first byte is in READ's buffer or, with
 *      GRAFITE_QUERY_ALIGN, in the span's blocks
 * @range: the index of the range
 * @flags: enum grafite_span_flags
 */
struct grafite_span {
	__aligned_u64 id;
	__aligned_u64 offset;
	__aligned_u64 length;
	__aligned_u64 buffer_offset;
	__u32 range;
	__u32 flags;
};

/* Whole logical blocks, as direct I/O needs them. Both fields are in bytes. */
struct grafite_blocks {
	__aligned_u64 offset;
	__aligned_u64 length;
};

/**
 * enum grafite_query_flags - how QUERY and READ search
 * @GRAFITE_QUERY_IF_VERSION: require the given version
 * @GRAFITE_QUERY_LISTED: ask only the listed extents, in that order
 * @GRAFITE_QUERY_FIRST: cut each hit to its first two blocks, which hold the
 *      least key of the range if the extent has any
 * @GRAFITE_QUERY_LAST: cut each hit to its last block, which holds the greatest;
 *      for byte keys, to its last two. Not with GRAFITE_QUERY_FIRST.
 * @GRAFITE_QUERY_NO_FILTER: use bounds and fences alone, to see what filters save
 * @GRAFITE_QUERY_BYTES: the ranges are struct grafite_byte_range
 * @GRAFITE_QUERY_ALIGN: QUERY only: also give the blocks that each span lies in,
 *      for a caller that reads them by itself. See struct grafite_ioc_check.
 *
 * Least and greatest are those of encoded keys, so FIRST and LAST do not suit
 * strings that share their first 16 bytes.
 */
enum grafite_query_flags {
	GRAFITE_QUERY_IF_VERSION = 1 << 0,
	GRAFITE_QUERY_LISTED = 1 << 1,
	GRAFITE_QUERY_FIRST = 1 << 2,
	GRAFITE_QUERY_LAST = 1 << 3,
	GRAFITE_QUERY_NO_FILTER = 1 << 4,
	GRAFITE_QUERY_BYTES = 1 << 5,
	GRAFITE_QUERY_ALIGN = 1 << 6,
};

/**
 * struct grafite_scope - which extents QUERY and READ ask, and how
 * @flags: enum grafite_query_flags
 * @keyspace: the keyspace
 * @version: in: see GRAFITE_QUERY_IF_VERSION. Out: the version that answered.
 * @ids: with GRAFITE_QUERY_LISTED: __u64 extent ids
 * @nr_ids: how many
 * @reserved: zero
 *
 * Without a list, a range's spans are the stale extents, all of them, and then
 * the hits in order of their extents' first keys.
 */
struct grafite_scope {
	__u32 flags;
	__u32 keyspace;
	__aligned_u64 version;
	__aligned_u64 ids;
	__u32 nr_ids;
	__u32 reserved;
};

/**
 * struct grafite_cursor - how far a QUERY has come; all zero to begin
 * @done: this many ranges are answered in full. The rest are not "empty" yet.
 * @within: private
 * @next: private
 * @stamp: private
 */
struct grafite_cursor {
	__u32 done;
	__u32 within;
	__aligned_u64 next;
	__aligned_u64 stamp;
};

/**
 * struct grafite_ioc_query - find the spans of many ranges
 * @size: sizeof(struct grafite_ioc_query)
 * @work: stop after this many steps, where each range and each extent that is
 *      asked about it is one. Zero means GRAFITE_MAX_WORK.
 * @scope: what to ask
 * @ranges: the ranges
 * @nr_ranges: how many
 * @range_stride: the size of struct grafite_range, or of struct grafite_byte_range
 * @spans: where the spans go, in order of their ranges
 * @max_spans: room there, at least 1
 * @span_stride: sizeof(struct grafite_span)
 * @nr_spans: out: spans written by this call
 * @reserved: zero
 * @cursor: in and out. Call again until its @done reaches @nr_ranges. Without a
 *      hold, a commit or a stale mark ends a call early, and makes the next fail
 *      with EAGAIN.
 * @hold: a hold on the keyspace, or zero for its latest version
 * @blocks: with GRAFITE_QUERY_ALIGN: room for @max_spans of struct grafite_blocks
 *
 * It does no I/O, unless the device's page cache has dirty pages over a fresh extent. QUERY, READ,
 * LIST and CHECK first write those back, so that the extent is stale.
 */
struct grafite_ioc_query {
	__u32 size;
	__u32 work;
	struct grafite_scope scope;
	__aligned_u64 ranges;
	__u32 nr_ranges;
	__u32 range_stride;
	__aligned_u64 spans;
	__u32 max_spans;
	__u32 span_stride;
	__u32 nr_spans;
	__u32 reserved;
	struct grafite_cursor cursor;
	__aligned_u64 hold;
	__aligned_u64 blocks;
};

/**
 * struct grafite_ioc_check - whether an answer of QUERY still holds
 * @size: sizeof(struct grafite_ioc_check)
 * @flags: zero
 * @keyspace: the keyspace that answered
 * @reserved: zero
 * @version: the version that did
 * @hold: the hold that QUERY was given, or zero
 * @spans: the spans that were read. Flagged ones are passed over.
 * @nr_spans: how many
 * @span_stride: sizeof(struct grafite_span)
 *
 * Call it once the reads have ended. Success means that the bytes are the extents'
 * own. EAGAIN means that an extent was written to or, without a hold, dropped.
 */
struct grafite_ioc_check {
	__u32 size;
	__u32 flags;
	__u32 keyspace;
	__u32 reserved;
	__aligned_u64 version;
	__aligned_u64 hold;
	__aligned_u64 spans;
	__u32 nr_spans;
	__u32 span_stride;
};

/**
 * struct grafite_ioc_read - find the spans of some ranges and read them in parallel
 * @size: sizeof(struct grafite_ioc_read)
 * @nr_spans: out: spans written or, with EMSGSIZE, needed
 * @scope: what to ask
 * @range: the one range, or zeros if @range_stride is set
 * @spans: where the spans go
 * @max_spans: room there
 * @span_stride: sizeof(struct grafite_span)
 * @buffer: where the data goes, aligned to the logical block size
 * @buffer_size: room there
 * @buffer_used: out: bytes filled or, with EMSGSIZE, needed
 * @hold: a hold on the keyspace, or zero for its latest version
 * @ranges: in place of @range: any number of ranges. A block that several of their
 *      spans need is read once, and they share it in the buffer. Blocks that
 *      touch are read by one request.
 * @nr_ranges: how many
 * @range_stride: as for QUERY, or zero to use @range
 *
 * Whole logical blocks are read. EMSGSIZE comes before any I/O. A hit that is
 * written to during the call is flagged. Without a hold, one that is dropped gives
 * EAGAIN. Only a fatal signal ends the wait.
 */
struct grafite_ioc_read {
	__u32 size;
	__u32 nr_spans;
	struct grafite_scope scope;
	struct grafite_range range;
	__aligned_u64 spans;
	__u32 max_spans;
	__u32 span_stride;
	__aligned_u64 buffer;
	__aligned_u64 buffer_size;
	__aligned_u64 buffer_used;
	__aligned_u64 hold;
	__aligned_u64 ranges;
	__u32 nr_ranges;
	__u32 range_stride;
};

/**
 * struct grafite_extent - an extent, as LIST reports it
 * @id: its id
 * @offset: its first byte on the device
 * @length: its bytes
 * @bounds: its first and last key, unless its filter has no keys
 * @nr_keys: distinct keys in its filter
 * @resolution: key values to a unit
 * @memory: bytes of kernel memory that it takes
 * @version: the commit that added it
 * @nr_fences: its fences
 * @mode: enum grafite_mode
 * @bits: the bits per key that its filter was given
 * @flags: enum grafite_span_flags
 */
struct grafite_extent {
	__aligned_u64 id;
	__aligned_u64 offset;
	__aligned_u64 length;
	struct grafite_range bounds;
	__aligned_u64 nr_keys;
	__aligned_u64 resolution;
	__aligned_u64 memory;
	__aligned_u64 version;
	__u32 nr_fences;
	__u8 mode;
	__u8 bits;
	__u16 flags;
};

/**
 * struct grafite_ioc_list - report a keyspace and its extents, by ascending id
 * @size: sizeof(struct grafite_ioc_list)
 * @flags: zero
 * @keyspace: the keyspace
 * @total: out: how many extents it has
 * @version: out: its version. Pages belong together if theirs are equal.
 * @first_id: skip the ids below this one
 * @extents: where the extents go
 * @max_extents: room there; may be zero
 * @extent_stride: sizeof(struct grafite_extent)
 * @nr_extents: out: extents written. May be fewer than fit, even if more follow.
 * @key_type: out: enum grafite_key_type
 * @group_type: out: enum grafite_group_type
 * @reserved: zero
 * @hold: a hold on the keyspace, or zero for its latest version
 */
struct grafite_ioc_list {
	__u32 size;
	__u32 flags;
	__u32 keyspace;
	__u32 total;
	__aligned_u64 version;
	__aligned_u64 first_id;
	__aligned_u64 extents;
	__u32 max_extents;
	__u32 extent_stride;
	__u32 nr_extents;
	__u8 key_type;
	__u8 group_type;
	__u16 reserved;
	__aligned_u64 hold;
};

/**
 * struct grafite_ioc_describe - report one extent in full
 * @size: sizeof(struct grafite_ioc_describe)
 * @flags: zero
 * @keyspace: its keyspace
 * @buffer_size: room at @buffer
 * @id: its id
 * @hold: a hold on the keyspace, or zero for its latest version
 * @buffer: gets its first byte key, its last, its note and its label, one behind the other
 * @extent: out, as are all later fields, even with EMSGSIZE: as LIST reports it
 * @nr_units: distinct units in its filter; for byte keys, distinct entries
 * @data_length: the bytes of the run, if the filter records them
 * @data_crc: with @has_data_crc: their CRC-32
 * @first_key_size: for byte keys: the bytes of the first
 * @last_key_size: likewise of the last
 * @note_size: the bytes of the note in its image
 * @has_data_crc: see @data_crc
 * @key_type: enum grafite_key_type
 * @group_type: enum grafite_group_type
 * @tail: that of a fitted filter
 * @millibits: thousandths of a bit on top of the extent's bits
 * @nr_cuts: how many @cuts
 * @cuts: for byte keys: the cuts
 * @inode: in a directory: the file's inode number, or zero if it was staged as stale. No
 *      other file gets that number before the extent has turned stale.
 * @label_size: the bytes of its label
 * @reserved: zero
 */
struct grafite_ioc_describe {
	__u32 size;
	__u32 flags;
	__u32 keyspace;
	__u32 buffer_size;
	__aligned_u64 id;
	__aligned_u64 hold;
	__aligned_u64 buffer;
	struct grafite_extent extent;
	__aligned_u64 nr_units;
	__aligned_u64 data_length;
	__u32 data_crc;
	__u32 first_key_size;
	__u32 last_key_size;
	__u32 note_size;
	__u8 has_data_crc;
	__u8 key_type;
	__u8 group_type;
	__u8 tail;
	__u16 millibits;
	__u16 nr_cuts;
	struct grafite_cut cuts[GRAFITE_MAX_CUTS];
	__aligned_u64 inode;
	__u32 label_size;
	__u32 reserved;
};

/**
 * enum grafite_keyspace_flags - what is wrong with a keyspace
 * @GRAFITE_KEYSPACE_DAMAGED: the log could not tell what it holds. It has no version and
 *      no extents, and gives ENODATA until a commit replaces it.
 */
enum grafite_keyspace_flags {
	GRAFITE_KEYSPACE_DAMAGED = 1 << 0,
};

/**
 * struct grafite_keyspace - a keyspace, as KEYSPACES reports it
 * @number: its name
 * @nr_extents: extents in its latest version
 * @nr_stale: how many of those are stale
 * @nr_holds: holds on it
 * @version: its latest version
 * @memory: bytes that it takes, with what its holds keep
 * @queries: this and the next four are as in struct grafite_info, since its first commit
 * @ruled_out_by_bounds: see @queries
 * @ruled_out_by_filter: see @queries
 * @passed: see @queries
 * @bytes_read: see @queries
 * @key_type: enum grafite_key_type
 * @group_type: enum grafite_group_type
 * @flags: enum grafite_keyspace_flags
 * @reserved: zero
 */
struct grafite_keyspace {
	__u32 number;
	__u32 nr_extents;
	__u32 nr_stale;
	__u32 nr_holds;
	__aligned_u64 version;
	__aligned_u64 memory;
	__aligned_u64 queries;
	__aligned_u64 ruled_out_by_bounds;
	__aligned_u64 ruled_out_by_filter;
	__aligned_u64 passed;
	__aligned_u64 bytes_read;
	__u8 key_type;
	__u8 group_type;
	__u16 flags;
	__u32 reserved;
};

/**
 * struct grafite_ioc_keyspaces - report the keyspaces, by ascending number
 * @size: sizeof(struct grafite_ioc_keyspaces)
 * @flags: zero
 * @first: skip the numbers below this one
 * @keyspaces: where they go
 * @max_keyspaces: room there
 * @keyspace_stride: sizeof(struct grafite_keyspace)
 * @nr_keyspaces: out: how many were written. If that is fewer than fit, none follows.
 * @reserved: zero
 */
struct grafite_ioc_keyspaces {
	__u32 size;
	__u32 flags;
	__aligned_u64 first;
	__aligned_u64 keyspaces;
	__u32 max_keyspaces;
	__u32 keyspace_stride;
	__u32 nr_keyspaces;
	__u32 reserved;
};

enum grafite_plain_reads {
	GRAFITE_PLAIN_READS_OFF = 0,
	GRAFITE_PLAIN_READS_OBSERVE = 1,
	GRAFITE_PLAIN_READS_ON = 2,
};

/**
 * enum grafite_log_state - how a device's metadata area is doing
 * @GRAFITE_LOG_NONE: it has none
 * @GRAFITE_LOG_OK: all is well
 * @GRAFITE_LOG_DAMAGED: some keyspaces have GRAFITE_KEYSPACE_DAMAGED
 * @GRAFITE_LOG_LOST: it is not even known which keyspaces there were, so each one that
 *      does not exist counts as damaged too. See GRAFITE_COMMIT_COMPLETE.
 * @GRAFITE_LOG_FAILING: the last write to it failed. Each commit tries again, and so does
 *      each write of data that needs it.
 * @GRAFITE_LOG_DETACHED: it cannot be told to belong to this data, and is left alone.
 *      There are no keyspaces, and commits and writes fail. The data can be read.
 */
enum grafite_log_state {
	GRAFITE_LOG_NONE = 0,
	GRAFITE_LOG_OK = 1,
	GRAFITE_LOG_DAMAGED = 2,
	GRAFITE_LOG_LOST = 3,
	GRAFITE_LOG_FAILING = 4,
	GRAFITE_LOG_DETACHED = 5,
};

/**
 * struct grafite_info - the interface, and a device's limits and counters
 * @size: sizeof(struct grafite_info)
 * @flags: zero. All later fields are output.
 * @interface_version: GRAFITE_INTERFACE_VERSION of the module
 * @image_version: the latest image format that it reads
 * @device_size: bytes of the device
 * @backing_offset: where it starts on the backing device, in bytes
 * @backing_size: bytes of the backing device when the table was loaded
 * @block_size: the logical block size
 * @plain_reads: enum grafite_plain_reads
 * @max_keyspaces: GRAFITE_MAX_KEYSPACES of the module
 * @max_extents: GRAFITE_MAX_EXTENTS of the module
 * @max_memory: the table's cap on @memory
 * @memory: bytes taken by the catalog, staged extents, holds and plain reads
 * @nr_keyspaces: keyspaces that exist
 * @nr_extents: extents in them
 * @nr_stale: how many of those are stale
 * @nr_staged: extents that wait for a commit
 * @queries: ranges that QUERY and READ answered
 * @ruled_out_by_bounds: extents that were not returned for a range, by bounds
 * @ruled_out_by_filter: likewise, by their filter
 * @passed: extents that were returned as hits
 * @bytes_read: bytes that READ took from the device
 * @epoch: the token for GRAFITE_IOC_OCCUPANCY; zero while plain reads are off
 * @occupancy_size: bytes of the occupancy filter; zero if there is none
 * @occupancy_resolution: blocks to one of its units
 * @plain_bytes: bytes that reads asked for while plain reads were not off
 * @plain_bytes_skipped: those that were zero-filled or, when observing, would be
 * @plain_holes: the reads, or parts of reads, that they made up
 * @nr_holds: holds, of all handles
 * @max_holds: GRAFITE_MAX_HOLDS of the module
 * @max_user_memory: the cap on one user's directories; zero unless the table has "files on"
 * @user_memory: for a directory: what its owner's directories take
 * @log_size: bytes of one half of the metadata area
 * @log_used: those that the log takes. When it is full, it starts anew in the other half.
 * @log_live: those that it would take then
 * @max_log_live: the cap on @log_live, past which a commit gives ENOSPC
 * @log_state: enum grafite_log_state
 * @nr_damaged: keyspaces that have GRAFITE_KEYSPACE_DAMAGED
 * @history: with a metadata area: a sum to which each commit adds its tag, or a random number if
 *      that is zero. The labels keep it too, so it outlasts the log.
 * @disk_id: the first half of their UUID
 * @formatted_size: @device_size when the disk was formatted
 */
struct grafite_info {
	__u32 size;
	__u32 flags;
	__u32 interface_version;
	__u32 image_version;
	__aligned_u64 device_size;
	__aligned_u64 backing_offset;
	__aligned_u64 backing_size;
	__u32 block_size;
	__u32 plain_reads;
	__u32 max_keyspaces;
	__u32 max_extents;
	__aligned_u64 max_memory;
	__aligned_u64 memory;
	__u32 nr_keyspaces;
	__u32 nr_extents;
	__u32 nr_stale;
	__u32 nr_staged;
	__aligned_u64 queries;
	__aligned_u64 ruled_out_by_bounds;
	__aligned_u64 ruled_out_by_filter;
	__aligned_u64 passed;
	__aligned_u64 bytes_read;
	__aligned_u64 epoch;
	__aligned_u64 occupancy_size;
	__aligned_u64 occupancy_resolution;
	__aligned_u64 plain_bytes;
	__aligned_u64 plain_bytes_skipped;
	__aligned_u64 plain_holes;
	__u32 nr_holds;
	__u32 max_holds;
	__aligned_u64 max_user_memory;
	__aligned_u64 user_memory;
	__aligned_u64 log_size;
	__aligned_u64 log_used;
	__aligned_u64 log_live;
	__aligned_u64 max_log_live;
	__u32 log_state;
	__u32 nr_damaged;
	__aligned_u64 history;
	__aligned_u64 disk_id;
	__aligned_u64 formatted_size;
};

/* The keys of an occupancy filter are the numbers of such blocks that hold data. */
#define GRAFITE_OCCUPANCY_BLOCK 4096
/* A read is split at holes of this size, and writes are recorded at this grain. */
#define GRAFITE_OCCUPANCY_REGION 65536

/**
 * enum grafite_occupancy_flags - how to change the occupancy filter
 * @GRAFITE_OCCUPANCY_TRUST: accept the filter without an epoch
 * @GRAFITE_OCCUPANCY_DROP: remove the filter; all other fields are zero
 */
enum grafite_occupancy_flags {
	GRAFITE_OCCUPANCY_TRUST = 1 << 0,
	GRAFITE_OCCUPANCY_DROP = 1 << 1,
};

/**
 * struct grafite_ioc_occupancy - set, replace or drop the filter for plain reads
 * @size: sizeof(struct grafite_ioc_occupancy)
 * @flags: enum grafite_occupancy_flags
 * @epoch: what INFO reported before the scan began; zero with TRUST
 * @image: an exact or Bucketing filter of plain u64 keys
 * @image_size: its bytes
 *
 * Needs CAP_SYS_ADMIN, since a wrong filter changes what every reader sees.
 * Invalidates the device's page cache, but for dirty pages and those in use.
 */
struct grafite_ioc_occupancy {
	__u32 size;
	__u32 flags;
	__aligned_u64 epoch;
	__aligned_u64 image;
	__aligned_u64 image_size;
};

/* device-mapper's type, above its own numbers. Sizes travel in the arguments. */
#define GRAFITE_IOC_TYPE 0xfd
#define GRAFITE_IOC_BIND _IO(GRAFITE_IOC_TYPE, 0xc0)
#define GRAFITE_IOC_STAGE _IO(GRAFITE_IOC_TYPE, 0xc1)
#define GRAFITE_IOC_COMMIT _IO(GRAFITE_IOC_TYPE, 0xc2)
#define GRAFITE_IOC_QUERY _IO(GRAFITE_IOC_TYPE, 0xc3)
#define GRAFITE_IOC_READ _IO(GRAFITE_IOC_TYPE, 0xc4)
#define GRAFITE_IOC_LIST _IO(GRAFITE_IOC_TYPE, 0xc5)
#define GRAFITE_IOC_INFO _IO(GRAFITE_IOC_TYPE, 0xc6)
#define GRAFITE_IOC_OCCUPANCY _IO(GRAFITE_IOC_TYPE, 0xc7)
#define GRAFITE_IOC_UNSTAGE _IO(GRAFITE_IOC_TYPE, 0xc8)
#define GRAFITE_IOC_KEYSPACES _IO(GRAFITE_IOC_TYPE, 0xc9)
#define GRAFITE_IOC_HOLD _IO(GRAFITE_IOC_TYPE, 0xca)
#define GRAFITE_IOC_RELEASE _IO(GRAFITE_IOC_TYPE, 0xcb)
#define GRAFITE_IOC_DESCRIBE _IO(GRAFITE_IOC_TYPE, 0xcc)
#define GRAFITE_IOC_CHECK _IO(GRAFITE_IOC_TYPE, 0xcd)
#define GRAFITE_IOC_MARK _IO(GRAFITE_IOC_TYPE, 0xce)

#endif

/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* Other names for those of the public header. This file goes once nothing uses them. */
#ifndef GF_OLD_NAMES_H
#define GF_OLD_NAMES_H

#define gf_key grafite_key
#define gf_range grafite_range
#define gf_bytes grafite_bytes
#define gf_byte_range grafite_byte_range
#define gf_cut grafite_cut
#define gf_fence grafite_fence
#define gf_byte_fence grafite_byte_fence
#define gf_key_type grafite_key_type
#define gf_group_type grafite_group_type
#define gf_upper grafite_upper
#define gf_cut_kind grafite_cut_kind
#define gf_mode grafite_mode
#define GF_KEY_U64 GRAFITE_KEY_U64
#define GF_KEY_I64 GRAFITE_KEY_I64
#define GF_KEY_TIME GRAFITE_KEY_TIME
#define GF_KEY_STRING GRAFITE_KEY_STRING
#define GF_KEY_BYTES GRAFITE_KEY_BYTES
#define GF_KEY_IP GRAFITE_KEY_IP
#define GF_GROUP_NONE GRAFITE_GROUP_NONE
#define GF_GROUP_U64 GRAFITE_GROUP_U64
#define GF_GROUP_NAME GRAFITE_GROUP_NAME
#define GF_UPPER_INCLUDED GRAFITE_UPPER_INCLUDED
#define GF_UPPER_EXCLUDED GRAFITE_UPPER_EXCLUDED
#define GF_UPPER_PREFIX GRAFITE_UPPER_PREFIX
#define GF_CUT_FIXED GRAFITE_CUT_FIXED
#define GF_CUT_DELIMITER GRAFITE_CUT_DELIMITER
#define GF_CUT_ALL GRAFITE_CUT_ALL
#define GF_CUT_FIELD GRAFITE_CUT_FIELD
#define GF_CUT_COUNTED GRAFITE_CUT_COUNTED
#define GF_MODE_NONE GRAFITE_MODE_NONE
#define GF_MODE_HASHED GRAFITE_MODE_HASHED
#define GF_MODE_EXACT GRAFITE_MODE_EXACT
#define GF_MODE_BUCKETING GRAFITE_MODE_BUCKETING
#define GF_MODE_PREFIX GRAFITE_MODE_PREFIX
#define GF_MODE_FITTED GRAFITE_MODE_FITTED
#define GF_MAX_KEY_LENGTH GRAFITE_MAX_KEY_LENGTH
#define GF_MAX_CUTS GRAFITE_MAX_CUTS
#define GF_MAX_NOTE_SIZE GRAFITE_MAX_NOTE_SIZE
#define GF_MAX_KEYS GRAFITE_MAX_KEYS
#define GF_MAX_BITS GRAFITE_MAX_BITS
#define GF_MAX_TAIL GRAFITE_MAX_TAIL
#define GF_MAX_FENCES GRAFITE_MAX_FENCES
#define GF_MIN_BITS GRAFITE_MIN_BITS
#define GF_DEFAULT_BITS GRAFITE_DEFAULT_BITS
#define GF_MILLIBITS GRAFITE_MILLIBITS

#endif

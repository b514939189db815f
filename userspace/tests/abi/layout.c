// SPDX-License-Identifier: MIT
/* What released programs rely on. Only a size may change here, and only upwards. */
#include <grafite.h>
#include <linux/dm-grafite-log.h>

#define VALUE(name, value) _Static_assert((name) == (value), #name)
#define SIZE(type, size) _Static_assert(sizeof(struct type) == (size), #type)
#define FIELD(type, field, at) \
	_Static_assert(offsetof(struct type, field) == (at), #type "." #field)

VALUE(GRAFITE_IOC_BIND, 0xfdc0);
VALUE(GRAFITE_IOC_STAGE, 0xfdc1);
VALUE(GRAFITE_IOC_COMMIT, 0xfdc2);
VALUE(GRAFITE_IOC_QUERY, 0xfdc3);
VALUE(GRAFITE_IOC_READ, 0xfdc4);
VALUE(GRAFITE_IOC_LIST, 0xfdc5);
VALUE(GRAFITE_IOC_INFO, 0xfdc6);
VALUE(GRAFITE_IOC_OCCUPANCY, 0xfdc7);
VALUE(GRAFITE_IOC_UNSTAGE, 0xfdc8);
VALUE(GRAFITE_IOC_KEYSPACES, 0xfdc9);
VALUE(GRAFITE_IOC_HOLD, 0xfdca);
VALUE(GRAFITE_IOC_RELEASE, 0xfdcb);
VALUE(GRAFITE_IOC_DESCRIBE, 0xfdcc);
VALUE(GRAFITE_IOC_CHECK, 0xfdcd);
VALUE(GRAFITE_IOC_MARK, 0xfdce);

VALUE(GRAFITE_KEY_U64, 0);
VALUE(GRAFITE_KEY_I64, 1);
VALUE(GRAFITE_KEY_TIME, 2);
VALUE(GRAFITE_KEY_STRING, 3);
VALUE(GRAFITE_KEY_BYTES, 4);
VALUE(GRAFITE_KEY_IP, 5);
VALUE(GRAFITE_UPPER_INCLUDED, 0);
VALUE(GRAFITE_UPPER_EXCLUDED, 1);
VALUE(GRAFITE_UPPER_PREFIX, 2);
VALUE(GRAFITE_CUT_FIXED, 1);
VALUE(GRAFITE_CUT_DELIMITER, 2);
VALUE(GRAFITE_CUT_ALL, 3);
VALUE(GRAFITE_CUT_FIELD, 4);
VALUE(GRAFITE_CUT_COUNTED, 5);
VALUE(GRAFITE_GROUP_NONE, 0);
VALUE(GRAFITE_GROUP_U64, 1);
VALUE(GRAFITE_GROUP_NAME, 2);
VALUE(GRAFITE_MODE_NONE, 0);
VALUE(GRAFITE_MODE_HASHED, 1);
VALUE(GRAFITE_MODE_EXACT, 2);
VALUE(GRAFITE_MODE_BUCKETING, 3);
VALUE(GRAFITE_MODE_PREFIX, 4);
VALUE(GRAFITE_MODE_FITTED, 5);
VALUE(GRAFITE_SOURCE_IMAGE, 0);
VALUE(GRAFITE_SOURCE_KEYS, 1);
VALUE(GRAFITE_SOURCE_BOUNDS, 2);
VALUE(GRAFITE_BUILD_SEED, 1);
VALUE(GRAFITE_BUILD_HASH, 2);
VALUE(GRAFITE_BUILD_BUCKETING, 4);
VALUE(GRAFITE_BUILD_FIT, 8);
VALUE(GRAFITE_BUILD_TAIL, 16);
VALUE(GRAFITE_BUILD_EXACT, 32);
VALUE(GRAFITE_BUILD_AUTO_CUTS, 64);
VALUE(GRAFITE_BUILD_SCANS_ONLY, 128);
VALUE(GRAFITE_EXTENT_STALE, 1);
VALUE(GRAFITE_EXTENT_WATCH, 2);
VALUE(GRAFITE_HOLD_PEEK, 1);
VALUE(GRAFITE_COMMIT_REPLACE, 1);
VALUE(GRAFITE_COMMIT_IF_VERSION, 2);
VALUE(GRAFITE_COMMIT_REMOVE, 4);
VALUE(GRAFITE_COMMIT_COMPLETE, 8);
VALUE(GRAFITE_BIND_DIRECTORY, 1);
VALUE(GRAFITE_KEYSPACE_DAMAGED, 1);
VALUE(GRAFITE_LOG_NONE, 0);
VALUE(GRAFITE_LOG_OK, 1);
VALUE(GRAFITE_LOG_DAMAGED, 2);
VALUE(GRAFITE_LOG_LOST, 3);
VALUE(GRAFITE_LOG_FAILING, 4);
VALUE(GRAFITE_LOG_DETACHED, 5);
VALUE(GRAFITE_UNSTAGE_ALL, 1);
VALUE(GRAFITE_SPAN_STALE, 1);
VALUE(GRAFITE_SPAN_UNKNOWN, 2);
VALUE(GRAFITE_SPAN_DROPPED, 4);
VALUE(GRAFITE_QUERY_IF_VERSION, 1);
VALUE(GRAFITE_QUERY_LISTED, 2);
VALUE(GRAFITE_QUERY_FIRST, 4);
VALUE(GRAFITE_QUERY_LAST, 8);
VALUE(GRAFITE_QUERY_NO_FILTER, 16);
VALUE(GRAFITE_QUERY_BYTES, 32);
VALUE(GRAFITE_QUERY_ALIGN, 64);
VALUE(GRAFITE_PLAIN_READS_OFF, 0);
VALUE(GRAFITE_PLAIN_READS_OBSERVE, 1);
VALUE(GRAFITE_PLAIN_READS_ON, 2);
VALUE(GRAFITE_OCCUPANCY_TRUST, 1);
VALUE(GRAFITE_OCCUPANCY_DROP, 2);
VALUE(GRAFITE_VERDICT_HELPS, 0);
VALUE(GRAFITE_VERDICT_FEW_EMPTY, 1);
VALUE(GRAFITE_VERDICT_FEW_BITS, 2);
VALUE(GRAFITE_VERDICT_NO_FIT, 3);
VALUE(GRAFITE_ADD_VERIFY, 1);
VALUE(GRAFITE_ADD_STALE, 2);

SIZE(grafite_key, 16);
FIELD(grafite_key, group, 0);
FIELD(grafite_key, key, 8);

SIZE(grafite_range, 32);
FIELD(grafite_range, lo, 0);
FIELD(grafite_range, hi, 16);

SIZE(grafite_fence, 24);
FIELD(grafite_fence, first, 0);
FIELD(grafite_fence, offset, 16);

SIZE(grafite_bytes, 16);
FIELD(grafite_bytes, data, 0);
FIELD(grafite_bytes, length, 8);

SIZE(grafite_byte_range, 40);
FIELD(grafite_byte_range, lo, 0);
FIELD(grafite_byte_range, hi, 16);
FIELD(grafite_byte_range, upper, 32);
FIELD(grafite_byte_range, reserved, 36);

SIZE(grafite_byte_fence, 40);
FIELD(grafite_byte_fence, first, 0);
FIELD(grafite_byte_fence, last, 16);
FIELD(grafite_byte_fence, offset, 32);

SIZE(grafite_cut, 4);
FIELD(grafite_cut, kind, 0);
FIELD(grafite_cut, delimiter, 1);
FIELD(grafite_cut, length, 2);

SIZE(grafite_ioc_bind, 24);
FIELD(grafite_ioc_bind, size, 0);
FIELD(grafite_ioc_bind, flags, 4);
FIELD(grafite_ioc_bind, fd, 8);
FIELD(grafite_ioc_bind, reserved, 12);
FIELD(grafite_ioc_bind, interface_version, 16);

SIZE(grafite_ioc_stage, 120);
FIELD(grafite_ioc_stage, size, 0);
FIELD(grafite_ioc_stage, flags, 4);
FIELD(grafite_ioc_stage, id, 8);
FIELD(grafite_ioc_stage, offset, 16);
FIELD(grafite_ioc_stage, length, 24);
FIELD(grafite_ioc_stage, data, 32);
FIELD(grafite_ioc_stage, count, 40);
FIELD(grafite_ioc_stage, stride, 48);
FIELD(grafite_ioc_stage, source, 52);
FIELD(grafite_ioc_stage, key_type, 53);
FIELD(grafite_ioc_stage, group_type, 54);
FIELD(grafite_ioc_stage, bits, 55);
FIELD(grafite_ioc_stage, resolution, 56);
FIELD(grafite_ioc_stage, seed, 64);
FIELD(grafite_ioc_stage, fences, 72);
FIELD(grafite_ioc_stage, nr_fences, 80);
FIELD(grafite_ioc_stage, fence_stride, 84);
FIELD(grafite_ioc_stage, cuts, 88);
FIELD(grafite_ioc_stage, nr_cuts, 96);
FIELD(grafite_ioc_stage, millibits, 100);
FIELD(grafite_ioc_stage, tail, 102);
FIELD(grafite_ioc_stage, extent_flags, 103);
FIELD(grafite_ioc_stage, label, 104);
FIELD(grafite_ioc_stage, label_size, 112);
FIELD(grafite_ioc_stage, fd, 116);

SIZE(grafite_ioc_commit, 48);
FIELD(grafite_ioc_commit, size, 0);
FIELD(grafite_ioc_commit, flags, 4);
FIELD(grafite_ioc_commit, keyspace, 8);
FIELD(grafite_ioc_commit, nr_drops, 12);
FIELD(grafite_ioc_commit, drops, 16);
FIELD(grafite_ioc_commit, version, 24);
FIELD(grafite_ioc_commit, culprit, 32);
FIELD(grafite_ioc_commit, tag, 40);

SIZE(grafite_ioc_mark, 32);
FIELD(grafite_ioc_mark, size, 0);
FIELD(grafite_ioc_mark, flags, 4);
FIELD(grafite_ioc_mark, keyspace, 8);
FIELD(grafite_ioc_mark, reserved, 12);
FIELD(grafite_ioc_mark, id, 16);
FIELD(grafite_ioc_mark, version, 24);

SIZE(grafite_span, 40);
FIELD(grafite_span, id, 0);
FIELD(grafite_span, offset, 8);
FIELD(grafite_span, length, 16);
FIELD(grafite_span, buffer_offset, 24);
FIELD(grafite_span, range, 32);
FIELD(grafite_span, flags, 36);

SIZE(grafite_scope, 32);
FIELD(grafite_scope, flags, 0);
FIELD(grafite_scope, keyspace, 4);
FIELD(grafite_scope, version, 8);
FIELD(grafite_scope, ids, 16);
FIELD(grafite_scope, nr_ids, 24);
FIELD(grafite_scope, reserved, 28);

SIZE(grafite_cursor, 24);
FIELD(grafite_cursor, done, 0);
FIELD(grafite_cursor, within, 4);
FIELD(grafite_cursor, next, 8);
FIELD(grafite_cursor, stamp, 16);

SIZE(grafite_ioc_query, 120);
FIELD(grafite_ioc_query, size, 0);
FIELD(grafite_ioc_query, work, 4);
FIELD(grafite_ioc_query, scope, 8);
FIELD(grafite_ioc_query, ranges, 40);
FIELD(grafite_ioc_query, nr_ranges, 48);
FIELD(grafite_ioc_query, range_stride, 52);
FIELD(grafite_ioc_query, spans, 56);
FIELD(grafite_ioc_query, max_spans, 64);
FIELD(grafite_ioc_query, span_stride, 68);
FIELD(grafite_ioc_query, nr_spans, 72);
FIELD(grafite_ioc_query, reserved, 76);
FIELD(grafite_ioc_query, cursor, 80);
FIELD(grafite_ioc_query, hold, 104);
FIELD(grafite_ioc_query, blocks, 112);

SIZE(grafite_ioc_read, 136);
FIELD(grafite_ioc_read, size, 0);
FIELD(grafite_ioc_read, nr_spans, 4);
FIELD(grafite_ioc_read, scope, 8);
FIELD(grafite_ioc_read, range, 40);
FIELD(grafite_ioc_read, spans, 72);
FIELD(grafite_ioc_read, max_spans, 80);
FIELD(grafite_ioc_read, span_stride, 84);
FIELD(grafite_ioc_read, buffer, 88);
FIELD(grafite_ioc_read, buffer_size, 96);
FIELD(grafite_ioc_read, buffer_used, 104);
FIELD(grafite_ioc_read, hold, 112);
FIELD(grafite_ioc_read, ranges, 120);
FIELD(grafite_ioc_read, nr_ranges, 128);
FIELD(grafite_ioc_read, range_stride, 132);

SIZE(grafite_extent, 96);
FIELD(grafite_extent, id, 0);
FIELD(grafite_extent, offset, 8);
FIELD(grafite_extent, length, 16);
FIELD(grafite_extent, bounds, 24);
FIELD(grafite_extent, nr_keys, 56);
FIELD(grafite_extent, resolution, 64);
FIELD(grafite_extent, memory, 72);
FIELD(grafite_extent, version, 80);
FIELD(grafite_extent, nr_fences, 88);
FIELD(grafite_extent, mode, 92);
FIELD(grafite_extent, bits, 93);
FIELD(grafite_extent, flags, 94);

SIZE(grafite_ioc_list, 64);
FIELD(grafite_ioc_list, size, 0);
FIELD(grafite_ioc_list, flags, 4);
FIELD(grafite_ioc_list, keyspace, 8);
FIELD(grafite_ioc_list, total, 12);
FIELD(grafite_ioc_list, version, 16);
FIELD(grafite_ioc_list, first_id, 24);
FIELD(grafite_ioc_list, extents, 32);
FIELD(grafite_ioc_list, max_extents, 40);
FIELD(grafite_ioc_list, extent_stride, 44);
FIELD(grafite_ioc_list, nr_extents, 48);
FIELD(grafite_ioc_list, key_type, 52);
FIELD(grafite_ioc_list, group_type, 53);
FIELD(grafite_ioc_list, reserved, 54);
FIELD(grafite_ioc_list, hold, 56);

SIZE(grafite_info, 264);
FIELD(grafite_info, size, 0);
FIELD(grafite_info, flags, 4);
FIELD(grafite_info, interface_version, 8);
FIELD(grafite_info, image_version, 12);
FIELD(grafite_info, device_size, 16);
FIELD(grafite_info, backing_offset, 24);
FIELD(grafite_info, backing_size, 32);
FIELD(grafite_info, block_size, 40);
FIELD(grafite_info, plain_reads, 44);
FIELD(grafite_info, max_keyspaces, 48);
FIELD(grafite_info, max_extents, 52);
FIELD(grafite_info, max_memory, 56);
FIELD(grafite_info, memory, 64);
FIELD(grafite_info, nr_keyspaces, 72);
FIELD(grafite_info, nr_extents, 76);
FIELD(grafite_info, nr_stale, 80);
FIELD(grafite_info, nr_staged, 84);
FIELD(grafite_info, queries, 88);
FIELD(grafite_info, ruled_out_by_bounds, 96);
FIELD(grafite_info, ruled_out_by_filter, 104);
FIELD(grafite_info, passed, 112);
FIELD(grafite_info, bytes_read, 120);
FIELD(grafite_info, epoch, 128);
FIELD(grafite_info, occupancy_size, 136);
FIELD(grafite_info, occupancy_resolution, 144);
FIELD(grafite_info, plain_bytes, 152);
FIELD(grafite_info, plain_bytes_skipped, 160);
FIELD(grafite_info, plain_holes, 168);
FIELD(grafite_info, nr_holds, 176);
FIELD(grafite_info, max_holds, 180);
FIELD(grafite_info, max_user_memory, 184);
FIELD(grafite_info, user_memory, 192);
FIELD(grafite_info, log_size, 200);
FIELD(grafite_info, log_used, 208);
FIELD(grafite_info, log_live, 216);
FIELD(grafite_info, max_log_live, 224);
FIELD(grafite_info, log_state, 232);
FIELD(grafite_info, nr_damaged, 236);
FIELD(grafite_info, history, 240);
FIELD(grafite_info, disk_id, 248);
FIELD(grafite_info, formatted_size, 256);

SIZE(grafite_ioc_unstage, 16);
FIELD(grafite_ioc_unstage, size, 0);
FIELD(grafite_ioc_unstage, flags, 4);
FIELD(grafite_ioc_unstage, id, 8);

SIZE(grafite_ioc_hold, 40);
FIELD(grafite_ioc_hold, size, 0);
FIELD(grafite_ioc_hold, flags, 4);
FIELD(grafite_ioc_hold, keyspace, 8);
FIELD(grafite_ioc_hold, reserved, 12);
FIELD(grafite_ioc_hold, hold, 16);
FIELD(grafite_ioc_hold, version, 24);
FIELD(grafite_ioc_hold, tag, 32);

SIZE(grafite_ioc_release, 16);
FIELD(grafite_ioc_release, size, 0);
FIELD(grafite_ioc_release, flags, 4);
FIELD(grafite_ioc_release, hold, 8);

SIZE(grafite_ioc_check, 48);
FIELD(grafite_ioc_check, size, 0);
FIELD(grafite_ioc_check, flags, 4);
FIELD(grafite_ioc_check, keyspace, 8);
FIELD(grafite_ioc_check, reserved, 12);
FIELD(grafite_ioc_check, version, 16);
FIELD(grafite_ioc_check, hold, 24);
FIELD(grafite_ioc_check, spans, 32);
FIELD(grafite_ioc_check, nr_spans, 40);
FIELD(grafite_ioc_check, span_stride, 44);

SIZE(grafite_ioc_describe, 224);
FIELD(grafite_ioc_describe, size, 0);
FIELD(grafite_ioc_describe, flags, 4);
FIELD(grafite_ioc_describe, keyspace, 8);
FIELD(grafite_ioc_describe, buffer_size, 12);
FIELD(grafite_ioc_describe, id, 16);
FIELD(grafite_ioc_describe, hold, 24);
FIELD(grafite_ioc_describe, buffer, 32);
FIELD(grafite_ioc_describe, extent, 40);
FIELD(grafite_ioc_describe, nr_units, 136);
FIELD(grafite_ioc_describe, data_length, 144);
FIELD(grafite_ioc_describe, data_crc, 152);
FIELD(grafite_ioc_describe, first_key_size, 156);
FIELD(grafite_ioc_describe, last_key_size, 160);
FIELD(grafite_ioc_describe, note_size, 164);
FIELD(grafite_ioc_describe, has_data_crc, 168);
FIELD(grafite_ioc_describe, key_type, 169);
FIELD(grafite_ioc_describe, group_type, 170);
FIELD(grafite_ioc_describe, tail, 171);
FIELD(grafite_ioc_describe, millibits, 172);
FIELD(grafite_ioc_describe, nr_cuts, 174);
FIELD(grafite_ioc_describe, cuts, 176);
FIELD(grafite_ioc_describe, inode, 208);
FIELD(grafite_ioc_describe, label_size, 216);

SIZE(grafite_ioc_keyspaces, 40);
FIELD(grafite_ioc_keyspaces, size, 0);
FIELD(grafite_ioc_keyspaces, flags, 4);
FIELD(grafite_ioc_keyspaces, first, 8);
FIELD(grafite_ioc_keyspaces, keyspaces, 16);
FIELD(grafite_ioc_keyspaces, max_keyspaces, 24);
FIELD(grafite_ioc_keyspaces, keyspace_stride, 28);
FIELD(grafite_ioc_keyspaces, nr_keyspaces, 32);
FIELD(grafite_ioc_keyspaces, reserved, 36);

SIZE(grafite_blocks, 16);
FIELD(grafite_blocks, offset, 0);
FIELD(grafite_blocks, length, 8);

SIZE(grafite_keyspace, 80);
FIELD(grafite_keyspace, number, 0);
FIELD(grafite_keyspace, nr_extents, 4);
FIELD(grafite_keyspace, nr_stale, 8);
FIELD(grafite_keyspace, nr_holds, 12);
FIELD(grafite_keyspace, version, 16);
FIELD(grafite_keyspace, memory, 24);
FIELD(grafite_keyspace, queries, 32);
FIELD(grafite_keyspace, ruled_out_by_bounds, 40);
FIELD(grafite_keyspace, ruled_out_by_filter, 48);
FIELD(grafite_keyspace, passed, 56);
FIELD(grafite_keyspace, bytes_read, 64);
FIELD(grafite_keyspace, key_type, 72);
FIELD(grafite_keyspace, group_type, 73);
FIELD(grafite_keyspace, flags, 74);
FIELD(grafite_keyspace, reserved, 76);

SIZE(grafite_ioc_occupancy, 32);
FIELD(grafite_ioc_occupancy, size, 0);
FIELD(grafite_ioc_occupancy, flags, 4);
FIELD(grafite_ioc_occupancy, epoch, 8);
FIELD(grafite_ioc_occupancy, image, 16);
FIELD(grafite_ioc_occupancy, image_size, 24);

/* The library's own structs have pointers, so they are pinned for 64 bits. */
SIZE(grafite_log_header, 128);
FIELD(grafite_log_header, magic, 0);
FIELD(grafite_log_header, crc, 8);
FIELD(grafite_log_header, version, 12);
FIELD(grafite_log_header, role, 16);
FIELD(grafite_log_header, flags, 20);
FIELD(grafite_log_header, uuid, 24);
FIELD(grafite_log_header, data_offset, 40);
FIELD(grafite_log_header, data_size, 48);
FIELD(grafite_log_header, area_offset, 56);
FIELD(grafite_log_header, area_size, 64);
FIELD(grafite_log_header, sequence, 72);
FIELD(grafite_log_header, greatest_version, 80);
FIELD(grafite_log_header, log_start, 88);
FIELD(grafite_log_header, log_end, 96);
FIELD(grafite_log_header, first_chain, 104);
FIELD(grafite_log_header, last_chain, 108);
FIELD(grafite_log_header, generation, 112);
FIELD(grafite_log_header, history, 120);

SIZE(grafite_log_record, 56);
FIELD(grafite_log_record, type, 0);
FIELD(grafite_log_record, flags, 1);
FIELD(grafite_log_record, key_type, 2);
FIELD(grafite_log_record, group_type, 3);
FIELD(grafite_log_record, keyspace, 4);
FIELD(grafite_log_record, id, 8);
FIELD(grafite_log_record, version, 16);
FIELD(grafite_log_record, offset, 24);
FIELD(grafite_log_record, length, 32);
FIELD(grafite_log_record, body_size, 40);
FIELD(grafite_log_record, body_crc, 44);
FIELD(grafite_log_record, crc, 52);

#ifdef __LP64__

SIZE(grafite_options, 144);
FIELD(grafite_options, size, 0);
FIELD(grafite_options, flags, 4);
FIELD(grafite_options, bits, 8);
FIELD(grafite_options, key_type, 12);
FIELD(grafite_options, group_type, 16);
FIELD(grafite_options, data_crc, 20);
FIELD(grafite_options, resolution, 24);
FIELD(grafite_options, seed, 32);
FIELD(grafite_options, rate, 40);
FIELD(grafite_options, range, 48);
FIELD(grafite_options, data_length, 56);
FIELD(grafite_options, fences, 64);
FIELD(grafite_options, nr_fences, 72);
FIELD(grafite_options, has_data_crc, 80);
FIELD(grafite_options, reserved, 84);
FIELD(grafite_options, millibits, 88);
FIELD(grafite_options, tail, 92);
FIELD(grafite_options, byte_fences, 96);
FIELD(grafite_options, cuts, 104);
FIELD(grafite_options, nr_cuts, 112);
FIELD(grafite_options, note, 120);
FIELD(grafite_options, note_size, 128);
FIELD(grafite_options, scans, 136);

SIZE(grafite_filter_info, 272);
FIELD(grafite_filter_info, size, 0);
FIELD(grafite_filter_info, image_version, 4);
FIELD(grafite_filter_info, mode, 8);
FIELD(grafite_filter_info, bits, 12);
FIELD(grafite_filter_info, key_type, 16);
FIELD(grafite_filter_info, group_type, 20);
FIELD(grafite_filter_info, nr_keys, 24);
FIELD(grafite_filter_info, nr_units, 32);
FIELD(grafite_filter_info, bounds, 40);
FIELD(grafite_filter_info, least, 72);
FIELD(grafite_filter_info, greatest, 80);
FIELD(grafite_filter_info, resolution, 88);
FIELD(grafite_filter_info, stride, 96);
FIELD(grafite_filter_info, universe, 104);
FIELD(grafite_filter_info, seed, 112);
FIELD(grafite_filter_info, code_bytes, 120);
FIELD(grafite_filter_info, index_bytes, 128);
FIELD(grafite_filter_info, fence_bytes, 136);
FIELD(grafite_filter_info, image_bytes, 144);
FIELD(grafite_filter_info, nr_fences, 152);
FIELD(grafite_filter_info, data_length, 160);
FIELD(grafite_filter_info, data_crc, 168);
FIELD(grafite_filter_info, has_data, 172);
FIELD(grafite_filter_info, has_data_crc, 173);
FIELD(grafite_filter_info, scans_only, 174);
FIELD(grafite_filter_info, reserved, 175);
FIELD(grafite_filter_info, millibits, 176);
FIELD(grafite_filter_info, tail, 180);
FIELD(grafite_filter_info, nr_segments, 184);
FIELD(grafite_filter_info, segment_bytes, 192);
FIELD(grafite_filter_info, first_key, 200);
FIELD(grafite_filter_info, last_key, 216);
FIELD(grafite_filter_info, cuts, 232);
FIELD(grafite_filter_info, nr_cuts, 264);
FIELD(grafite_filter_info, note_bytes, 268);

SIZE(grafite_tuning_info, 64);
FIELD(grafite_tuning_info, size, 0);
FIELD(grafite_tuning_info, verdict, 4);
FIELD(grafite_tuning_info, nr_candidates, 8);
FIELD(grafite_tuning_info, best, 12);
FIELD(grafite_tuning_info, nr_keys, 16);
FIELD(grafite_tuning_info, budget_bytes, 24);
FIELD(grafite_tuning_info, nr_outside, 32);
FIELD(grafite_tuning_info, nr_occupied, 40);
FIELD(grafite_tuning_info, nr_empty, 48);
FIELD(grafite_tuning_info, nr_held_out, 56);

SIZE(grafite_candidate, 56);
FIELD(grafite_candidate, size, 0);
FIELD(grafite_candidate, mode, 4);
FIELD(grafite_candidate, resolution, 8);
FIELD(grafite_candidate, image_bytes, 16);
FIELD(grafite_candidate, rate, 24);
FIELD(grafite_candidate, near_rate, 32);
FIELD(grafite_candidate, spared, 40);
FIELD(grafite_candidate, tail, 48);
FIELD(grafite_candidate, reserved, 52);

SIZE(grafite_place, 24);
FIELD(grafite_place, id, 0);
FIELD(grafite_place, offset, 8);
FIELD(grafite_place, length, 16);

SIZE(grafite_request, 64);
FIELD(grafite_request, size, 0);
FIELD(grafite_request, flags, 4);
FIELD(grafite_request, keyspace, 8);
FIELD(grafite_request, nr_ids, 12);
FIELD(grafite_request, version, 16);
FIELD(grafite_request, ids, 24);
FIELD(grafite_request, hold, 32);
FIELD(grafite_request, descriptor, 40);
FIELD(grafite_request, context, 48);
FIELD(grafite_request, max_size, 56);

SIZE(grafite_result, 40);
FIELD(grafite_result, version, 0);
FIELD(grafite_result, nr_spans, 8);
FIELD(grafite_result, spans, 16);
FIELD(grafite_result, data, 24);
FIELD(grafite_result, blocks, 32);

SIZE(grafite_keyspace_list, 16);
FIELD(grafite_keyspace_list, nr_keyspaces, 0);
FIELD(grafite_keyspace_list, keyspaces, 8);

SIZE(grafite_description, 72);
FIELD(grafite_description, details, 0);
FIELD(grafite_description, first_key, 8);
FIELD(grafite_description, last_key, 24);
FIELD(grafite_description, note, 40);
FIELD(grafite_description, label, 56);

SIZE(grafite_listing, 32);
FIELD(grafite_listing, version, 0);
FIELD(grafite_listing, key_type, 8);
FIELD(grafite_listing, group_type, 12);
FIELD(grafite_listing, nr_extents, 16);
FIELD(grafite_listing, extents, 24);

#endif

// SPDX-License-Identifier: MIT
#include "describe.h"

/* Gives false if the member has no filter that describes it. */
static bool look_up(const struct gf_records *records, const struct gf_member *member,
		    struct grafite_filter_info *info, struct grafite_bytes *note)
{
	const struct grafite_filter *filter =
		gf_member_is_fresh(member) ? gf_shelf_filter(records->shelf, &member->filter) :
					     NULL;
	const void *bytes;
	size_t size;

	*info = (struct grafite_filter_info){ .size = sizeof(*info) };
	*note = gf_member_recipe(member);
	if (!filter)
		return false;
	grafite_filter_describe(filter, info);
	bytes = grafite_filter_note(filter, &size);
	*note = grafite_bytes_of(bytes, size);
	return true;
}

static struct grafite_extent extent_of(const struct gf_member *member,
				       const struct grafite_filter_info *info, bool is_fresh)
{
	return (struct grafite_extent){
		.id = member->id,
		.length = member->seen.size,
		.bounds = info->bounds,
		.nr_keys = info->nr_keys,
		.resolution = info->resolution,
		.memory = info->image_bytes,
		.version = member->version,
		.nr_fences = info->nr_fences,
		.mode = info->mode,
		.bits = info->bits,
		.flags = is_fresh ? 0 : GRAFITE_SPAN_STALE,
	};
}

struct grafite_extent gf_report_member(const struct gf_records *records,
				       const struct gf_member *member)
{
	struct grafite_filter_info info;
	struct grafite_bytes note;
	const bool is_fresh = look_up(records, member, &info, &note);

	return extent_of(member, &info, is_fresh);
}

int gf_describe_member(const struct gf_records *records, const struct gf_member *member,
		       struct grafite_description **description)
{
	struct grafite_description parts = {
		.label = grafite_bytes_of(member->name, strlen(member->name)),
	};
	struct grafite_filter_info info;
	const bool is_fresh = look_up(records, member, &info, &parts.note);
	struct grafite_ioc_describe details = {
		.extent = extent_of(member, &info, is_fresh),
		.nr_units = info.nr_units,
		.data_length = info.data_length,
		.data_crc = info.data_crc,
		.has_data_crc = info.has_data_crc,
		.key_type = records->head.key_type,
		.group_type = records->head.group_type,
		.tail = info.tail,
		.millibits = info.millibits,
		.nr_cuts = info.nr_cuts,
		.inode = member->seen.inode,
	};

	memcpy(details.cuts, info.cuts, sizeof(details.cuts));
	parts.details = &details;
	parts.first_key = info.first_key;
	parts.last_key = info.last_key;
	return gf_description_copy(&parts, description) ? gf_fail_memory() : 0;
}

/* SPDX-License-Identifier: MIT */
/* A member, told of as the module tells of an extent. */
#ifndef DIRECTORY_DESCRIBE_H
#define DIRECTORY_DESCRIBE_H

#include "records.h"

struct grafite_extent gf_report_member(const struct gf_records *records,
				       const struct gf_member *member);

int gf_describe_member(const struct gf_records *records, const struct gf_member *member,
		       struct grafite_description **description);

#endif

/* SPDX-License-Identifier: MIT */
/* What both kinds of view of a directory do alike. */
#ifndef DIRECTORY_READING_H
#define DIRECTORY_READING_H

#include "view.h"

/* These three are for struct gf_view_ops. */
void gf_directory_end_view(struct grafite_view *view);
int gf_directory_recipe(struct grafite_view *view, struct array *stored);
int gf_directory_read(struct grafite_view *view, struct gf_range_array ranges,
		      struct grafite_result **result);

int gf_fail_changed(const struct grafite_view *view, const char *name);

#endif

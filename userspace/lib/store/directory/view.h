/* SPDX-License-Identifier: MIT */
/*
 * A view of a directory. If the module has a copy of the records and no name has changed since they
 * were written, the module answers alone, and the view costs the same for any number of files. See
 * loaded.c. Any other view surveys the files first.
 */
#ifndef DIRECTORY_VIEW_H
#define DIRECTORY_VIEW_H

#include "edit.h"
#include "hold.h"
#include "search.h"

/**
 * struct gf_directory_view - a view
 * @view: the common part
 * @edit: has its records. If the module answers alone, only their head was read.
 * @hold: on the module's copy
 * @search: the members that this does not answer for
 */
struct gf_directory_view {
	struct grafite_view view;
	struct gf_edit edit;
	struct gf_hold hold;
	struct gf_search search;
};

static inline struct gf_directory_view *gf_view_of(struct grafite_view *view)
{
	return (struct gf_directory_view *)view;
}

extern const struct gf_view_ops gf_loaded_view_ops;
extern const struct gf_view_ops gf_surveyed_view_ops;

int gf_directory_begin_view(struct grafite_store *store, struct grafite_view **view);

#endif

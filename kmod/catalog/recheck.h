/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Whether an answer still holds once its spans have been read. A write marks an extent
 * before it goes down, so bytes that were read before the mark are the extent's own.
 */
#ifndef GF_RECHECK_H
#define GF_RECHECK_H

#include <linux/dm-grafite.h>

#include "view.h"

/**
 * gf_recheck() - look at the extents of some hits again
 * @view: the view that gave them
 * @version: the version that did
 * @spans: the hits. One whose extent has been written to becomes that whole extent,
 *	flagged. Those that are flagged already are left alone.
 * @count: how many
 *
 * Context: may sleep.
 * Return: how many it flagged, or -ESTALE, or -EAGAIN if the view lacks an extent by now.
 * Nothing watches the blocks of such an extent, whoever has its id.
 */
int gf_recheck(const struct gf_view *view, u64 version, struct grafite_span *spans, u32 count);

#endif

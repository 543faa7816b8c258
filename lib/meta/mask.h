/* Which parts of its box an object fills.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "geometry/geometry.h"

typedef struct
{
  /* A byte for each cell, row by row, of which all but 0 are the object. NULL is no mask. */
  GBytes *cells;
  gint width;
  gint height;
} GstGpuMask;

gboolean gst_gpu_mask_size_is_usable (gint64 width, gint64 height);

/* Makes a mask over `from` in the source one over `to` in the output. It has every cell that the
 * object reaches, however little. */
void gst_gpu_mask_move (GstGpuMask *mask, const GstGpuBox *from, const GstVideoRectangle *to,
    const GstGpuGeometry *geometry);

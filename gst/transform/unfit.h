/* Where a source frame lies in a tensor that was fitted from it.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gst/gpu/gpu.h>

/* A buffer's geometry meta; all zeros if it has none. */
typedef struct
{
  gint source_width;
  gint source_height;
  gdouble matrix[9];
} GstGpuFitting;

typedef struct
{
  GstVideoRectangle rectangle;
  /* Its size in the source's pixels. */
  gint source_width;
  gint source_height;
} GstGpuPicturePart;

/* Reads the buffer's meta, and returns whether that changes `fitting`. */
gboolean gst_gpu_fitting_update (GstGpuFitting *fitting, GstBuffer *buffer);

/* The part of a picture that shows the source. That is all of it, at its own size, unless the
 * source was only cut, scaled, flipped and turned by quarters. */
GstGpuPicturePart gst_gpu_fitting_find_picture (
    const GstGpuFitting *fitting, gint width, gint height);

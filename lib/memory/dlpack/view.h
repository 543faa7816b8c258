/* A sample's bytes as an n-dimensional array.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "format/tensor.h"

typedef struct
{
  GstGpuNumberKind kind;
  guint item_size;
  /* The outermost is first. Strides count items. */
  gint n_dimensions;
  gint64 shape[GST_GPU_MAX_RANK];
  gint64 strides[GST_GPU_MAX_RANK];
  /* The bytes of the buffer that it spans. */
  gsize offset;
  gsize size;
} GstGpuView;

/* Describes a tensor, one plane of a frame or, if `plane` is negative, all of them. */
gboolean gst_gpu_view_init (GstGpuView *view, GstSample *sample, gint plane, GError **error);

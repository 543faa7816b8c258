/* Where a warp takes each position, in double precision.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "geometry/geometry.h"

#include <gst/gpu/gpu-warp.h>

/* In OpenCV's coordinates, which on the source's side count from the crop's first pixel. */
typedef struct
{
  GstVideoRectangle crop;
  /* Without a lens, its centre is the crop's and its focal lengths are 1. */
  GstGpuDistortion distortion;
  /* From the straightened source to the destination, and back. What can be seen has a positive
   * third coordinate. */
  gdouble forward[9];
  gdouble backward[9];
} GstGpuWarpMapping;

/* Checks the options and the crop, which may be NULL, too. */
gboolean gst_gpu_warp_mapping_init (GstGpuWarpMapping *mapping, const GstGpuWarpOptions *options,
    const GstGpuImageInfo *source, const GstVideoRectangle *crop,
    const GstGpuImageInfo *destination, GError **error);

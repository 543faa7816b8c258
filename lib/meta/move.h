/* Moving each kind of meta that has a position.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "geometry-meta.h"

void gst_gpu_move_composition (GstBuffer *destination, GstVideoOverlayComposition *composition,
    const GstGpuGeometry *geometry);

/* Returns whether `meta` is an analytics meta. Only in builds with gstreamer-analytics. */
gboolean gst_gpu_move_analytics (
    GstBuffer *destination, GstMeta *meta, const GstGpuGeometry *geometry);

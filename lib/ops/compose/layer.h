/* What a layer shows, and where.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "ops/transform/source.h"

#include <gst/gpu/gpu-composer.h>

/* Gives what two rectangles share, if that is anything. */
gboolean gst_gpu_intersect (
    const GstVideoRectangle *a, const GstVideoRectangle *b, GstVideoRectangle *shared);

/* The error names the member that is unusable. */
gboolean gst_gpu_layer_check (const GstGpuLayer *layer, GError **error);

/* Gives the part of the destination that a checked layer covers, if it shows at all. */
gboolean gst_gpu_layer_get_area (
    const GstGpuLayer *layer, const GstGpuImageInfo *destination, GstVideoRectangle *area);

/* Makes an interleaved source progressive: its top field, unless its crop has no row of that.
 * Returns whether it is now a field. */
gboolean gst_gpu_source_take_field (GstGpuPlanSource *source);

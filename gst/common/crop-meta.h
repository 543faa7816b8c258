/* The visible part of a frame.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gst/gpu/gpu.h>

/* The part of a frame of `info`'s size that its crop meta shows, or all of it. */
gboolean gst_gpu_get_visible_part (
    GstBuffer *buffer, const GstGpuImageInfo *info, GstVideoRectangle *part, GError **error);

/* Queues a copy of that part of `in`, which is `buffer`'s picture, over all of `out`. */
gboolean gst_gpu_copy_visible_part (GstGpuTransform *transform, GstBuffer *buffer, GstGpuImage *in,
    GstGpuImage *out, GstGpuGeometry *geometry, GError **error);

/* Fails if nothing of the box is left. */
gboolean gst_gpu_clip_to_part (GstVideoRectangle *box, const GstVideoRectangle *part);

/* Objects that a buffer carries by reference.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gst/gpu/gpu-geometry.h>

static inline gboolean
gst_gpu_meta_is_region (const GstMeta *meta)
{
  return meta->info->api == GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE;
}

gboolean gst_gpu_meta_is_fold (const GstMeta *meta);

/* Whether it is a region, an analytics meta or a fold. */
gboolean gst_gpu_meta_has_objects (const GstMeta *meta);

/* Returns a buffer with a fold's objects as ordinary metas. */
GstBuffer *gst_gpu_fold_open (const GstMeta *meta);

/* Gives `destination` a fold's objects, still folded. `geometry` is NULL if the pixels did not
 * move. */
void gst_gpu_fold_move (
    GstBuffer *destination, const GstMeta *meta, const GstGpuGeometry *geometry);

/* The highest id of a buffer's regions, folded or not, or -1. */
gint gst_gpu_buffer_get_highest_id (GstBuffer *buffer);

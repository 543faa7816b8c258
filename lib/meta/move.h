/* Moving each kind of meta that has a position.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "geometry-meta.h"
#include "geometry/turned-box.h"

void gst_gpu_move_region (GstBuffer *destination, const GstVideoRegionOfInterestMeta *region,
    const GstGpuGeometry *geometry);

void gst_gpu_move_composition (GstBuffer *destination, GstVideoOverlayComposition *composition,
    const GstGpuGeometry *geometry);

/* The rest is only in builds with gstreamer-analytics. */

/* Returns whether `meta`, which is on `source`, is an analytics meta. With no `geometry`, all of
 * its entries are copied as they are. */
gboolean gst_gpu_move_analytics (
    GstBuffer *destination, GstMeta *meta, GstBuffer *source, const GstGpuGeometry *geometry);

/* Gives `destination` an analytics meta with room for the entries of all those buffers, if they
 * have any. Returns it, locked so that moving takes it as it is, or NULL. */
GstMeta *gst_gpu_reserve_analytics (GstBuffer *destination, GstBuffer *const *sources, guint count);

/* Sees to it that gst_buffer_copy() keeps detections, in the whole process. Call it once. */
void gst_gpu_mend_analytics_copies (void);

/* Reads a GstAnalyticsODMtd's box, with sizes of 0 or more. */
gboolean gst_gpu_read_detection (gpointer entry, GstGpuTurnedBox *box, gfloat *confidence);

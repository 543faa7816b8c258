/* Following objects from frame to frame.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gst/gpu/gpu-prelude.h>

G_BEGIN_DECLS

/**
 * GstGpuTracker:
 *
 * Gives boxes the numbers of their tracks, as gputrack does, by their motion alone. It uses no
 * device. One thread at a time may use it.
 *
 * Only the differences between its times count. A frame whose time is %GST_CLOCK_TIME_NONE, or no
 * later than the last one's, is taken to follow that by 1/30 s.
 */
#define GST_TYPE_GPU_TRACKER (gst_gpu_tracker_get_type ())
GST_GPU_API
G_DECLARE_FINAL_TYPE (GstGpuTracker, gst_gpu_tracker, GST, GPU_TRACKER, GObject)

GST_GPU_API
GstGpuTracker *gst_gpu_tracker_new (void);

GST_GPU_API
void gst_gpu_tracker_configure (
    GstGpuTracker *self, GstClockTime max_age, guint min_hits, gdouble start_confidence);

GST_GPU_API
GArray *gst_gpu_tracker_update (GstGpuTracker *self, const gdouble *numbers, guint n_numbers,
    GstClockTime time, GError **error);

GST_GPU_API
GArray *gst_gpu_tracker_predict (GstGpuTracker *self, GstClockTime time);

GST_GPU_API
gboolean gst_gpu_tracker_process (GstGpuTracker *self, GstBuffer *buffer, GstClockTime time,
    gint width, gint height, GError **error);

GST_GPU_API
void gst_gpu_tracker_reset (GstGpuTracker *self);

G_END_DECLS

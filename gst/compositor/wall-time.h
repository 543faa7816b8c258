/* Keeps a live wall's time going when its last input is replaced.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gst/video/gstvideoaggregator.h>

/* When its last pad is released, GstVideoAggregator goes back to the start of the segment. A live
 * one would then make every frame since that time again. */
typedef struct
{
  /* The running time at which the frames so far end. */
  GstClockTime reached;
  /* Atomic: whether the last pad has been released since the last frame. */
  gint emptied;
} GstGpuWallTime;

/* Stands in for GstVideoAggregator's `aggregate`. */
GstFlowReturn gst_gpu_wall_time_aggregate (
    GstGpuWallTime *self, GstAggregator *owner, gboolean timeout);

/* At the start, and at a flush. */
void gst_gpu_wall_time_reset (GstGpuWallTime *self);

/* Any thread may call this, after a pad has been released. */
void gst_gpu_wall_time_note_release (GstGpuWallTime *self, GstAggregator *owner);

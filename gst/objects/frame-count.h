/* Which frame of its stream a buffer is, through seeks and dropped frames.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gst/gst.h>

typedef struct
{
  /* From the caps. The rate is 0 if it is variable. */
  gint width;
  gint height;
  gint fps_n;
  gint fps_d;

  /* Of the current frame: its number from 0, or -1; its stream time; and how long it is shown. */
  gint64 number;
  GstClockTime time;
  GstClockTime duration;

  gboolean started;
  /* Set this when a segment has moved the stream's position. */
  gboolean jumped;
  /* The stream time of frame 0. */
  GstClockTime origin;
} GstGpuFrameCount;

void gst_gpu_frame_count_set_caps (GstGpuFrameCount *self, const GstCaps *caps);

/* Makes `buffer` the current frame. A `hurried` upstream may have dropped some before it. */
void gst_gpu_frame_count_advance (
    GstGpuFrameCount *self, const GstSegment *segment, GstBuffer *buffer, gboolean hurried);

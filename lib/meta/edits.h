/* A change to one object.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "detection.h"

typedef struct
{
  /* Has only a track and attributes, if any. */
  GstGpuDetection findings;
  gint right;
  gint down;
} GstGpuObjectEdit;

/* Adds a new analytics meta to `destination`, which is `meta` with an edit from `*next`
 * for each detection, and advances `*next`. Only in builds with gstreamer-analytics. */
void gst_gpu_edit_analytics (GstBuffer *destination, GstMeta *meta, const GstGpuObjectEdit **next);

/* A change to one object.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "detection.h"

typedef struct
{
  /* Has only a track and attributes, if any. */
  GstGpuDetection findings;
  gboolean removes_track;
  gint right;
  gint down;
} GstGpuObjectEdit;

static inline gboolean
gst_gpu_object_edit_moves (const GstGpuObjectEdit *edit)
{
  return edit->right || edit->down;
}

/* The rest is only in builds with gstreamer-analytics. */

/* The most entries that it adds. */
gsize gst_gpu_analytics_count_edit (const GstGpuObjectEdit *edit);

/* Adds a new analytics meta to `destination`, which is `meta` with an edit from `*next`
 * for each detection, and advances `*next`. */
void gst_gpu_edit_analytics (GstBuffer *destination, GstMeta *meta, const GstGpuObjectEdit **next);

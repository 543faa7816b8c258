/* Finds the boxes that are most like a given one, without looking at all of them.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "motion.h"

#define GST_GPU_MOST_NEIGHBOURS 8

/* A box as a point: its centre and its size. */
typedef struct
{
  gfloat at[4];
  guint name;
  /* Which of those parts the points before it from those after it. */
  guint axis;
} GstGpuBoxPoint;

GstGpuBoxPoint gst_gpu_box_point (const GstGpuTrackBox *box, guint name);

/* Sorts the points into a tree. */
void gst_gpu_neighbours_arrange (GstGpuBoxPoint *points, guint count);

/* Gives the names of the nearest points within `radius`, and returns how many. In a heap of
 * hundreds it may miss some, since its time is bounded. */
guint gst_gpu_neighbours_find (const GstGpuBoxPoint *points, guint count, const GstGpuTrackBox *box,
    gdouble radius, guint names[GST_GPU_MOST_NEIGHBOURS]);

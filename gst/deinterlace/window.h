/* The last three frames of an interlaced stream, and which of their fields is due.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gst/gpu/gpu.h>

typedef struct
{
  /* A copy, so that a frame is uploaded once and upstream's pool never waits for it. */
  GstGpuImage *image;
  /* Its flags, times and metas, with no memory; NULL while the place is empty. */
  GstBuffer *notes;
  GstVideoFieldOrder order;
  /* The pictures to make of it, and how many of them have been made. */
  guint n_pictures;
  guint n_made;
} GstGpuWindowFrame;

/* Starts as zeros. */
typedef struct
{
  /* In the order of their arrival. */
  GstGpuWindowFrame frames[3];
  /* Whether frames arrive from the latest to the earliest. */
  gboolean backwards;
  /* What the caps say that a frame lasts, or else 0. */
  GstClockTime nominal_duration;
} GstGpuWindow;

/* A picture to make. It holds no references. */
typedef struct
{
  GstGpuImage *previous, *current, *next;
  GstBuffer *notes;
  GstVideoFieldOrder order;
  guint field;
  /* Whether another picture has been made of the frame. */
  gboolean follows;
  GstClockTime time, duration;
} GstGpuWindowPicture;

/* Drops the oldest frame, and returns the newest place, which is empty but may have an image. */
GstGpuWindowFrame *gst_gpu_window_advance (GstGpuWindow *window);

/* Gives the next picture that is due, and counts it as made. If `waits`, those of the newest frame
 * are not due. */
gboolean gst_gpu_window_take (GstGpuWindow *window, gboolean waits, GstGpuWindowPicture *picture);

/* Whether the newest frame has pictures to come. */
gboolean gst_gpu_window_is_waiting (const GstGpuWindow *window);

/* Empties all places. The first keeps their images for the next frames. */
void gst_gpu_window_forget (GstGpuWindow *window);
void gst_gpu_window_clear (GstGpuWindow *window);

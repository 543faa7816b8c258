/* Makes gpucompositor's frames.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "pad.h"

typedef struct
{
  GstGpuElementDevice *device;
  GstGpuComposer *composer;

  /* The element sets these: the frames' description, the layout that it was chosen for, and the
   * `columns` property. */
  GstGpuImageInfo info;
  gboolean grid;
  guint columns;

  /* The inputs of this frame, until they are submitted. */
  GPtrArray *mapped;
  /* For each of those that is in view: its GstGpuLayer, its buffer and its GstGpuGeometry. */
  GArray *layers;
  GPtrArray *buffers;
  GArray *geometries;
} GstGpuScreen;

/* The device is open. */
void gst_gpu_screen_start (GstGpuScreen *screen, GstGpuElementDevice *device);
void gst_gpu_screen_stop (GstGpuScreen *screen);

/* Queues the pictures of the GstGpuCompositorPads into `output`, from the bottom up, and gives it
 * their objects. */
gboolean gst_gpu_screen_show (
    GstGpuScreen *screen, const GPtrArray *pads, GstBuffer *output, GError **error);

/* The frames that `keep-frames` puts on a tensor.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gst/gpu/gpu.h>

/* For the streaming thread. Starts as zeros. */
typedef struct
{
  /* A transform for each of the worker's streams, by stream. */
  GHashTable *turners;
  /* The current frame, and whether and how it was turned upright. */
  GstSample *frame;
  gboolean turned;
  GstGpuGeometry turn;
} GstGpuKeeper;

/* Makes `frame`, which the worker has mapped as `image`, the current one. A sample cannot take a
 * tag into an appsrc, so unless `tagged` is the identity this queues an upright copy, and keeps
 * that. */
gboolean gst_gpu_keeper_take (GstGpuKeeper *keeper, GstGpuWorker *worker, GstSample *frame,
    GstGpuImage *image, GstVideoOrientationMethod tagged, GError **error);

/* Puts the current frame on a tensor. `geometry` leads from the frame, as it came, to the slot. */
void gst_gpu_keeper_attach (
    const GstGpuKeeper *keeper, GstBuffer *tensor, guint slot, const GstGpuGeometry *geometry);

/* Lets go of the current frame, which its tensors now hold. */
void gst_gpu_keeper_release (GstGpuKeeper *keeper);

/* Lets go of the device too. */
void gst_gpu_keeper_clear (GstGpuKeeper *keeper);

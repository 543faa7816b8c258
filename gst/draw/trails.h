/* Where each track has been in the last frames.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gst/gpu/gpu.h>

typedef struct _GstGpuTrails GstGpuTrails;

GstGpuTrails *gst_gpu_trails_new (void);

void gst_gpu_trails_free (GstGpuTrails *self);

/* Starts a frame, and forgets what is more than `length` frames before it. */
void gst_gpu_trails_advance (GstGpuTrails *self, guint length);

/* Notes the centre of an object that has a track, and appends that track's path to `edges`. */
void gst_gpu_trails_follow (GstGpuTrails *self, const GstGpuObject *object, GArray *edges);

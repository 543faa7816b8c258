/* Lays the translucent layers over the opaque ones.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "core/table.h"
#include "kernels/blend-params.h"
#include "scene.h"

/* Starts as zeros, and does not move. */
typedef struct
{
  /* Holds the layers as floats in the destination's units. Those with an alpha of their own have
   * every component at full size, and the others are sampled as the destination is. */
  GstGpuAllocation *scratch;
  GstGpuFormat formats[2];
  GstGpuTable table;
  GpuBlend params;
  guint n_tiles;
  guint n_jobs;
} GstGpuBlend;

/* Returns the GstGpuPieces that must fill `scratch` before each run. */
GArray *gst_gpu_blend_plan (
    GstGpuBlend *blend, const GstGpuScene *scene, GstGpuStream *stream, GError **error);

/* Queues one launch, or none if no layer is translucent. */
gboolean gst_gpu_blend_run (
    GstGpuBlend *blend, GstGpuAllocation *destination, GstGpuStream *stream, GError **error);

/* The stream must be idle. */
void gst_gpu_blend_clear (GstGpuBlend *blend);

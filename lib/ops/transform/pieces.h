/* A transform that fills rectangles of any sizes and places, for the composer.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "core/allocation.h"
#include "source.h"

#include <gst/gpu/gpu-transform.h>

/* Replaces the plan of a transform that does nothing else. The GstGpuPieces, of which there may be
 * none, do not overlap, and those of one source follow each other. */
gboolean gst_gpu_transform_plan_pieces (GstGpuTransform *self,
    const GstGpuTransformOptions *options, const GstGpuPlanSource *sources, const GArray *pieces,
    GError **error);

/* Queues that plan. `sources` has the GstGpuAllocation of each, or NULL for nothing. */
gboolean gst_gpu_transform_run_pieces (
    GstGpuTransform *self, const GPtrArray *sources, GstGpuAllocation *destination, GError **error);

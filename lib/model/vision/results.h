/* From a run's outputs to objects in the source's pixels.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "candidates.h"

/* What became of one source. */
typedef struct
{
  /* Made as it was when the pictures were. */
  GstGpuRecipe recipe;
  GstGpuHeadHints hints;
  /* The size of the model's picture. */
  gint width;
  gint height;

  /* GstGpuDetections. */
  GPtrArray *objects;
  gboolean has_nan;
} GstGpuResults;

/* Adds what a detector found in `part` of the source, which `geometry` took to its picture. */
gboolean gst_gpu_results_add_objects (GstGpuResults *results, GstGpuSieve *sieve,
    const GstGpuTensor *outputs, const GstVideoRectangle *part, const GstGpuGeometry *geometry,
    GError **error);

/* Returns the output with a classifier's scores, if there is one with a label for each. */
const GstGpuTensor *gst_gpu_results_find_scores (
    const GstGpuHeadHints *hints, const GstGpuTensor *outputs, GError **error);

/* Adds an object for each of the parts that a classifier has seen, with attributes. */
gboolean gst_gpu_results_add_classes (GstGpuResults *results, const GstGpuTensor *outputs,
    const GstVideoRectangle *parts, guint n_parts, GError **error);

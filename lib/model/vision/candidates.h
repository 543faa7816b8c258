/* A detector's rows as boxes with a class, and the choice among them.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "recipe.h"
#include "sieve.h"

/* In the pixels of the model's picture. */
typedef struct
{
  gdouble x;
  gdouble y;
  gdouble width;
  gdouble height;
  gdouble angle;
  gdouble score;
  gint class;
  /* Its columns, among the sieve's rows. */
  const gfloat *row;
} GstGpuCandidate;

/* Returns those that reach the threshold, the best first, with `x` and `y` at their centres. Sets
 * `rows->has_nan` if one is left out for that. */
GArray *gst_gpu_candidates_read (const GstGpuHead *head, GstGpuRowsOver *rows, gdouble threshold);

/* Whether one of the better candidates shows the same object as `candidate`. `kept` are those of
 * them that were chosen, and `all` is the array that it is in. */
gboolean gst_gpu_candidate_is_suppressed (const GstGpuCandidate *candidate, const GstGpuHead *head,
    const GArray *all, const GPtrArray *kept, gdouble iou_threshold);

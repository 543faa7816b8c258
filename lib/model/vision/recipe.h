/* How a model's pictures are made and its results chosen, from layers of settings.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "description.h"

#include <gst/gpu/gpu-transform.h>

typedef struct
{
  /* If either is 0, the picture keeps its proportions within the two edges. */
  gint width;
  gint height;
  gint shortest_edge;
  gint longest_edge;
  /* -1 until they are known. */
  gint layout;
  gint channels;
  gint data_type;
  GstGpuTransformOptions options;
  /* Whether a stretch rounds to bytes after each axis, as the model's own processor does. */
  gboolean resizes_bytes;

  gint decoder;
  gdouble threshold;
  gdouble iou_threshold;
  gint max_objects;
  gint top_k;
  gint batch_size;
  gdouble batch_timeout;

  /* Which of the model's inputs is the picture. Any other is a mask of its pixels. */
  gsize input;
} GstGpuRecipe;

/* Takes the habits of the decoder's family, then the description, then the user's `settings`, which
 * may be NULL, and checks the result against the model's input. */
gboolean gst_gpu_recipe_init (GstGpuRecipe *recipe, GstGpuModel *model,
    const GstGpuDescription *description, GstGpuDecoder family, const GstStructure *settings,
    GError **error);

/* Fails if none of those layers tells how the model wants its values. */
gboolean gst_gpu_recipe_check_values (const GstGpuRecipe *recipe,
    const GstGpuDescription *description, GstGpuDecoder family, const GstStructure *settings,
    GError **error);

/* Whether its direction swaps the axes. */
gboolean gst_gpu_recipe_turns (const GstGpuRecipe *recipe);

/* Describes one picture for an upright source of these proportions. */
gboolean gst_gpu_recipe_describe (const GstGpuRecipe *recipe, gdouble width, gdouble height,
    GstGpuImageInfo *image, GstGpuTensorInfo *tensor, GError **error);

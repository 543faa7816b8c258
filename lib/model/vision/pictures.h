/* Making a model's pictures.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "recipe.h"

/* Starts as zeros. For one thread at a time. */
typedef struct
{
  /* Not a reference: the transforms keep it. */
  GstGpuStream *stream;
  /* The last makes the pictures. The others, and their images, serve a recipe that rounds. */
  GstGpuTransform *transforms[3];
  GstGpuImage *rounded[2];
} GstGpuPictureMaker;

void gst_gpu_picture_maker_clear (GstGpuPictureMaker *maker);

/* Queues a picture for each input into the tensor. `picture` describes one of them. */
gboolean gst_gpu_picture_maker_run (GstGpuPictureMaker *maker, GstGpuStream *stream,
    const GstGpuRecipe *recipe, const GstGpuTransformInput *inputs, guint count,
    const GstGpuImageInfo *picture, const GstGpuTensor *tensor, GError **error);

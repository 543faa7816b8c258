/* A predictor's insides.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "pictures.h"
#include "results.h"

struct _GstGpuPredictor
{
  GObject parent;

  GstGpuModel *model;
  GstGpuWorker *worker;
  GstGpuTask task;
  GstGpuDescription description;
  GstGpuClient *client;

  /* The starting thread's. */
  GstGpuRecipe recipe;
  GstGpuHeadHints hints;
  /* The setting that the hints were found for, or -1. */
  gint probed_decoder;
  GstGpuTensorInfo picture;
  GstGpuPictureMaker maker;
  /* All ones, for a model that takes a mask of its pixels. */
  GstGpuTensor mask;

  GMutex sieve_lock;
  GstGpuSieve sieve;
};

/* A request for `count` such pictures, with memory for them and any other input filled. */
GstGpuRequest *gst_gpu_predictor_make_request (GstGpuPredictor *predictor,
    const GstGpuRecipe *recipe, const GstGpuImageInfo *image, const GstGpuTensorInfo *picture,
    guint count, GError **error);

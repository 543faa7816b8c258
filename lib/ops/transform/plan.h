/* A transform worked out on the host: tables, jobs and the launches that run them.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "core/program.h"
#include "filter.h"
#include "source.h"

/* Stands for the scratch buffer where a slot's index would. */
#define GST_GPU_SCRATCH (-1)

typedef struct
{
  /* It takes the destination, the plan's words, `argument`, and one source or GPU_MAX_SOURCES. */
  const GstGpuKernelInfo *kernel;
  gboolean to_scratch;
  guint groups[3];
  gint argument[96];
  gsize argument_size;
  /* The slots whose sources the jobs read. */
  gint sources[GPU_MAX_SOURCES];
  guint n_sources;
  /* Whether it takes GPU_MAX_SOURCES even for one. */
  gboolean always_batch;
  /* The driver's kernel, once it has been launched. */
  gpointer loaded;
} GstGpuPlanLaunch;

typedef struct
{
  GArray *words;
  /* Of GstGpuPlanLaunch, in order. */
  GArray *launches;
  gsize scratch_size;
  /* More words follow on the device. If any do, this launch fills them in, once. It takes the words
   * twice, and its `argument`. */
  gsize n_filled_words;
  GstGpuPlanLaunch filling;
} GstGpuPlan;

/* There is a source for each slot of the destination, and the caller has checked them all.
 * `moving` tells that their crops have just changed, and are likely to again. Only a batch of one
 * may have Bayer, big-endian words or pixels of one cell, and no image is bit-packed otherwise.
 * NULL with no error then means that those need stand-ins. */
GstGpuPlan *gst_gpu_plan_new (const GstGpuTransformOptions *options,
    const GstGpuPlanSource *sources, const GstGpuImageInfo *destination,
    const GstGpuDeviceDescription *device, gboolean moving, GError **error);

/* The same for one GstGpuPiece or more, in place of slots. Nothing is packed, Bayer or interleaved.
 */
GstGpuPlan *gst_gpu_plan_new_of_pieces (const GstGpuTransformOptions *options,
    const GstGpuPlanSource *sources, const GArray *pieces, const GstGpuDeviceDescription *device,
    GError **error);

void gst_gpu_plan_free (GstGpuPlan *plan);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstGpuPlan, gst_gpu_plan_free)

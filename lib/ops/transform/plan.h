/* A transform worked out on the host: tables, jobs and the launches that run them.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "filter.h"
#include "source.h"

/* Stands for the scratch buffer where a slot's index would. */
#define GST_GPU_SCRATCH (-1)

typedef enum
{
  GST_GPU_KERNEL_GENERAL,
  GST_GPU_KERNEL_TILED8,
  GST_GPU_KERNEL_TILED16,
  GST_GPU_KERNEL_SERIAL8,
  GST_GPU_KERNEL_SERIAL16,
  GST_GPU_KERNEL_FROM_420,
  GST_GPU_KERNEL_TO_420,
} GstGpuTransformKernel;

typedef struct
{
  GstGpuTransformKernel kernel;
  gboolean to_scratch;
  guint groups[3];
  /* The word at which its jobs start. */
  gint jobs;
  /* The slots whose sources the jobs read. */
  gint sources[GPU_MAX_SOURCES];
  guint n_sources;
} GstGpuPlanLaunch;

typedef struct
{
  GArray *words;
  /* Of GstGpuPlanLaunch, in order. */
  GArray *launches;
  gsize scratch_size;
} GstGpuPlan;

/* There is a source for each slot of the destination, and the caller has checked them all. */
GstGpuPlan *gst_gpu_plan_new (const GstGpuTransformOptions *options,
    const GstGpuPlanSource *sources, const GstGpuImageInfo *destination, GstGpuDeviceKind device,
    GError **error);

void gst_gpu_plan_free (GstGpuPlan *plan);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstGpuPlan, gst_gpu_plan_free)

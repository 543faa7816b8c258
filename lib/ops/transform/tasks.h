/* The kernels that run jobs, and their limits.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "paths.h"

#define GST_GPU_MOST_JOBS_IN_A_LAUNCH G_MAXUINT16

typedef enum
{
  GST_GPU_GENERAL,
  GST_GPU_TILED8,
  GST_GPU_TILED16,
} GstGpuTaskKernel;

/* For a job that has tiles. */
GstGpuTaskKernel gst_gpu_get_tiled_kernel (const GpuJob *job);

const GstGpuKernelInfo *gst_gpu_get_task_kernel (GstGpuTaskKernel kernel, gboolean several_sources);

/* Refuses a plan of too many words. */
gboolean gst_gpu_plan_check_size (const GstGpuPlanRequest *request, gsize n_words, GError **error);

/* The kernels that run jobs, and their limits.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "job.h"
#include "paths.h"

#define GST_GPU_MOST_JOBS_IN_A_LAUNCH G_MAXUINT16

typedef enum
{
  GST_GPU_GENERAL,
  GST_GPU_TILED8,
  GST_GPU_TILED16,
  /* The same three with the non-linear colour stage and premultiplied colours. */
  GST_GPU_TONED,
} GstGpuTaskKernel;

/* Gives a launch, whose sources are known, its kernel. */
void gst_gpu_launch_set_task_kernel (GstGpuPlanLaunch *launch, GstGpuTaskKernel kernel);

GstGpuTaskKernel gst_gpu_get_task_kernel (const GpuJob *job, gboolean tiled);

/* Appends the picture's GpuTone, if it has one, to the words of a plan, and points `job` there. */
void gst_gpu_job_add_tone (GpuJob *job, const GstGpuPicture *picture, GArray *words);

/* Refuses a plan of too many words. */
gboolean gst_gpu_plan_check_size (const GstGpuPlanRequest *request, gsize n_words, GError **error);

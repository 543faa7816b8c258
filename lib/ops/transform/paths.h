/* The ways in which a transform can run, each for a class of jobs.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "job.h"
#include "kernels/limits.h"
#include "plan.h"

/* One picture adds far less than this to a plan, so that a word's index always fits a gint. */
#define GST_GPU_MOST_PLAN_MIB 256

typedef struct
{
  const GstGpuTransformOptions *options;
  /* One for each slot of the destination, or those that the pieces name. */
  const GstGpuPlanSource *sources;
  const GstGpuImageInfo *destination;
  const GstGpuDeviceDescription *device;
  gboolean moving;
  gboolean for_cpu;
  GstGpuForcedKernels forced;
  /* If there are any, they take the place of the destination's slots. */
  const GstGpuPiece *pieces;
  gint n_pieces;
} GstGpuPlanRequest;

#define GST_GPU_GENERAL_IS_FORCED "as GST_GPU_KERNELS or the driver asks"
#define GST_GPU_DEVICE_IS_SMALL "the device has too small groups, or too little shared memory"

/* Whether the device rules out the kernels whose items share memory. */
static inline gboolean
gst_gpu_plan_is_for_small_device (const GstGpuPlanRequest *request)
{
  return request->device->largest_group < GPU_MAX_GROUP_SIZE ||
      request->device->largest_shared < GPU_MAX_SHARED_BYTES;
}

/* A request's pictures are its pieces, or else its slots. */
static inline gint
gst_gpu_plan_count_pictures (const GstGpuPlanRequest *request)
{
  return request->pieces ? request->n_pieces : request->destination->batch;
}

static inline gint
gst_gpu_plan_get_slot (const GstGpuPlanRequest *request, gint index)
{
  return request->pieces ? request->pieces[index].slot : index;
}

void gst_gpu_plan_describe_picture (
    const GstGpuPlanRequest *request, GstGpuJobMaker *maker, gint index, GstGpuPicture *picture);

/* Each plans the whole transform and returns NULL, or leaves the plan empty and says why not. */
const gchar *gst_gpu_plan_try_serial (GstGpuPlan *plan, const GstGpuPlanRequest *request);
const gchar *gst_gpu_plan_try_420 (GstGpuPlan *plan, const GstGpuPlanRequest *request);
const gchar *gst_gpu_plan_try_staged (GstGpuPlan *plan, const GstGpuPlanRequest *request);

/* Whether the slots are parts of images that will not be the same for long. */
gboolean gst_gpu_plan_wants_regions (const GstGpuPlanRequest *request);
/* Serves any transform, and leaves most of the planning to the device. */
gboolean gst_gpu_plan_add_regions (
    GstGpuPlan *plan, const GstGpuPlanRequest *request, GError **error);

/* Serves any transform, job by job. `done` is NULL, or tells for each slot whether to leave it out.
 */
gboolean gst_gpu_plan_add_tasks (
    GstGpuPlan *plan, const GstGpuPlanRequest *request, const gboolean *done, GError **error);

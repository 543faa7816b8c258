/* A warp's launch: which kernel, with what parameters.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "format/image-info.h"
#include "mapping.h"

typedef enum
{
  /* The general kernels, in the order of GstGpuWarpMethod. */
  GST_GPU_WARP_KERNEL_NEAREST,
  GST_GPU_WARP_KERNEL_BILINEAR,
  GST_GPU_WARP_KERNEL_BICUBIC,
  GST_GPU_WARP_KERNEL_TONED,
  GST_GPU_WARP_KERNEL_WORDS,
  GST_GPU_WARP_KERNEL_WORDS_LENS,
  GST_GPU_WARP_KERNEL_BYTES,
  GST_GPU_WARP_KERNEL_BYTES_LENS,
  GST_GPU_WARP_KERNEL_COLORS,
  GST_GPU_WARP_KERNEL_COLORS_NEAREST,
  GST_GPU_WARP_KERNEL_COLORS_ON_CPU,
  GST_GPU_WARP_N_KERNELS,
} GstGpuWarpKernel;

typedef struct
{
  GpuWarp params;
  /* Only the toned kernel takes these. */
  GpuWarpStages stages;
  GstGpuWarpKernel kernel;
  guint groups[2];
} GstGpuWarpPlan;

/* `in` is not Bayer. */
gboolean gst_gpu_warp_plan_init (GstGpuWarpPlan *plan, const GstGpuWarpOptions *options,
    const GstGpuImageInfo *in, const GstVideoRectangle *crop, const GstGpuImageInfo *out,
    gboolean for_cpu, GError **error);

/* Launches the demosaicing kernel.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "demosaic.h"

#include "color.h"
#include "core/program.h"
#include "kernels/demosaic-params.h"

extern const GstGpuProgramSource gst_gpu_program_demosaic;

GstGpuImage *
gst_gpu_demosaic (
    GstGpuImage *source, GstGpuAllocation **scratch, GstGpuStream *stream, GError **error)
{
  const GstGpuImageInfo *in = &source->info;
  GstGpuImageInfo out = *in;

  out.format = gst_gpu_format_for_demosaiced (in->format->depth);
  gst_gpu_image_info_pack (&out, 1);

  gpointer kernel =
      gst_gpu_context_get_kernel (stream->context, &gst_gpu_program_demosaic, "demosaic", error);
  if (!kernel ||
      !gst_gpu_allocation_reserve (scratch, stream, GST_GPU_BLOCK_DEVICE, out.size, error))
    return NULL;

  GpuDemosaic params = {
    .type = gst_gpu_get_sample_type (in->format),
    .offset = (gpu_long) in->offset[0],
    .step = in->format->components[0].step,
    .stride = in->stride[0],
    .width = in->width,
    .height = in->height,
    .red_x = in->format->red_x,
    .red_y = in->format->red_y,
  };
  GstGpuArg args[] = { GST_GPU_ARG ((*scratch)->block.handle),
    GST_GPU_ARG (source->allocation->block.handle), GST_GPU_ARG (params) };
  GstGpuLaunch launch = {
    .groups = { gst_gpu_count_groups (in->width, GPU_DEMOSAIC_WIDTH),
        gst_gpu_count_groups (in->height, GPU_DEMOSAIC_HEIGHT), 1 },
    .group_size = { GPU_DEMOSAIC_WIDTH, GPU_DEMOSAIC_HEIGHT, 1 },
    .args = args,
    .n_args = G_N_ELEMENTS (args),
  };
  if (!gst_gpu_stream_launch (stream, kernel, &launch, error))
    return NULL;
  return gst_gpu_image_new_in (*scratch, &out);
}

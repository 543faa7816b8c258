/* Fills an image with one colour.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "color.h"
#include "core/image.h"
#include "core/program.h"
#include "kernels/fill-params.h"
#include "packing.h"

extern const GstGpuProgramSource gst_gpu_program_fill;

static gboolean
launch_fill (GstGpuImage *image, const gfloat values[4], GstGpuStream *stream, GError **error)
{
  const GstGpuImageInfo *info = &image->info;
  GstGpuContext *context = image->allocation->context;
  GpuFill params = { .type = gst_gpu_get_sample_type (info->format),
    .slot_size = (gpu_long) info->size };

  for (gsize c = 0; c < G_N_ELEMENTS (params.components); c++) {
    const GstGpuComponent *component = &info->format->components[c];

    if (component->step)
      params.components[c] = (GpuFillComponent){
        .offset = (gpu_long) (info->offset[component->plane] + component->offset),
        .step = component->step,
        .stride = info->stride[component->plane],
        .width = GST_VIDEO_SUB_SCALE (component->sub_x, info->width),
        .height = GST_VIDEO_SUB_SCALE (component->sub_y, info->height),
        .value = values[c],
      };
  }

  GstGpuArg args[] = { GST_GPU_ARG (image->allocation->block.handle), GST_GPU_ARG (params) };
  GstGpuLaunch launch = {
    .groups = { gst_gpu_count_groups (info->width, GPU_FILL_WIDTH),
        gst_gpu_count_groups (info->height, GPU_FILL_HEIGHT), info->batch },
    .group_size = { GPU_FILL_WIDTH, GPU_FILL_HEIGHT, 1 },
    .args = args,
    .n_args = G_N_ELEMENTS (args),
  };
  gpointer kernel = gst_gpu_context_get_kernel (context, &gst_gpu_program_fill, "fill", error);
  return kernel && gst_gpu_stream_launch (stream, kernel, &launch, error);
}

static gboolean
fill (GstGpuImage *image, const gfloat values[4], GstGpuStream *given, GError **error)
{
  GstGpuContext *context = image->allocation->context;
  GstGpuImageInfo info = gst_gpu_describe_stand_in (&image->info);
  g_autoptr (GstGpuImage) plain = image->info.format->packing
      ? gst_gpu_image_new (context, &info, error)
      : gst_gpu_image_ref (image);
  GstGpuStream *stream = plain ? gst_gpu_stream_begin_call (context, given, error) : NULL;

  return stream &&
      gst_gpu_stream_end_call (stream, given,
          (plain == image || gst_gpu_allocation_clear (plain->allocation, stream, error)) &&
              launch_fill (plain, values, stream, error) &&
              gst_gpu_pack (plain, image, stream, error),
          error);
}

/**
 * gst_gpu_image_fill:
 * @image: an image that is not Bayer
 * @color: the colour as ARGB, which is converted to the image's format and colorimetry
 * @stream: (nullable): the stream to queue the work on, or %NULL to block
 * @error: why not
 *
 * Sets every pixel. Nothing is blended: alpha is stored if the format has it.
 *
 * Returns: whether it succeeded
 */
gboolean
gst_gpu_image_fill (GstGpuImage *image, guint32 color, GstGpuStream *stream, GError **error)
{
  gfloat values[4];

  g_return_val_if_fail (image && (!stream || GST_IS_GPU_STREAM (stream)), FALSE);

  if (image->info.format->model == GST_GPU_COLOR_MODEL_BAYER)
    return gst_gpu_refuse (error, "a Bayer image cannot be filled with a colour");
  gst_gpu_color_from_argb (values, color, &image->info, NULL);
  return fill (image, values, stream, error);
}

/**
 * gst_gpu_image_fill_values:
 * @image: an image
 * @values: (array fixed-size=4): Y, U, V or R, G, B, then alpha or padding; grey and Bayer use the
 *   first
 * @stream: (nullable): the stream to queue the work on, or %NULL to block
 * @error: why not
 *
 * Sets every pixel to values in the format's own units, such as 0 to 1023 for P010, but 0 to 255
 * for RGB16 and 0 to 1023 for an alpha of two bits. Integers are rounded and saturated.
 *
 * Returns: whether it succeeded
 */
gboolean
gst_gpu_image_fill_values (
    GstGpuImage *image, const gdouble values[4], GstGpuStream *stream, GError **error)
{
  g_return_val_if_fail (image && values && (!stream || GST_IS_GPU_STREAM (stream)), FALSE);

  const gfloat narrow[4] = { (gfloat) values[0], (gfloat) values[1], (gfloat) values[2],
    (gfloat) values[3] };
  return fill (image, narrow, stream, error);
}

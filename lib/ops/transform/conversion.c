/* Plans conversion between 8-bit 4:2:0 and four-byte RGB at the same size, and from that RGB
 * to 4:1:1 and 4:1:0.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "ops/color.h"
#include "paths.h"

#include <string.h>

extern const GstGpuProgramSource gst_gpu_program_transform_420;

static const GstGpuKernelInfo kernels[] = {
  { &gst_gpu_program_transform_420, "transform_to_420", { GPU_420_WIDTH, GPU_420_HEIGHT } },
  { &gst_gpu_program_transform_420, "transform_from_420", { GPU_420_WIDTH, GPU_420_HEIGHT } },
  { &gst_gpu_program_transform_420, "transform_to_411", { GPU_420_WIDTH, GPU_420_HEIGHT }, 1 },
  { &gst_gpu_program_transform_420, "transform_to_410", { GPU_420_WIDTH, GPU_420_HEIGHT }, 1 },
};

/* Returns NULL if there is none for that YUV. */
static const GstGpuKernelInfo *
choose_kernel (const GstGpuImageInfo *yuv, gboolean to_rgb)
{
  const GstGpuComponent *chroma = &yuv->format->components[1];

  if (yuv->format->type != GST_GPU_DATA_TYPE_UINT8 || yuv->format->has_alpha ||
      (yuv->offset[0] | yuv->stride[0]) % 4 != 0)
    return NULL;
  if (chroma->sub_x == 2)
    return to_rgb ? NULL : &kernels[chroma->sub_y ? 3 : 2];
  return chroma->sub_y == 1 ? &kernels[to_rgb] : NULL;
}

static gboolean
is_packed_rgb (const GstGpuImageInfo *info)
{
  const GstGpuFormat *format = info->format;

  return format->type == GST_GPU_DATA_TYPE_UINT8 && format->model == GST_GPU_COLOR_MODEL_RGB &&
      format->components[0].step == 4 && (info->offset[0] | info->stride[0]) % 4 == 0;
}

static gboolean
moves_nothing (const GstGpuTransformOptions *options, const GstGpuPlanSource *source,
    const GstGpuImageInfo *out)
{
  const gint size[2] = { out->width, out->height };
  GstGpuPlacement placement;

  gst_gpu_placement_init (&placement, options, &source->info, &source->crop, out);
  for (gint axis = 0; axis < 2; axis++) {
    if (placement.crop[axis].size != size[axis] || placement.picture[axis].size != size[axis])
      return FALSE;
  }
  return options->direction == GST_VIDEO_ORIENTATION_IDENTITY && !source->info.interleaved &&
      source->info.width == out->width && source->info.height == out->height;
}

static gboolean
is_identity (const gfloat matrix[3][4])
{
  for (gint i = 0; i < 12; i++) {
    if (matrix[i / 4][i % 4] != (i % 5 == 0))
      return FALSE;
  }
  return TRUE;
}

/* Takes the one map that is not the identity, with the colours in the order of their bytes. */
static void
set_matrix (
    GpuConversion *params, const GpuColorMap *color, const GstGpuFormat *rgb, gboolean to_rgb)
{
  gint skipped = rgb->components[GST_GPU_ALPHA].offset == 0;

  params->rotation = 8 * skipped;
  for (gint row = 0; row < 3; row++) {
    for (gint column = 0; column < 4; column++) {
      if (to_rgb)
        params->matrix[rgb->components[row].offset - skipped][column] =
            color->before[row][column] / 255;
      else
        params->matrix[row][column < 3 ? rgb->components[column].offset - skipped : 3] =
            color->after[row][column] / 255;
    }
  }
}

static void
set_chroma_filters (GpuConversion *params, GstVideoChromaSite siting)
{
  static const gfloat shares[2][2] = { { 0.25F, 0.25F }, { 0, 0.5F } };
  static const gint filters[2][4] = { { 1, 3, 3, 1 }, { 1, 2, 1, 0 } };

  for (gint axis = 0; axis < 2; axis++) {
    gboolean cosited =
        (siting &
            (axis == 0 ? GST_VIDEO_CHROMA_SITE_H_COSITED : GST_VIDEO_CHROMA_SITE_V_COSITED)) != 0;

    memcpy (params->shares[axis], shares[cosited], sizeof shares[0]);
    memcpy (params->filters[axis], filters[cosited], sizeof filters[0]);
    params->cosited[axis] = cosited;
  }
}

const gchar *
gst_gpu_plan_try_420 (GstGpuPlan *plan, const GstGpuPlanRequest *request)
{
  const GstGpuTransformOptions *options = request->options;
  const GstGpuPlanSource *source = request->sources;
  const GstGpuImageInfo *destination = request->destination;

  if (destination->batch != 1 || !source->info.format ||
      !moves_nothing (options, source, destination))
    return "not one picture that stays as it lies";

  if (gst_gpu_tone_map_converts (options->tone_map, &source->info, destination))
    return "the colour space changes";

  gboolean to_rgb = is_packed_rgb (destination);
  const GstGpuImageInfo *rgb = to_rgb ? destination : &source->info,
                        *yuv = to_rgb ? &source->info : destination;
  const GstGpuKernelInfo *kernel = choose_kernel (yuv, to_rgb);
  GpuColorMap color;
  gst_gpu_color_map_init (&color, &source->info, destination, &options->normalization);
  if (!is_packed_rgb (rgb) || !kernel || !is_identity (to_rgb ? color.after : color.before) ||
      !gst_gpu_source_has_units (source, 4))
    return "not between aligned 8-bit 4:2:0 and four-byte RGB, or from that to 4:1:1 or 4:1:0";

  GpuConversion params = {
    .width = rgb->width,
    .height = rgb->height,
    .aligned = (rgb->offset[0] | rgb->stride[0]) % GPU_CHUNK == 0,
    .rgb = { (gpu_long) rgb->offset[0], 4, rgb->stride[0] },
    .yuv = { gst_gpu_get_address (yuv, 0), gst_gpu_get_address (yuv, 1),
        gst_gpu_get_address (yuv, 2) },
  };
  set_matrix (&params, &color, rgb->format, to_rgb);
  set_chroma_filters (&params, yuv->chroma_site);

  GstGpuPlanLaunch launch = {
    .kernel = kernel,
    .groups = { gst_gpu_count_groups (rgb->width, GPU_420_WIDTH * GPU_420_BLOCK),
        gst_gpu_count_groups (rgb->height, GPU_420_HEIGHT * GPU_420_BLOCK), 1 },
    .argument = { gst_gpu_words_append (plan->words, sizeof params) },
    .argument_size = sizeof (gint),
    .n_sources = 1,
  };
  memcpy (GST_GPU_WORDS_AT (plan->words, void, launch.argument[0]), &params, sizeof params);
  g_array_append_val (plan->launches, launch);
  return NULL;
}

/* Plans colour conversion and normalisation.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "color.h"

#include "sampling.h"
#include "tone.h"

#include <math.h>
#include <string.h>

G_STATIC_ASSERT (GPU_FLOAT32 == GST_GPU_DATA_TYPE_FLOAT32 &&
    GPU_FLOAT16 == GST_GPU_DATA_TYPE_FLOAT16 && GPU_UINT8 == GST_GPU_DATA_TYPE_UINT8 &&
    GPU_INT8 == GST_GPU_DATA_TYPE_INT8 && GPU_UINT16 == GST_GPU_DATA_TYPE_UINT16);

/* Three rows of three factors and an offset. */
typedef struct
{
  gdouble m[3][4];
} Affine;

static const GstGpuNormalization no_normalization = { .std = { 1, 1, 1 } };

static Affine
scaling (gdouble scale, gdouble offset)
{
  return (Affine){ { { scale, 0, 0, offset }, { 0, scale, 0, offset }, { 0, 0, scale, offset } } };
}

/* Applies `first`, then `second`. */
static Affine
chain (Affine first, Affine second)
{
  Affine result;

  for (gint row = 0; row < 3; row++) {
    for (gint column = 0; column < 4; column++) {
      gdouble sum = column == 3 ? second.m[row][3] : 0, magnitude = fabs (sum);

      for (gint k = 0; k < 3; k++) {
        sum += second.m[row][k] * first.m[k][column];
        magnitude += fabs (second.m[row][k] * first.m[k][column]);
      }
      /* Terms that cancel give an exact 0, which lets a kernel skip that input. */
      result.m[row][column] = fabs (sum) < 1e-12 * magnitude ? 0 : sum;
    }
  }
  return result;
}

/* The codes of black, and the spans of luma and chroma. */
static void
get_yuv_range (const GstGpuImageInfo *info, gdouble zero[3], gdouble span[3])
{
  gdouble unit = ldexp (1, info->format->depth - 8);
  gboolean full = info->range == GST_VIDEO_COLOR_RANGE_0_255;

  zero[0] = full ? 0 : 16 * unit;
  zero[1] = zero[2] = 128 * unit;
  span[0] = full ? 256 * unit - 1 : 219 * unit;
  span[1] = span[2] = full ? 256 * unit - 1 : 224 * unit;
}

/* From an image's codes to RGB in 0 to 1; to its luma three times if `gray`. */
static Affine
yuv_to_rgb (const GstGpuImageInfo *info, gboolean gray)
{
  gdouble zero[3], span[3], kr, kb;
  Affine expand = { 0 };

  get_yuv_range (info, zero, span);
  for (gint c = 0; c < (gray ? 1 : 3); c++) {
    expand.m[c][c] = 1 / span[c];
    expand.m[c][3] = -zero[c] / span[c];
  }

  gst_video_color_matrix_get_Kr_Kb (info->matrix, &kr, &kb);
  gdouble kg = 1 - kr - kb, cr = 2 * (1 - kr), cb = 2 * (1 - kb);
  return chain (
      expand, (Affine){ { { 1, 0, cr }, { 1, -cb * kb / kg, -cr * kr / kg }, { 1, cb, 0 } } });
}

/* From RGB in 0 to 1 to an image's codes. */
static Affine
rgb_to_yuv (const GstGpuImageInfo *info)
{
  gdouble zero[3], span[3], kr, kb;
  Affine compress = { 0 };

  get_yuv_range (info, zero, span);
  for (gint c = 0; c < 3; c++) {
    compress.m[c][c] = span[c];
    compress.m[c][3] = zero[c];
  }

  gst_video_color_matrix_get_Kr_Kb (info->matrix, &kr, &kb);
  gdouble kg = 1 - kr - kb, cr = 2 * (1 - kr), cb = 2 * (1 - kb);
  return chain (
      (Affine){ { { kr, kg, kb }, { -kr / cb, -kg / cb, 0.5 }, { 0.5, -kg / cr, -kb / cr } } },
      compress);
}

/* From RGB, in which `in_range` spans the input range, to `out`'s components. */
static Affine
rgb_to_output (
    const gdouble in_range[2], const GstGpuImageInfo *out, const GstGpuNormalization *normalization)
{
  gdouble nominal[2];

  gst_gpu_format_get_nominal_range (out->format, nominal);
  const gdouble *out_range =
      normalization->has_output_range ? normalization->output_range : nominal;
  gdouble scale = (out_range[1] - out_range[0]) / (in_range[1] - in_range[0]);

  Affine map = { 0 };
  for (gint c = 0; c < 3; c++) {
    map.m[c][c] = scale / normalization->std[c];
    map.m[c][3] =
        (out_range[0] - in_range[0] * scale - normalization->mean[c]) / normalization->std[c];
  }

  if (out->format->model == GST_GPU_COLOR_MODEL_GRAY)
    return chain ((Affine){ { { 0.299, 0.587, 0.114 } } }, map);
  if (out->format->model == GST_GPU_COLOR_MODEL_YUV)
    return chain (chain (map, scaling (1 / nominal[1], 0)), rgb_to_yuv (out));
  return map;
}

/* The first half of an inverse normalisation, which ends in the source's `nominal` range. */
static Affine
denormalize (const GstGpuNormalization *normalization, const gdouble nominal[2])
{
  const gdouble *range = normalization->has_input_range ? normalization->input_range : nominal;
  gdouble scale = (nominal[1] - nominal[0]) / (range[1] - range[0]);
  Affine map = { 0 };

  for (gint c = 0; c < 3; c++) {
    map.m[c][c] = normalization->std[c] * scale;
    map.m[c][3] = (normalization->mean[c] - range[0]) * scale + nominal[0];
  }
  return map;
}

/* What is left for after the clamp: of an inverse normalisation, only the output range. */
static GstGpuNormalization
get_last_half (const GstGpuNormalization *normalization)
{
  GstGpuNormalization rest = no_normalization;

  if (!normalization->inverse)
    return *normalization;
  rest.has_output_range = normalization->has_output_range;
  rest.output_range[0] = normalization->output_range[0];
  rest.output_range[1] = normalization->output_range[1];
  return rest;
}

static gboolean
differs (gboolean given, const gdouble range[2], const gdouble nominal[2])
{
  return given && (range[0] != nominal[0] || range[1] != nominal[1]);
}

static gboolean
changes_values (const GstGpuNormalization *normalization, const gdouble in_nominal[2],
    const gdouble out_nominal[2])
{
  gboolean changes =
      differs (normalization->has_input_range, normalization->input_range, in_nominal) ||
      differs (normalization->has_output_range, normalization->output_range, out_nominal);

  for (gint c = 0; c < 3; c++)
    changes |= normalization->mean[c] != 0 || normalization->std[c] != 1;
  return changes;
}

static void
store_affine (gfloat rows[3][4], Affine affine)
{
  for (gint row = 0; row < 3; row++) {
    for (gint column = 0; column < 4; column++)
      rows[row][column] = (gfloat) affine.m[row][column];
  }
}

GpuSampleType
gst_gpu_get_sample_type (const GstGpuFormat *format)
{
  gdouble range[2];

  gst_gpu_format_get_nominal_range (format, range);
  return (GpuSampleType){ format->type, format->shift, (gfloat) range[0], (gfloat) range[1] };
}

void
gst_gpu_color_map_init (GpuColorMap *map, const GstGpuImageInfo *in, const GstGpuImageInfo *out,
    const GstGpuNormalization *normalization)
{
  GstGpuColorModel from = in->format->model, to = out->format->model;
  gboolean clamp = in->format->depth > 0;
  gdouble in_nominal[2], out_nominal[2];

  if (!normalization)
    normalization = &no_normalization;
  gst_gpu_format_get_nominal_range (in->format, in_nominal);
  gst_gpu_format_get_nominal_range (out->format, out_nominal);

  Affine before = scaling (1, 0);
  GstGpuNormalization last = get_last_half (normalization);
  Affine after = rgb_to_output (last.has_input_range ? last.input_range : in_nominal, out, &last);
  if (from == GST_GPU_COLOR_MODEL_GRAY)
    before = (Affine){ { { 1 }, { 1 }, { 1 } } };
  else if (from == GST_GPU_COLOR_MODEL_YUV)
    before = chain (yuv_to_rgb (in, to == GST_GPU_COLOR_MODEL_GRAY), scaling (in_nominal[1], 0));
  if (normalization->inverse) {
    before = chain (before, denormalize (normalization, in_nominal));
    clamp = out->format->depth > 0;
  }

  if (from == GST_GPU_COLOR_MODEL_YUV && to == from &&
      !changes_values (normalization, in_nominal, out_nominal)) {
    before = chain (before, after);
    after = scaling (1, 0);
    clamp = FALSE;
  }

  store_affine (map->before, before);
  store_affine (map->after, after);
  map->least = clamp ? (gfloat) in_nominal[0] : -INFINITY;
  map->greatest = clamp ? (gfloat) in_nominal[1] : INFINITY;

  /* Without alpha on both sides, a fourth output is opaque or padding. */
  gdouble alpha_scale = (out_nominal[1] - out_nominal[0]) / (in_nominal[1] - in_nominal[0]);
  gboolean keeps_alpha = in->format->has_alpha && out->format->has_alpha;
  map->alpha_scale = keeps_alpha ? (gfloat) alpha_scale : 0;
  map->alpha_offset =
      (gfloat) (keeps_alpha ? out_nominal[0] - in_nominal[0] * alpha_scale : out_nominal[1]);
}

void
gst_gpu_color_map_open (GpuColorMap *map, const GstGpuImageInfo *in, const GstGpuImageInfo *out,
    const GstGpuNormalization *normalization)
{
  gdouble nominal[2];

  if (!normalization)
    normalization = &no_normalization;
  gst_gpu_format_get_nominal_range (in->format, nominal);

  gdouble span = nominal[1] - nominal[0];
  Affine before = scaling (1 / span, -nominal[0] / span);
  if (in->format->model == GST_GPU_COLOR_MODEL_GRAY)
    before = chain ((Affine){ { { 1 }, { 1 }, { 1 } } }, before);
  else if (in->format->model == GST_GPU_COLOR_MODEL_YUV)
    before = yuv_to_rgb (in, FALSE);
  if (normalization->inverse)
    before = chain (
        chain (chain (before, scaling (span, nominal[0])), denormalize (normalization, nominal)),
        scaling (1 / span, -nominal[0] / span));

  GstGpuNormalization last = get_last_half (normalization);
  store_affine (map->before, before);
  store_affine (map->after,
      chain (scaling (span, nominal[0]),
          rgb_to_output (last.has_input_range ? last.input_range : nominal, out, &last)));
  if (in->format->depth > 0) {
    map->least = (gfloat) nominal[0];
    map->greatest = (gfloat) nominal[1];
  }
}

gint
gst_gpu_color_map_get_input_mask (const GpuColorMap *map, gint output_mask)
{
  gint mask = map->alpha_scale != 0 ? output_mask & (1 << GST_GPU_ALPHA) : 0;

  for (gint output = 0; output < 3; output++) {
    for (gint k = 0; k < 3 && (output_mask & (1 << output)); k++) {
      for (gint input = 0; input < 3; input++) {
        if (map->after[output][k] != 0 && map->before[k][input] != 0)
          mask |= 1 << input;
      }
    }
  }
  return mask;
}

void
gst_gpu_color_from_argb (gfloat values[4], guint32 argb, const GstGpuImageInfo *out,
    const GstGpuNormalization *normalization)
{
  const gdouble byte_range[2] = { 0, 255 };
  GstGpuNormalization last = get_last_half (normalization ? normalization : &no_normalization);
  Affine map = rgb_to_output (byte_range, out, &last);
  gdouble rgb[3], nominal[2];

  for (gint c = 0; c < 3; c++)
    rgb[c] = ((argb >> (16 - 8 * c)) & 0xff) / 255.0;
  gst_gpu_convert_paint (rgb, out);
  for (gint c = 0; c < 3; c++) {
    const gdouble *row = map.m[c];

    values[c] = (gfloat) (255 * (row[0] * rgb[0] + row[1] * rgb[1] + row[2] * rgb[2]) + row[3]);
  }

  gst_gpu_format_get_nominal_range (out->format, nominal);
  gdouble alpha = out->format->has_alpha ? (argb >> 24) / 255.0 : 1;
  values[GST_GPU_ALPHA] = (gfloat) (nominal[0] + alpha * (nominal[1] - nominal[0]));
}

GpuWeighing
gst_gpu_plan_weighing (const GstGpuImageInfo *in, gint x, gint y)
{
  const GstGpuComponent *chroma = &in->format->components[1];
  GpuWeighing weighing = {
    .alpha = gst_gpu_get_address (in, GST_GPU_ALPHA),
    .grids = { { .first = { x, y } },
        { { chroma->sub_x, chroma->sub_y }, { x >> chroma->sub_x, y >> chroma->sub_y } } },
    .last = { in->width - 1, in->height - 1 },
  };
  gfloat black[4];

  gst_gpu_color_from_argb (black, 0, in, NULL);
  memcpy (weighing.black, black, sizeof weighing.black);
  return weighing;
}

/* The reference's colour matrices, ranges and normalisation.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "parts.h"

typedef struct
{
  double red, green, blue;
} LumaWeights;

static LumaWeights
luma_weights (GstVideoColorMatrix matrix)
{
  if (matrix == GST_VIDEO_COLOR_MATRIX_BT709)
    return (LumaWeights){ 0.2126, 0.7152, 0.0722 };
  if (matrix == GST_VIDEO_COLOR_MATRIX_BT2020)
    return (LumaWeights){ 0.2627, 0.6780, 0.0593 };
  g_assert_cmpint (matrix, ==, GST_VIDEO_COLOR_MATRIX_BT601);
  return (LumaWeights){ 0.299, 0.587, 0.114 };
}

static double
luma_of (GstVideoColorMatrix matrix, const double rgb[3])
{
  LumaWeights k = luma_weights (matrix);
  return k.red * rgb[0] + k.green * rgb[1] + k.blue * rgb[2];
}

typedef struct
{
  double black, luma_span, neutral, chroma_span;
} Levels;

static Levels
levels_of (const TestVideo *video)
{
  double unit = 1 << (video->format->depth - 8), top = test_format_max (video->format);
  if (video->range == GST_VIDEO_COLOR_RANGE_0_255)
    return (Levels){ 0, top, 128 * unit, top };
  return (Levels){ 16 * unit, 219 * unit, 128 * unit, 224 * unit };
}

void
ref_yuv_to_rgb (const TestVideo *video, const double codes[3], double rgb[3])
{
  LumaWeights k = luma_weights (video->matrix);
  Levels levels = levels_of (video);
  double luma = (codes[0] - levels.black) / levels.luma_span;
  rgb[0] = luma + 2 * (1 - k.red) * (codes[2] - levels.neutral) / levels.chroma_span;
  rgb[2] = luma + 2 * (1 - k.blue) * (codes[1] - levels.neutral) / levels.chroma_span;
  rgb[1] = (luma - k.red * rgb[0] - k.blue * rgb[2]) / k.green;
}

void
ref_rgb_to_yuv (const TestVideo *video, const double rgb[3], double codes[3])
{
  LumaWeights k = luma_weights (video->matrix);
  Levels levels = levels_of (video);
  double luma = luma_of (video->matrix, rgb);
  codes[0] = levels.black + levels.luma_span * luma;
  codes[1] = levels.neutral + levels.chroma_span * (rgb[2] - luma) / (2 * (1 - k.blue));
  codes[2] = levels.neutral + levels.chroma_span * (rgb[0] - luma) / (2 * (1 - k.red));
}

/* TRUE if the result differs from the default that @values held. */
static gboolean
take_list (double *values, int count, const RefList *list)
{
  gboolean changed = FALSE;
  for (int i = 0; list->count && i < count; i++) {
    double value = list->values[list->count == 1 ? 0 : i];
    changed |= value != values[i];
    values[i] = value;
  }
  return changed;
}

RefColor
ref_color (const TestVideo *input, const TestVideo *output, const RefParams *params)
{
  RefColor color = {
    .input = *input,
    .output = *output,
    .input_range = { 0, test_format_max (input->format) },
    .output_range = { test_format_min (output->format), test_format_max (output->format) },
    .std = { 1, 1, 1 },
  };
  if (params->tone_map == REF_TONE_MAP_ON ||
      (params->tone_map == REF_TONE_MAP_AUTO && output->transfer))
    color.converts_light = ref_lights_differ (ref_light (input), ref_light (output));
  color.clamped_rgb = color.converts_light;
  color.clamped_rgb |= take_list (color.input_range, 2, &params->input_range);
  color.clamped_rgb |= take_list (color.output_range, 2, &params->output_range);
  color.clamped_rgb |= take_list (color.mean, 3, &params->mean);
  color.clamped_rgb |= take_list (color.std, 3, &params->std);
  return color;
}

TestMatch
ref_match (const TestVideo *input, const TestVideo *output, RefToneMap tone_map)
{
  RefColor color = ref_color (input, output, &(RefParams){ .tone_map = tone_map });
  return color.converts_light ? TEST_8_BITS : TEST_CLOSE;
}

/* @fractions are R, G, B as fractions of the input range, and alpha from 0 to 1. */
static void
encode (const RefColor *color, const double fractions[4], double output[4])
{
  const TestFormat *format = color->output.format;
  const double *range = color->output_range;
  double bottom = test_format_min (format), top = test_format_max (format);
  double rgb[3];
  for (int c = 0; c < 3; c++)
    rgb[c] = output[c] =
        (fractions[c] * (range[1] - range[0]) + range[0] - color->mean[c]) / color->std[c];
  if (format->family == TEST_YUV)
    ref_rgb_to_yuv (&color->output, (double[]){ rgb[0] / top, rgb[1] / top, rgb[2] / top }, output);
  output[TEST_ALPHA] = format->padded ? top : bottom + fractions[TEST_ALPHA] * (top - bottom);
}

void
ref_color_convert (const RefColor *color, const double input[4], double output[4])
{
  const TestFormat *from = color->input.format, *to = color->output.format;
  double top = test_format_max (from);
  double rgba[4] = { 0, 0, 0, test_format_has_alpha (from) ? input[TEST_ALPHA] / top : 1 };

  if (from->family == TEST_YUV) {
    double neutral = levels_of (&color->input).neutral;
    ref_yuv_to_rgb (&color->input,
        to->family == TEST_GRAY && !color->converts_light ? (double[]){ input[0], neutral, neutral }
                                                          : input,
        rgba);
  } else {
    for (int c = 0; c < 3; c++)
      rgba[c] = input[from->family == TEST_GRAY ? 0 : c] / top;
  }

  gboolean stays_yuv = from->family == TEST_YUV && to->family == TEST_YUV && !color->clamped_rgb;
  if (!test_format_is_float (from))
    for (int c = stays_yuv ? TEST_ALPHA : 0; c < 4; c++)
      rgba[c] = CLAMP (rgba[c], 0, 1);
  if (color->converts_light)
    ref_light_convert (ref_light (&color->input), ref_light (&color->output), rgba);
  if ((from->family == TEST_RGB || color->converts_light) && to->family == TEST_GRAY)
    rgba[0] = luma_of (GST_VIDEO_COLOR_MATRIX_BT601, rgba);

  const double *range = color->input_range;
  for (int c = 0; c < 3; c++)
    rgba[c] = (rgba[c] * top - range[0]) / (range[1] - range[0]);
  encode (color, rgba, output);
}

void
ref_color_border (const RefColor *color, guint32 argb, double output[4])
{
  double rgba[4] = { (argb >> 16 & 255) / 255.0, (argb >> 8 & 255) / 255.0, (argb & 255) / 255.0,
    (argb >> 24) / 255.0 };
  if (ref_light_is_hdr (ref_light (&color->output)))
    ref_light_convert (ref_light (&(TestVideo){ 0 }), ref_light (&color->output), rgba);
  if (color->output.format->family == TEST_GRAY)
    rgba[0] = luma_of (GST_VIDEO_COLOR_MATRIX_BT601, rgba);
  encode (color, rgba, output);
}

double
ref_color_unweigh (const RefColor *color, int component, double sum, double weight)
{
  double black[3] = { 0 };
  if (color->input.format->family == TEST_YUV)
    ref_rgb_to_yuv (&color->input, (double[3]){ 0 }, black);
  /* A tap that only touches a sample has a weight of rounding errors. */
  return weight > 1e-12 * test_format_max (color->input.format) ? sum / weight : black[component];
}

TestImage *
ref_weigh (const TestImage *image, gboolean fields, gboolean weights)
{
  const TestVideo *video = &image->video;
  TestImage *result = test_image_copy (image);

  for (int c = 0; c < 3; c++) {
    int across = c ? video->format->sub_x : 1, down = c ? video->format->sub_y : 1;
    for (int y = 0; y < image->planes[c].height; y++)
      for (int x = 0; x < image->planes[c].width; x++) {
        double alpha = 0, *sample = test_image_at (result, c, x, y);
        for (int i = 0; i < across * down; i++) {
          int row = fields ? 2 * (y / 2 * down + i / across) + y % 2 : y * down + i / across;
          alpha += *test_image_at (image, TEST_ALPHA,
              MIN (x * across + i % across, video->width - 1), MIN (row, video->height - 1));
        }
        *sample = (weights ? 1 : *sample) * alpha / (across * down);
      }
  }
  return result;
}

/* The tests' own table of pixel formats, and a stream's description to and from caps.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "format.h"

#include <string.h>

#include "runner.h"

/* clang-format off */
#define PLANAR(a, b, c) { { a, 0, 1 }, { b, 0, 1 }, { c, 0, 1 } }
#define PLANAR_ALPHA(a, b, c) { { a, 0, 1 }, { b, 0, 1 }, { c, 0, 1 }, { 3, 0, 1 } }
#define SEMI_PLANAR(u, v) { { 0, 0, 1 }, { 1, u, 2 }, { 1, v, 2 } }
#define PACKED_422(y, u, v) { { 0, y, 2 }, { 0, u, 4 }, { 0, v, 4 } }
#define PACKED_3(a, b, c) { { 0, a, 3 }, { 0, b, 3 }, { 0, c, 3 } }
#define PACKED_4(a, b, c, d) { { 0, a, 4 }, { 0, b, 4 }, { 0, c, 4 }, { 0, d, 4 } }
#define SINGLE { { 0, 0, 1 } }

#define FLOATS(suffix, sample) \
  { "RGBA_" suffix, TEST_RGB, sample, 0, 1, 1, PACKED_4 (0, 1, 2, 3) }, \
  { "RGB_" suffix, TEST_RGB, sample, 0, 1, 1, PACKED_3 (0, 1, 2) }, \
  { "RGBP_" suffix, TEST_RGB, sample, 0, 1, 1, PLANAR (0, 1, 2) }, \
  { "GRAY_" suffix, TEST_GRAY, sample, 0, 1, 1, SINGLE }

#define BAYERS(pattern) \
  { pattern, TEST_BAYER, TEST_U8, 8, 1, 1, SINGLE }, \
  { pattern "10le", TEST_BAYER, TEST_U16, 10, 1, 1, SINGLE }, \
  { pattern "12le", TEST_BAYER, TEST_U16, 12, 1, 1, SINGLE }, \
  { pattern "14le", TEST_BAYER, TEST_U16, 14, 1, 1, SINGLE }, \
  { pattern "16le", TEST_BAYER, TEST_U16, 16, 1, 1, SINGLE }

#define TENSORS(type, sample, depth) \
  { "nchw-rgb-" type, TEST_RGB, sample, depth, 1, 1, PLANAR (0, 1, 2), .tensor = TRUE }, \
  { "nchw-bgr-" type, TEST_RGB, sample, depth, 1, 1, PLANAR (2, 1, 0), .tensor = TRUE }, \
  { "nchw-rgba-" type, TEST_RGB, sample, depth, 1, 1, PLANAR_ALPHA (0, 1, 2), .tensor = TRUE }, \
  { "nchw-gray-" type, TEST_GRAY, sample, depth, 1, 1, SINGLE, .tensor = TRUE }, \
  { "nhwc-rgb-" type, TEST_RGB, sample, depth, 1, 1, PACKED_3 (0, 1, 2), .tensor = TRUE }, \
  { "nhwc-bgr-" type, TEST_RGB, sample, depth, 1, 1, PACKED_3 (2, 1, 0), .tensor = TRUE }, \
  { "nhwc-rgba-" type, TEST_RGB, sample, depth, 1, 1, PACKED_4 (0, 1, 2, 3), .tensor = TRUE }, \
  { "nhwc-gray-" type, TEST_GRAY, sample, depth, 1, 1, SINGLE, .tensor = TRUE }

#define SEMI_PLANAR_ALPHA { { 0, 0, 1 }, { 1, 0, 2 }, { 1, 1, 2 }, { 2, 0, 1 } }

#define BIG(stem, family, depth, sub_x, sub_y, ...) \
  { stem "BE", family, TEST_U16, depth, sub_x, sub_y, __VA_ARGS__, .big_endian = TRUE }
#define BOTH(stem, family, depth, sub_x, sub_y, ...) \
  { stem "LE", family, TEST_U16, depth, sub_x, sub_y, __VA_ARGS__ }, \
  BIG (stem, family, depth, sub_x, sub_y, __VA_ARGS__)
#define ALPHA_PLANES(stem, sub_x, sub_y) \
  { stem, TEST_YUV, TEST_U8, 8, sub_x, sub_y, PLANAR_ALPHA (0, 1, 2) }, \
  BOTH (stem "_10", TEST_YUV, 10, sub_x, sub_y, PLANAR_ALPHA (0, 1, 2)), \
  BOTH (stem "_12", TEST_YUV, 12, sub_x, sub_y, PLANAR_ALPHA (0, 1, 2)), \
  BOTH (stem "_16", TEST_YUV, 16, sub_x, sub_y, PLANAR_ALPHA (0, 1, 2))
#define BARE_BAYERS(pattern) \
  { pattern "10", TEST_BAYER, TEST_U16, 10, 1, 1, SINGLE }, \
  { pattern "12", TEST_BAYER, TEST_U16, 12, 1, 1, SINGLE }, \
  { pattern "14", TEST_BAYER, TEST_U16, 14, 1, 1, SINGLE }, \
  { pattern "16", TEST_BAYER, TEST_U16, 16, 1, 1, SINGLE }

#define THREE PLANAR (0, 0, 0)
#define FOUR PACKED_4 (0, 0, 0, 0)
#define TENS(a, b, c) { 10, 1, { a } }, { 10, 1, { b } }, { 10, 1, { c } }
#define SHORT_RGB(name, red, green_bits, blue) \
  { name, TEST_RGB, TEST_U8, 8, 1, 1, THREE, .group = &(const TestGroup){ 2, 2, \
      { { 5, 1, { red } }, { green_bits, 1, { 5 } }, { 5, 1, { blue } } } } }

static const TestGroup v210 = { 16, 4,
  { { 10, 6, { 10, 32, 52, 74, 96, 116 } }, { 10, 3, { 0, 42, 84 } }, { 10, 3, { 20, 64, 106 } } } };
static const TestGroup uyvp = { 5, 5, { { 10, 2, { 20, 0 } }, { 10, 1, { 30 } }, { 10, 1, { 10 } } } };
static const TestGroup le32 = { 8, 4,
  { { 10, 6, { 0, 10, 20, 32, 42, 52 } }, { 10, 3, { 0, 20, 42 } }, { 10, 3, { 10, 32, 52 } } } };
static const TestGroup le40 = { 5, 5,
  { { 10, 4, { 0, 10, 20, 30 } }, { 10, 2, { 0, 20 } }, { 10, 2, { 10, 30 } } } };
static const TestGroup iyu1 = { 6, 6,
  { { 8, 4, { 8, 16, 32, 40 } }, { 8, 1, { 0 } }, { 8, 1, { 24 } } } };
static const TestGroup y410 = { 4, 4, { TENS (10, 0, 20), { 2, 1, { 30 } } } };
static const TestGroup red_low = { 4, 4, { TENS (0, 10, 20), { 2, 1, { 30 } } } };
static const TestGroup red_high = { 4, 4, { TENS (20, 10, 0), { 2, 1, { 30 } } } };

/* The common formats end before this one. */
#define FIRST_UNCOMMON "NV61"

static const TestFormat formats[] = {
  { "NV12", TEST_YUV, TEST_U8, 8, 2, 2, SEMI_PLANAR (0, 1) },
  { "NV21", TEST_YUV, TEST_U8, 8, 2, 2, SEMI_PLANAR (1, 0) },
  { "NV16", TEST_YUV, TEST_U8, 8, 2, 1, SEMI_PLANAR (0, 1) },
  { "NV24", TEST_YUV, TEST_U8, 8, 1, 1, SEMI_PLANAR (0, 1) },
  { "I420", TEST_YUV, TEST_U8, 8, 2, 2, PLANAR (0, 1, 2) },
  { "YV12", TEST_YUV, TEST_U8, 8, 2, 2, PLANAR (0, 2, 1) },
  { "Y42B", TEST_YUV, TEST_U8, 8, 2, 1, PLANAR (0, 1, 2) },
  { "Y444", TEST_YUV, TEST_U8, 8, 1, 1, PLANAR (0, 1, 2) },
  { "YUY2", TEST_YUV, TEST_U8, 8, 2, 1, PACKED_422 (0, 1, 3) },
  { "YVYU", TEST_YUV, TEST_U8, 8, 2, 1, PACKED_422 (0, 3, 1) },
  { "UYVY", TEST_YUV, TEST_U8, 8, 2, 1, PACKED_422 (1, 0, 2) },
  { "AYUV", TEST_YUV, TEST_U8, 8, 1, 1, PACKED_4 (1, 2, 3, 0) },
  { "VUYA", TEST_YUV, TEST_U8, 8, 1, 1, PACKED_4 (2, 1, 0, 3) },
  { "P010_10LE", TEST_YUV, TEST_U16, 10, 2, 2, SEMI_PLANAR (0, 1), .shift = 6 },
  { "P012_LE", TEST_YUV, TEST_U16, 12, 2, 2, SEMI_PLANAR (0, 1), .shift = 4 },
  { "P016_LE", TEST_YUV, TEST_U16, 16, 2, 2, SEMI_PLANAR (0, 1) },
  { "I420_10LE", TEST_YUV, TEST_U16, 10, 2, 2, PLANAR (0, 1, 2) },
  { "I420_12LE", TEST_YUV, TEST_U16, 12, 2, 2, PLANAR (0, 1, 2) },
  { "I422_10LE", TEST_YUV, TEST_U16, 10, 2, 1, PLANAR (0, 1, 2) },
  { "Y444_10LE", TEST_YUV, TEST_U16, 10, 1, 1, PLANAR (0, 1, 2) },
  { "Y444_16LE", TEST_YUV, TEST_U16, 16, 1, 1, PLANAR (0, 1, 2) },
  { "RGBA", TEST_RGB, TEST_U8, 8, 1, 1, PACKED_4 (0, 1, 2, 3) },
  { "BGRA", TEST_RGB, TEST_U8, 8, 1, 1, PACKED_4 (2, 1, 0, 3) },
  { "ARGB", TEST_RGB, TEST_U8, 8, 1, 1, PACKED_4 (1, 2, 3, 0) },
  { "ABGR", TEST_RGB, TEST_U8, 8, 1, 1, PACKED_4 (3, 2, 1, 0) },
  { "RGBx", TEST_RGB, TEST_U8, 8, 1, 1, PACKED_4 (0, 1, 2, 3), .padded = TRUE },
  { "BGRx", TEST_RGB, TEST_U8, 8, 1, 1, PACKED_4 (2, 1, 0, 3), .padded = TRUE },
  { "xRGB", TEST_RGB, TEST_U8, 8, 1, 1, PACKED_4 (1, 2, 3, 0), .padded = TRUE },
  { "xBGR", TEST_RGB, TEST_U8, 8, 1, 1, PACKED_4 (3, 2, 1, 0), .padded = TRUE },
  { "RGB", TEST_RGB, TEST_U8, 8, 1, 1, PACKED_3 (0, 1, 2) },
  { "BGR", TEST_RGB, TEST_U8, 8, 1, 1, PACKED_3 (2, 1, 0) },
  { "RGBP", TEST_RGB, TEST_U8, 8, 1, 1, PLANAR (0, 1, 2) },
  { "BGRP", TEST_RGB, TEST_U8, 8, 1, 1, PLANAR (2, 1, 0) },
  { "GBR", TEST_RGB, TEST_U8, 8, 1, 1, PLANAR (2, 0, 1) },
  { "GBRA", TEST_RGB, TEST_U8, 8, 1, 1, PLANAR_ALPHA (2, 0, 1) },
  { "RGBA64_LE", TEST_RGB, TEST_U16, 16, 1, 1, PACKED_4 (0, 1, 2, 3) },
  { "GRAY8", TEST_GRAY, TEST_U8, 8, 1, 1, SINGLE },
  { "GRAY16_LE", TEST_GRAY, TEST_U16, 16, 1, 1, SINGLE },
  FLOATS ("F32LE", TEST_F32), FLOATS ("F16LE", TEST_F16),
  BAYERS ("rggb"), BAYERS ("bggr"), BAYERS ("grbg"), BAYERS ("gbrg"),
  TENSORS ("float32", TEST_F32, 0), TENSORS ("float16", TEST_F16, 0),
  TENSORS ("uint8", TEST_U8, 8), TENSORS ("int8", TEST_S8, 8),

  { "NV61", TEST_YUV, TEST_U8, 8, 2, 1, SEMI_PLANAR (1, 0) },
  { "VYUY", TEST_YUV, TEST_U8, 8, 2, 1, PACKED_422 (1, 2, 0) },
  { "v308", TEST_YUV, TEST_U8, 8, 1, 1, PACKED_3 (0, 1, 2) },
  { "IYU2", TEST_YUV, TEST_U8, 8, 1, 1, PACKED_3 (1, 0, 2) },
  { "Y41B", TEST_YUV, TEST_U8, 8, 4, 1, PLANAR (0, 1, 2) },
  { "YUV9", TEST_YUV, TEST_U8, 8, 4, 4, PLANAR (0, 1, 2) },
  { "YVU9", TEST_YUV, TEST_U8, 8, 4, 4, PLANAR (0, 2, 1) },
  { "AV12", TEST_YUV, TEST_U8, 8, 2, 2, SEMI_PLANAR_ALPHA },
  ALPHA_PLANES ("A420", 2, 2), ALPHA_PLANES ("A422", 2, 1), ALPHA_PLANES ("A444", 1, 1),
  BIG ("P010_10", TEST_YUV, 10, 2, 2, SEMI_PLANAR (0, 1), .shift = 6),
  BIG ("P012_", TEST_YUV, 12, 2, 2, SEMI_PLANAR (0, 1), .shift = 4),
  BIG ("P016_", TEST_YUV, 16, 2, 2, SEMI_PLANAR (0, 1)),
  BIG ("I420_10", TEST_YUV, 10, 2, 2, PLANAR (0, 1, 2)),
  BIG ("I420_12", TEST_YUV, 12, 2, 2, PLANAR (0, 1, 2)),
  BIG ("I422_10", TEST_YUV, 10, 2, 1, PLANAR (0, 1, 2)),
  BOTH ("I422_12", TEST_YUV, 12, 2, 1, PLANAR (0, 1, 2)),
  BIG ("Y444_10", TEST_YUV, 10, 1, 1, PLANAR (0, 1, 2)),
  BOTH ("Y444_12", TEST_YUV, 12, 1, 1, PLANAR (0, 1, 2)),
  BIG ("Y444_16", TEST_YUV, 16, 1, 1, PLANAR (0, 1, 2)),
  { "Y210", TEST_YUV, TEST_U16, 10, 2, 1, PACKED_422 (0, 1, 3), .shift = 6 },
  BOTH ("Y212_", TEST_YUV, 12, 2, 1, PACKED_422 (0, 1, 3), .shift = 4),
  BOTH ("Y216_", TEST_YUV, 16, 2, 1, PACKED_422 (0, 1, 3)),
  { "v216", TEST_YUV, TEST_U16, 16, 2, 1, PACKED_422 (1, 0, 2) },
  BOTH ("Y412_", TEST_YUV, 12, 1, 1, PACKED_4 (1, 0, 2, 3), .shift = 4),
  BOTH ("Y416_", TEST_YUV, 16, 1, 1, PACKED_4 (1, 0, 2, 3)),
  { "AYUV64", TEST_YUV, TEST_U16, 16, 1, 1, PACKED_4 (1, 2, 3, 0) },
  { "RBGA", TEST_RGB, TEST_U8, 8, 1, 1, PACKED_4 (0, 2, 1, 3) },
  BOTH ("GBR_10", TEST_RGB, 10, 1, 1, PLANAR (2, 0, 1)),
  BOTH ("GBR_12", TEST_RGB, 12, 1, 1, PLANAR (2, 0, 1)),
  BOTH ("GBR_16", TEST_RGB, 16, 1, 1, PLANAR (2, 0, 1)),
  BOTH ("GBRA_10", TEST_RGB, 10, 1, 1, PLANAR_ALPHA (2, 0, 1)),
  BOTH ("GBRA_12", TEST_RGB, 12, 1, 1, PLANAR_ALPHA (2, 0, 1)),
  { "ARGB64", TEST_RGB, TEST_U16, 16, 1, 1, PACKED_4 (1, 2, 3, 0) },
  BIG ("RGBA64_", TEST_RGB, 16, 1, 1, PACKED_4 (0, 1, 2, 3)),
  BOTH ("ARGB64_", TEST_RGB, 16, 1, 1, PACKED_4 (1, 2, 3, 0)),
  BOTH ("BGRA64_", TEST_RGB, 16, 1, 1, PACKED_4 (2, 1, 0, 3)),
  BOTH ("ABGR64_", TEST_RGB, 16, 1, 1, PACKED_4 (3, 2, 1, 0)),
  { "GRAY10_LE16", TEST_GRAY, TEST_U16, 10, 1, 1, SINGLE },
  BIG ("GRAY16_", TEST_GRAY, 16, 1, 1, SINGLE),
  { "v210", TEST_YUV, TEST_U16, 10, 2, 1, THREE, .group = &v210 },
  { "UYVP", TEST_YUV, TEST_U16, 10, 2, 1, THREE, .big_endian = TRUE, .group = &uyvp },
  { "Y410", TEST_YUV, TEST_U16, 10, 1, 1, FOUR, .group = &y410 },
  { "NV12_10LE32", TEST_YUV, TEST_U16, 10, 2, 2, PLANAR (0, 1, 1), .group = &le32 },
  { "NV16_10LE32", TEST_YUV, TEST_U16, 10, 2, 1, PLANAR (0, 1, 1), .group = &le32 },
  { "NV12_10LE40", TEST_YUV, TEST_U16, 10, 2, 2, PLANAR (0, 1, 1), .group = &le40 },
  { "NV16_10LE40", TEST_YUV, TEST_U16, 10, 2, 1, PLANAR (0, 1, 1), .group = &le40 },
  { "IYU1", TEST_YUV, TEST_U8, 8, 4, 1, THREE, .group = &iyu1 },
  { "GRAY10_LE32", TEST_GRAY, TEST_U16, 10, 1, 1, SINGLE, .group = &le32 },
  { "RGB10A2_LE", TEST_RGB, TEST_U16, 10, 1, 1, FOUR, .group = &red_low },
  { "BGR10A2_LE", TEST_RGB, TEST_U16, 10, 1, 1, FOUR, .group = &red_high },
  { "RGB10x2_LE", TEST_RGB, TEST_U16, 10, 1, 1, FOUR, .padded = TRUE, .group = &red_low },
  { "BGR10x2_LE", TEST_RGB, TEST_U16, 10, 1, 1, FOUR, .padded = TRUE, .group = &red_high },
  { "r210", TEST_RGB, TEST_U16, 10, 1, 1, THREE, .big_endian = TRUE, .group = &red_high },
  SHORT_RGB ("RGB16", 11, 6, 0), SHORT_RGB ("BGR16", 0, 6, 11),
  SHORT_RGB ("RGB15", 10, 5, 0), SHORT_RGB ("BGR15", 0, 5, 10),
  BARE_BAYERS ("rggb"), BARE_BAYERS ("bggr"), BARE_BAYERS ("grbg"), BARE_BAYERS ("gbrg"),
};
/* clang-format on */

const TestFormat *
test_format (const char *name)
{
  for (gsize i = 0; i < G_N_ELEMENTS (formats); i++)
    if (g_strcmp0 (formats[i].name, name) == 0)
      return &formats[i];
  test_fail ("unknown format %s", name);
}

static TestFormatSet
set_of (const TestFormat *format)
{
  if (format->tensor)
    return TEST_FORMATS_TENSOR;
  if (format->family == TEST_BAYER)
    return TEST_FORMATS_BAYER;
  if (test_format_is_float (format))
    return TEST_FORMATS_FLOAT;
  return gst_video_format_from_string (format->name) ? TEST_FORMATS_INTEGER : 0;
}

gboolean
test_format_is_common (const TestFormat *format)
{
  return format < test_format (FIRST_UNCOMMON);
}

static gboolean
is_walked (const TestFormat *format, TestFormatSet set)
{
  return (set & TEST_FORMATS_EVERY) || test_format_is_common (format) ||
      test_variable ("GST_GPU_TEST_EVERY_FORMAT", 0) || test_random_int (0, 7) == 0;
}

const TestFormat *
test_format_next (const TestFormat *previous, TestFormatSet set)
{
  const TestFormat *end = formats + G_N_ELEMENTS (formats);
  for (const TestFormat *format = previous ? previous + 1 : formats; format < end; format++)
    if ((set_of (format) & set) && is_walked (format, set))
      return format;
  return NULL;
}

const TestFormat *
test_format_random (TestFormatSet set)
{
  for (gboolean common = test_random_bool ();;) {
    const TestFormat *format = &test_random_pick (formats);
    if ((set_of (format) & set) && (!common || test_format_is_common (format)))
      return format;
  }
}

gboolean
test_format_is_float (const TestFormat *format)
{
  return format->sample == TEST_F16 || format->sample == TEST_F32;
}

gboolean
test_format_has_alpha (const TestFormat *format)
{
  return format->components[TEST_ALPHA].step && !format->padded;
}

int
test_format_sample_size (const TestFormat *format)
{
  static const int sizes[] = {
    [TEST_U8] = 1, [TEST_S8] = 1, [TEST_U16] = 2, [TEST_F16] = 2, [TEST_F32] = 4
  };
  return sizes[format->sample];
}

int
test_format_n_planes (const TestFormat *format)
{
  int last = 0;
  for (int c = 0; c < 4; c++)
    last = MAX (last, format->components[c].plane);
  return last + 1;
}

double
test_format_min (const TestFormat *format)
{
  return format->sample == TEST_S8 ? -128 : 0;
}

double
test_format_max (const TestFormat *format)
{
  return test_format_is_float (format) ? 1 : test_format_min (format) + (1 << format->depth) - 1;
}

TestVideo
test_video (const char *format, int width, int height)
{
  return (TestVideo){ .format = test_format (format), .width = width, .height = height };
}

TestVideo
test_video_resolve (const TestVideo *video)
{
  TestVideo resolved = *video;
  gboolean standard_definition = video->height <= 576;
  if (!resolved.matrix)
    resolved.matrix =
        standard_definition ? GST_VIDEO_COLOR_MATRIX_BT601 : GST_VIDEO_COLOR_MATRIX_BT709;
  if (!resolved.range)
    resolved.range = GST_VIDEO_COLOR_RANGE_16_235;
  if (!resolved.siting)
    resolved.siting =
        standard_definition ? GST_VIDEO_CHROMA_SITE_JPEG : GST_VIDEO_CHROMA_SITE_MPEG2;
  if (!resolved.par_n)
    resolved.par_n = resolved.par_d = 1;
  return resolved;
}

void
test_video_vary_color (TestVideo *video, gboolean may_be_partial)
{
  static const GstVideoColorMatrix matrices[] = { GST_VIDEO_COLOR_MATRIX_BT601,
    GST_VIDEO_COLOR_MATRIX_BT709, GST_VIDEO_COLOR_MATRIX_BT2020 };
  static const GstVideoChromaSite sitings[] = { GST_VIDEO_CHROMA_SITE_UNKNOWN,
    GST_VIDEO_CHROMA_SITE_JPEG, GST_VIDEO_CHROMA_SITE_MPEG2, GST_VIDEO_CHROMA_SITE_COSITED,
    GST_VIDEO_CHROMA_SITE_V_COSITED };
  if (video->format->family != TEST_YUV)
    return;
  gboolean stated = test_random_int (0, 3);
  if (stated)
    video->matrix = test_random_pick (matrices);
  if (may_be_partial ? test_random_int (0, 3) : stated)
    video->range = test_random_int (GST_VIDEO_COLOR_RANGE_0_255, GST_VIDEO_COLOR_RANGE_16_235);
  if (video->format->sub_x > 1)
    video->siting = test_random_pick (sitings);
}

static int
tensor_channels (const TestFormat *format)
{
  return format->family == TEST_GRAY ? 1 : 3 + test_format_has_alpha (format);
}

static GstCaps *
tensor_caps (const TestVideo *video)
{
  int channels = tensor_channels (video->format);
  g_autofree char *dimensions = g_str_has_prefix (video->format->name, "nchw")
      ? g_strdup_printf ("%d:%d:%d:1", video->width, video->height, channels)
      : g_strdup_printf ("%d:%d:%d:1", channels, video->width, video->height);
  return gst_caps_new_simple ("other/tensors", "format", G_TYPE_STRING, "static", "num_tensors",
      G_TYPE_INT, 1, "types", G_TYPE_STRING, strrchr (video->format->name, '-') + 1, "dimensions",
      G_TYPE_STRING, dimensions, "framerate", GST_TYPE_FRACTION, 30, 1, NULL);
}

static void
set_yuv_fields (GstCaps *caps, const TestVideo *video)
{
  if (video->matrix || video->range) {
    GstVideoColorimetry colorimetry = { .range = video->range, .matrix = video->matrix };
    if (video->matrix && video->range) {
      colorimetry.transfer = GST_VIDEO_TRANSFER_BT709;
      colorimetry.primaries = GST_VIDEO_COLOR_PRIMARIES_BT709;
    }
    g_autofree char *text = gst_video_colorimetry_to_string (&colorimetry);
    gst_caps_set_simple (caps, "colorimetry", G_TYPE_STRING, text, NULL);
  }
  if (video->siting) {
    g_autofree char *text = gst_video_chroma_site_to_string (video->siting);
    gst_caps_set_simple (caps, "chroma-site", G_TYPE_STRING, text, NULL);
  }
}

static void
set_light_fields (GstCaps *caps, const TestVideo *video)
{
  gboolean yuv = video->format->family == TEST_YUV;
  g_autofree char *level = g_strdup_printf ("%d:0", video->peak);
  g_autofree char *text = gst_video_colorimetry_to_string (
      &(GstVideoColorimetry){ yuv ? video->range : GST_VIDEO_COLOR_RANGE_0_255,
          yuv ? video->matrix : GST_VIDEO_COLOR_MATRIX_RGB, video->transfer, video->primaries });

  gst_caps_set_simple (caps, "colorimetry", G_TYPE_STRING, text, NULL);
  if (video->peak)
    gst_caps_set_simple (caps, "content-light-level", G_TYPE_STRING, level, NULL);
}

GstCaps *
test_video_to_caps (const TestVideo *video)
{
  const TestFormat *format = video->format;
  if (format->tensor)
    return tensor_caps (video);

  GstCaps *caps =
      gst_caps_new_simple (format->family == TEST_BAYER ? "video/x-bayer" : "video/x-raw", "format",
          G_TYPE_STRING, format->name, "width", G_TYPE_INT, video->width, "height", G_TYPE_INT,
          video->height, "framerate", GST_TYPE_FRACTION, 30, 1, NULL);
  if (format->family == TEST_YUV)
    set_yuv_fields (caps, video);
  if (video->transfer)
    set_light_fields (caps, video);
  if (video->interlace)
    gst_caps_set_simple (caps, "interlace-mode", G_TYPE_STRING,
        gst_video_interlace_mode_to_string (video->interlace), NULL);
  if (video->par_n)
    gst_caps_set_simple (
        caps, "pixel-aspect-ratio", GST_TYPE_FRACTION, video->par_n, video->par_d, NULL);
  return caps;
}

char *
test_video_describe (const TestVideo *video)
{
  g_autoptr (GstCaps) caps = test_video_to_caps (video);
  g_autofree char *text = gst_caps_to_string (caps);
  g_autoptr (GRegex) types = g_regex_new ("\\([a-z]+\\)| ", 0, 0, NULL);
  return g_regex_replace_literal (types, text, -1, 0, "", 0, NULL);
}

static TestVideo
tensor_from_caps (const GstStructure *fields, const TestFormat *format)
{
  const char *text = gst_structure_get_string (fields, "dimensions");
  test_assert (text, "the tensor's caps have no dimensions");
  g_auto (GStrv) parts = g_strsplit (text, ":", -1);
  g_assert_cmpuint (g_strv_length (parts), ==, 4);
  int dimensions[3];
  for (int i = 0; i < 3; i++)
    dimensions[i] = (int) g_ascii_strtoll (parts[i], NULL, 10);

  gboolean planar = g_str_has_prefix (format->name, "nchw");
  g_assert_cmpint (dimensions[planar ? 2 : 0], ==, tensor_channels (format));
  g_assert_cmpstr (gst_structure_get_string (fields, "types"), ==, strrchr (format->name, '-') + 1);
  return test_video (format->name, dimensions[planar ? 0 : 1], dimensions[planar ? 1 : 2]);
}

TestVideo
test_video_from_caps (const GstCaps *caps, const TestFormat *tensor_format)
{
  test_assert (caps && gst_caps_is_fixed (caps), "the caps are absent or not fixed");
  const GstStructure *fields = gst_caps_get_structure (caps, 0);
  if (gst_structure_has_name (fields, "other/tensors"))
    return tensor_from_caps (
        fields, tensor_format ? tensor_format : test_format ("nchw-rgb-float32"));

  TestVideo video = test_video (gst_structure_get_string (fields, "format"), 0, 0);
  gst_structure_get_int (fields, "width", &video.width);
  gst_structure_get_int (fields, "height", &video.height);
  gst_structure_get_fraction (fields, "pixel-aspect-ratio", &video.par_n, &video.par_d);

  const char *text = gst_structure_get_string (fields, "colorimetry");
  GstVideoColorimetry colorimetry;
  if (text && gst_video_colorimetry_from_string (&colorimetry, text)) {
    video.matrix = colorimetry.matrix;
    video.range = colorimetry.range;
  }
  text = gst_structure_get_string (fields, "chroma-site");
  if (text)
    video.siting = gst_video_chroma_site_from_string (text);
  text = gst_structure_get_string (fields, "interlace-mode");
  if (text)
    video.interlace = gst_video_interlace_mode_from_string (text);
  return video;
}

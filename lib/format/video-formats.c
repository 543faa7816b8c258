/* The integer formats of raw video: GStreamer's descriptions, and what those leave out.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "video-formats.h"

/* Where the samples of a row lie once they are unpacked, counted in samples. */
typedef struct
{
  guint8 offsets[4];
  guint8 steps[4];
} Order;

typedef struct
{
  const gchar *name;
  /* NULL where GStreamer's description is right. */
  const Order *order;
  /* NULL for whole bytes and words. */
  const GstGpuPacking *packing;
} Row;

/* clang-format off */
static const Order single = { { 0 }, { 1 } };
static const Order pairs = { { 0, 0, 1 }, { 1, 2, 2 } };
static const Order yuyv = { { 0, 1, 3 }, { 2, 4, 4 } };
static const Order uyvy = { { 1, 0, 2 }, { 2, 4, 4 } };
static const Order vyuy = { { 1, 2, 0 }, { 2, 4, 4 } };
static const Order uyva = { { 1, 0, 2, 3 }, { 4, 4, 4, 4 } };
static const Order rgba = { { 0, 1, 2, 3 }, { 4, 4, 4, 4 } };
/* U, Y, a gap, Y, V, Y, a gap, Y. */
static const Order uyyvyy = { { 1, 0, 4 }, { 2, 8, 8 } };

static const GstGpuPacking swapped = { 2, 1, TRUE, { 0 }, { 16 } };
static const GstGpuPacking red_low_565 = { 2, 4, FALSE, { 0, 5, 11 }, { 5, 6, 5 } };
static const GstGpuPacking red_high_565 = { 2, 4, FALSE, { 11, 5, 0 }, { 5, 6, 5 } };
static const GstGpuPacking red_low_555 = { 2, 4, FALSE, { 0, 5, 10 }, { 5, 5, 5 } };
static const GstGpuPacking red_high_555 = { 2, 4, FALSE, { 10, 5, 0 }, { 5, 5, 5 } };
static const GstGpuPacking three_bytes = { 3, 4, FALSE, { 0, 8, 0, 16 }, { 8, 8, 0, 8 } };
static const GstGpuPacking three_in_32 = { 4, 3, FALSE, { 0, 10, 20 }, { 10, 10, 10 } };
static const GstGpuPacking first_low_32 = { 4, 4, FALSE, { 0, 10, 20, 30 }, { 10, 10, 10, 2 } };
static const GstGpuPacking third_low_32 = { 4, 4, FALSE, { 20, 10, 0, 30 }, { 10, 10, 10, 2 } };
static const GstGpuPacking big_32 = { 4, 4, TRUE, { 20, 10, 0 }, { 10, 10, 10 } };
static const GstGpuPacking little_40 = { 5, 4, FALSE, { 0, 10, 20, 30 }, { 10, 10, 10, 10 } };
static const GstGpuPacking big_40 = { 5, 4, TRUE, { 30, 20, 10, 0 }, { 10, 10, 10, 10 } };

/* Each list is in order of preference, where a choice is otherwise even. A format that joined the
 * first would change what existing pipelines negotiate. */
static const Row common_rows[] = {
  { "NV12" }, { "I420" }, { "YV12" }, { "NV21" }, { "NV16" }, { "Y42B" }, { "YUY2" }, { "UYVY" },
  { "YVYU" }, { "NV24" }, { "Y444" }, { "AYUV" }, { "VUYA" },
  { "P010_10LE", &pairs }, { "P012_LE", &pairs }, { "P016_LE", &pairs },
  { "I420_10LE" }, { "I420_12LE" }, { "I422_10LE" }, { "Y444_10LE" }, { "Y444_16LE" },
  { "RGBA" }, { "BGRA" }, { "ARGB" }, { "ABGR" }, { "RGBx" }, { "BGRx" }, { "xRGB" }, { "xBGR" },
  { "RGB" }, { "BGR" }, { "RGBP" }, { "BGRP" }, { "GBR" }, { "GBRA" }, { "RGBA64_LE" },
  { "GRAY8" }, { "GRAY16_LE" },
};

#define BOTH_ENDS(stem, order) { stem "LE", order }, { stem "BE", order, &swapped }
#define BIG_END(stem, order) { stem "BE", order, &swapped }

static const Row other_rows[] = {
  { "NV61" }, { "VYUY", &vyuy }, { "v308" }, { "IYU2" }, { "Y41B" }, { "YUV9" }, { "YVU9" },
  { "A420" }, { "AV12" }, { "A422" }, { "A444" }, { "RBGA" },

  BOTH_ENDS ("I422_12", NULL), BOTH_ENDS ("Y444_12", NULL),
  { "Y210", &yuyv }, BOTH_ENDS ("Y212_", &yuyv), BOTH_ENDS ("Y216_", &yuyv), { "v216" },
  BOTH_ENDS ("A420_10", NULL), BOTH_ENDS ("A420_12", NULL), BOTH_ENDS ("A420_16", NULL),
  BOTH_ENDS ("A422_10", NULL), BOTH_ENDS ("A422_12", NULL), BOTH_ENDS ("A422_16", NULL),
  BOTH_ENDS ("A444_10", NULL), BOTH_ENDS ("A444_12", NULL), BOTH_ENDS ("A444_16", NULL),
  { "AYUV64" }, BOTH_ENDS ("Y412_", &uyva), BOTH_ENDS ("Y416_", &uyva),
  BOTH_ENDS ("GBR_10", NULL), BOTH_ENDS ("GBR_12", NULL), BOTH_ENDS ("GBR_16", NULL),
  BOTH_ENDS ("GBRA_10", NULL), BOTH_ENDS ("GBRA_12", NULL),
  { "ARGB64" }, BOTH_ENDS ("ARGB64_", NULL), BOTH_ENDS ("BGRA64_", NULL),
  BOTH_ENDS ("ABGR64_", NULL), { "GRAY10_LE16" },

  BIG_END ("P010_10", &pairs), BIG_END ("P012_", &pairs), BIG_END ("P016_", &pairs),
  BIG_END ("I420_10", NULL), BIG_END ("I420_12", NULL), BIG_END ("I422_10", NULL),
  BIG_END ("Y444_10", NULL), BIG_END ("Y444_16", NULL), BIG_END ("RGBA64_", NULL),
  BIG_END ("GRAY16_", NULL),

  { "v210", &uyvy, &three_in_32 }, { "UYVP", &uyvy, &big_40 }, { "Y410", &uyva, &first_low_32 },
  { "NV12_10LE32", &pairs, &three_in_32 }, { "NV16_10LE32", &pairs, &three_in_32 },
  { "NV12_10LE40", &pairs, &little_40 }, { "NV16_10LE40", &pairs, &little_40 },
  { "IYU1", &uyyvyy, &three_bytes }, { "GRAY10_LE32", &single, &three_in_32 },
  { "RGB10A2_LE", &rgba, &first_low_32 }, { "BGR10A2_LE", &rgba, &third_low_32 },
  { "RGB10x2_LE", &rgba, &first_low_32 }, { "BGR10x2_LE", &rgba, &third_low_32 },
  { "r210", &rgba, &big_32 },
  { "RGB16", &rgba, &red_high_565 }, { "BGR16", &rgba, &red_low_565 },
  { "RGB15", &rgba, &red_high_555 }, { "BGR15", &rgba, &red_low_555 },
};
/* clang-format on */

static GstGpuColorModel
get_model (const GstVideoFormatInfo *info)
{
  if (GST_VIDEO_FORMAT_INFO_IS_GRAY (info))
    return GST_GPU_COLOR_MODEL_GRAY;
  return GST_VIDEO_FORMAT_INFO_IS_YUV (info) ? GST_GPU_COLOR_MODEL_YUV : GST_GPU_COLOR_MODEL_RGB;
}

/* The format as it is once unpacked. */
static GstGpuFormat
describe (const Row *row, const GstVideoFormatInfo *info)
{
  guint size = info->depth[0] > 8 ? 2 : 1;
  GstGpuFormat format = {
    .name = row->name,
    .model = get_model (info),
    .type = size == 2 ? GST_GPU_DATA_TYPE_UINT16 : GST_GPU_DATA_TYPE_UINT8,
    .depth = MAX (info->depth[0], 8),
    .n_planes = info->n_planes,
    /* GStreamer converts the alpha of Y410 and its kin, though it gives them no flag for it. */
    .has_alpha = info->n_components == 4,
  };

  /* Whole words that come in an order of their own have their codes in the high bits. */
  if (row->order && (!row->packing || row->packing == &swapped))
    format.shift = 8 * size - format.depth;

  for (guint c = 0; c < G_N_ELEMENTS (format.components); c++) {
    GstGpuComponent *component = &format.components[c];

    if (c < info->n_components)
      *component = (GstGpuComponent){ info->plane[c], info->poffset[c], info->pixel_stride[c],
        info->w_sub[c], info->h_sub[c] };
    if (row->order) {
      component->offset = row->order->offsets[c] * size;
      component->step = row->order->steps[c] * size;
    }
  }

  if (format.model == GST_GPU_COLOR_MODEL_RGB && format.components[0].step == 4 &&
      !format.components[GST_GPU_ALPHA].step) {
    /* The four offsets of a pixel add up to 6. */
    guint8 padding = 6 - info->poffset[0] - info->poffset[1] - info->poffset[2];
    format.components[GST_GPU_ALPHA] = (GstGpuComponent){ .offset = padding, .step = 4 };
  }
  return format;
}

void
gst_gpu_add_video_formats (GPtrArray *formats, gboolean common)
{
  const Row *rows = common ? common_rows : other_rows;

  for (gsize i = 0; i < (common ? G_N_ELEMENTS (common_rows) : G_N_ELEMENTS (other_rows)); i++) {
    GstVideoFormat known = gst_video_format_from_string (rows[i].name);

    if (known == GST_VIDEO_FORMAT_UNKNOWN)
      continue;

    GstGpuFormat format = describe (&rows[i], gst_video_format_get_info (known));
    if (rows[i].packing)
      format.unpacked = g_memdup2 (&format, sizeof format);
    format.packing = rows[i].packing;
    format.video_format = known;
    format.is_common = common;
    g_ptr_array_add (formats, g_memdup2 (&format, sizeof format));
  }
}

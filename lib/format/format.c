/* The table of formats.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "format.h"

#include "number-type.h"
#include "video-formats.h"

#include <string.h>

static const struct
{
  const gchar *name;
  GstGpuLayout layout;
  GstGpuChannels channels;
  GstGpuDataType type;
} float_formats[] = {
  { "RGB_F32LE", GST_GPU_LAYOUT_NHWC, GST_GPU_CHANNELS_RGB, GST_GPU_DATA_TYPE_FLOAT32 },
  { "RGBP_F32LE", GST_GPU_LAYOUT_NCHW, GST_GPU_CHANNELS_RGB, GST_GPU_DATA_TYPE_FLOAT32 },
  { "RGBA_F32LE", GST_GPU_LAYOUT_NHWC, GST_GPU_CHANNELS_RGBA, GST_GPU_DATA_TYPE_FLOAT32 },
  { "GRAY_F32LE", GST_GPU_LAYOUT_NHWC, GST_GPU_CHANNELS_GRAY, GST_GPU_DATA_TYPE_FLOAT32 },
  { "RGB_F16LE", GST_GPU_LAYOUT_NHWC, GST_GPU_CHANNELS_RGB, GST_GPU_DATA_TYPE_FLOAT16 },
  { "RGBP_F16LE", GST_GPU_LAYOUT_NCHW, GST_GPU_CHANNELS_RGB, GST_GPU_DATA_TYPE_FLOAT16 },
  { "RGBA_F16LE", GST_GPU_LAYOUT_NHWC, GST_GPU_CHANNELS_RGBA, GST_GPU_DATA_TYPE_FLOAT16 },
  { "GRAY_F16LE", GST_GPU_LAYOUT_NHWC, GST_GPU_CHANNELS_GRAY, GST_GPU_DATA_TYPE_FLOAT16 },
};

static const gchar *const bayer_patterns[] = { "rggb", "bggr", "grbg", "gbrg" };
static const guint8 bayer_depths[] = { 8, 10, 12, 14, 16 };

static const gchar *const layout_names[] = { "nchw", "nhwc" };
static const gchar *const channel_names[] = { "rgb", "bgr", "rgba", "gray" };

typedef struct
{
  /* Those that caps can name, in order and by name. */
  GPtrArray *named;
  GHashTable *by_name;
  GstGpuFormat tensors[G_N_ELEMENTS (layout_names)][G_N_ELEMENTS (channel_names)]
                      [GST_GPU_N_PICTURE_TYPES];
  GstGpuFormat demosaiced[G_N_ELEMENTS (bayer_depths)];
} Table;

gint
gst_gpu_channels_count (GstGpuChannels channels)
{
  return channels == GST_GPU_CHANNELS_GRAY ? 1 : channels == GST_GPU_CHANNELS_RGBA ? 4 : 3;
}

static GstGpuFormat
describe_dense (
    const gchar *name, GstGpuLayout layout, GstGpuChannels channels, GstGpuDataType type)
{
  guint count = gst_gpu_channels_count (channels);
  GstGpuFormat format = {
    .name = name,
    .model = count == 1 ? GST_GPU_COLOR_MODEL_GRAY : GST_GPU_COLOR_MODEL_RGB,
    .type = type,
    .depth = type == GST_GPU_DATA_TYPE_UINT8 || type == GST_GPU_DATA_TYPE_INT8 ? 8 : 0,
    .n_planes = layout == GST_GPU_LAYOUT_NCHW ? count : 1,
    .has_alpha = count == 4,
  };
  guint size = gst_gpu_format_get_sample_size (&format);

  for (guint c = 0; c < count; c++) {
    guint place = channels == GST_GPU_CHANNELS_BGR ? 2 - c : c;

    if (layout == GST_GPU_LAYOUT_NCHW)
      format.components[c] = (GstGpuComponent){ .plane = place, .step = size };
    else
      format.components[c] = (GstGpuComponent){ .offset = place * size, .step = count * size };
  }
  return format;
}

static GstGpuFormat
describe_bayer (const gchar *pattern, guint8 depth, const gchar *suffix)
{
  gsize red = strcspn (pattern, "r");

  return (GstGpuFormat){
    .name = depth == 8 ? pattern : g_strdup_printf ("%s%u%s", pattern, depth, suffix),
    .model = GST_GPU_COLOR_MODEL_BAYER,
    .type = depth == 8 ? GST_GPU_DATA_TYPE_UINT8 : GST_GPU_DATA_TYPE_UINT16,
    .depth = depth,
    .n_planes = 1,
    .components = { { .step = depth == 8 ? 1 : 2 } },
    .red_x = red % 2,
    .red_y = red / 2,
  };
}

static void
add_copy (Table *table, GstGpuFormat format, gboolean common)
{
  format.is_common = common;
  g_ptr_array_add (table->named, g_memdup2 (&format, sizeof format));
}

/* From the depth at index `first` on. */
static void
add_bayer (Table *table, gsize first, const gchar *suffix, gboolean common)
{
  for (gsize d = first; d < G_N_ELEMENTS (bayer_depths); d++) {
    for (gsize p = 0; p < G_N_ELEMENTS (bayer_patterns); p++)
      add_copy (table, describe_bayer (bayer_patterns[p], bayer_depths[d], suffix), common);
  }
}

static void
add_named (Table *table)
{
  table->named = g_ptr_array_new ();
  gst_gpu_add_video_formats (table->named, TRUE);
  for (gsize i = 0; i < G_N_ELEMENTS (float_formats); i++)
    add_copy (table,
        describe_dense (float_formats[i].name, float_formats[i].layout, float_formats[i].channels,
            float_formats[i].type),
        TRUE);
  add_bayer (table, 0, "le", TRUE);
  gst_gpu_add_video_formats (table->named, FALSE);
  add_bayer (table, 1, "", FALSE);

  table->by_name = g_hash_table_new (g_str_hash, g_str_equal);
  for (guint i = 0; i < table->named->len; i++) {
    GstGpuFormat *format = table->named->pdata[i];

    g_hash_table_insert (table->by_name, (gpointer) format->name, format);
  }
}

static gpointer
build_table (gpointer data)
{
  Table *table = data;

  add_named (table);
  for (gsize d = 0; d < G_N_ELEMENTS (bayer_depths); d++) {
    table->demosaiced[d] = describe_dense (
        "demosaiced", GST_GPU_LAYOUT_NCHW, GST_GPU_CHANNELS_RGB, GST_GPU_DATA_TYPE_FLOAT32);
    table->demosaiced[d].depth = bayer_depths[d];
  }

  for (gsize l = 0; l < G_N_ELEMENTS (layout_names); l++) {
    for (gsize c = 0; c < G_N_ELEMENTS (channel_names); c++) {
      for (gsize t = 0; t < GST_GPU_N_PICTURE_TYPES; t++) {
        gchar *name = g_strjoin (
            "-", layout_names[l], channel_names[c], gst_gpu_data_type_to_string (t), NULL);
        table->tensors[l][c][t] = describe_dense (name, l, c, t);
      }
    }
  }
  return table;
}

static const Table *
get_table (void)
{
  static GOnce once = G_ONCE_INIT;
  static Table table;

  return g_once (&once, build_table, &table);
}

static gpointer
copy_format (gpointer format)
{
  return format;
}

static void
free_format (gpointer format)
{
}

G_DEFINE_BOXED_TYPE (GstGpuFormat, gst_gpu_format, copy_format, free_format)

/**
 * gst_gpu_format_get_nth:
 * @index: a number from 0
 *
 * Lists the `video/x-raw` and `video/x-bayer` formats, the common ones first. Those that the
 * running GStreamer lacks are left out.
 *
 * Returns: (transfer none) (nullable): a format, or %NULL after the last
 */
const GstGpuFormat *
gst_gpu_format_get_nth (guint index)
{
  const Table *table = get_table ();

  return index < table->named->len ? table->named->pdata[index] : NULL;
}

/**
 * gst_gpu_format_from_name:
 * @name: (nullable): the `format` field of `video/x-raw` or `video/x-bayer` caps
 *
 * Returns: (transfer none) (nullable): the format, or %NULL if it is not supported
 */
const GstGpuFormat *
gst_gpu_format_from_name (const gchar *name)
{
  return name ? g_hash_table_lookup (get_table ()->by_name, name) : NULL;
}

/**
 * gst_gpu_format_for_tensor:
 * @layout: the order of the dimensions
 * @channels: the channels and their order
 * @type: any type but %GST_GPU_DATA_TYPE_UINT16
 *
 * Returns: (transfer none): the format of such a dense tensor
 */
const GstGpuFormat *
gst_gpu_format_for_tensor (GstGpuLayout layout, GstGpuChannels channels, GstGpuDataType type)
{
  g_return_val_if_fail (layout < G_N_ELEMENTS (layout_names), NULL);
  g_return_val_if_fail (channels < G_N_ELEMENTS (channel_names), NULL);
  g_return_val_if_fail (type < GST_GPU_N_PICTURE_TYPES, NULL);

  return &get_table ()->tensors[layout][channels][type];
}

const GstGpuFormat *
gst_gpu_format_for_demosaiced (guint depth)
{
  return &get_table ()->demosaiced[(depth - 8) / 2];
}

/**
 * gst_gpu_format_has_tensor_layout:
 * @format: a format
 * @layout: the order of the dimensions
 * @channels: the channels and their order
 *
 * Returns: whether the format's rows are laid out like such a tensor's, as RGBP's are like NCHW RGB
 */
gboolean
gst_gpu_format_has_tensor_layout (
    const GstGpuFormat *format, GstGpuLayout layout, GstGpuChannels channels)
{
  g_return_val_if_fail (format, FALSE);

  GstGpuFormat dense = describe_dense (NULL, layout, channels, format->type);
  return !format->packing && format->model == dense.model && format->has_alpha == dense.has_alpha &&
      memcmp (format->components, dense.components, sizeof dense.components) == 0;
}

/**
 * gst_gpu_format_get_name:
 * @format: a format
 *
 * Returns: its name in caps or, for a tensor, one like "nchw-rgb-float32"
 */
const gchar *
gst_gpu_format_get_name (const GstGpuFormat *format)
{
  g_return_val_if_fail (format, NULL);

  return format->name;
}

/**
 * gst_gpu_format_get_color_model:
 * @format: a format
 *
 * Returns: what its components mean
 */
GstGpuColorModel
gst_gpu_format_get_color_model (const GstGpuFormat *format)
{
  g_return_val_if_fail (format, GST_GPU_COLOR_MODEL_RGB);

  return format->model;
}

/**
 * gst_gpu_format_get_data_type:
 * @format: a format
 *
 * Returns: the type of its samples, once any that are bit-packed or big-endian are unpacked
 */
GstGpuDataType
gst_gpu_format_get_data_type (const GstGpuFormat *format)
{
  g_return_val_if_fail (format, GST_GPU_DATA_TYPE_UINT8);

  return format->type;
}

/**
 * gst_gpu_format_get_depth:
 * @format: a format
 *
 * Returns: the bits that count in its deepest sample; 16 or 32 for floats
 */
guint
gst_gpu_format_get_depth (const GstGpuFormat *format)
{
  g_return_val_if_fail (format, 0);

  if (format->packing && format->packing->bits[1])
    return format->packing->bits[1];
  return format->depth ? format->depth : 8 * gst_gpu_format_get_sample_size (format);
}

/**
 * gst_gpu_format_get_n_planes:
 * @format: a format
 *
 * Returns: the number of planes
 */
guint
gst_gpu_format_get_n_planes (const GstGpuFormat *format)
{
  g_return_val_if_fail (format, 0);

  return format->n_planes;
}

/**
 * gst_gpu_format_has_alpha:
 * @format: a format
 *
 * Returns: whether it has an alpha component
 */
gboolean
gst_gpu_format_has_alpha (const GstGpuFormat *format)
{
  g_return_val_if_fail (format, FALSE);

  return format->has_alpha;
}

/**
 * gst_gpu_format_is_common:
 * @format: a format
 *
 * Tells the formats that most elements take from the others, such as A420 and v210. Our elements
 * ask for the common ones first, and turn one into another wherever downstream takes any.
 *
 * Returns: whether it is a common one
 */
gboolean
gst_gpu_format_is_common (const GstGpuFormat *format)
{
  g_return_val_if_fail (format, FALSE);

  return format->is_common;
}

/**
 * gst_gpu_format_get_subsampling:
 * @format: a format
 * @horizontal: (out): the pixels in a row that share a chroma sample, 1, 2 or 4
 * @vertical: (out): the rows that do, 1, 2 or 4
 *
 * Tells how the chroma is subsampled.
 */
void
gst_gpu_format_get_subsampling (const GstGpuFormat *format, guint *horizontal, guint *vertical)
{
  g_return_if_fail (format && horizontal && vertical);

  *horizontal = 1U << format->components[1].sub_x;
  *vertical = 1U << format->components[1].sub_y;
}

guint
gst_gpu_format_get_sample_size (const GstGpuFormat *format)
{
  if (format->packing && !gst_gpu_format_is_swapped (format))
    return 1;
  return gst_gpu_number_type_of (format->type)->bits / 8;
}

/* The bytes that a cell's samples take once they are unpacked. */
static guint
get_unpacked_cell_size (const GstGpuFormat *format)
{
  return format->packing->n_samples * gst_gpu_format_get_sample_size (format->unpacked);
}

guint
gst_gpu_format_get_column_grid (const GstGpuFormat *format)
{
  /* A view of UYVP must be cut short exactly where its image is, and that goes by eight pixels. */
  guint shared =
      format->video_format == GST_VIDEO_FORMAT_UYVP ? 8 : 1U << format->components[1].sub_x;
  guint grid = shared;

  while (format->packing && grid * format->components[0].step % get_unpacked_cell_size (format))
    grid += shared;
  return grid;
}

void
gst_gpu_format_get_nominal_range (const GstGpuFormat *format, gdouble range[2])
{
  range[0] = format->type == GST_GPU_DATA_TYPE_INT8 ? -128 : 0;
  range[1] = range[0] + (format->depth ? (1 << format->depth) - 1 : 1);
}

void
gst_gpu_format_get_plane_size (
    const GstGpuFormat *format, guint plane, gint width, gint height, gsize *row_size, gsize *rows)
{
  *row_size = *rows = 0;
  for (guint c = 0; c < G_N_ELEMENTS (format->components); c++) {
    const GstGpuComponent *component = &format->components[c];

    if (component->step && component->plane == plane) {
      *row_size =
          MAX (*row_size, (gsize) GST_VIDEO_SUB_SCALE (component->sub_x, width) * component->step);
      *rows = GST_VIDEO_SUB_SCALE (component->sub_y, height);
    }
  }
  if (!format->packing)
    return;

  gsize unpacked = get_unpacked_cell_size (format);
  *row_size = (*row_size + unpacked - 1) / unpacked * format->packing->size;

  /* At some odd widths, GStreamer's rows of UYVP and NV12_10LE32 end before their last cell does.
   */
  GstVideoInfo stock;
  if (!gst_gpu_format_is_swapped (format) &&
      gst_video_info_set_format (&stock, format->video_format, width, 1))
    *row_size = MIN (*row_size, (gsize) stock.stride[plane]);
}

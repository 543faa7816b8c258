/* Describes a tensor from its caps' type and dimensions.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "tensor.h"

#include "base/error.h"
#include "image-info.h"

/* Width, height, channels and batch. */
#define PICTURE_DIMENSIONS 4

static const gint channel_counts[] = {
  [GST_GPU_CHANNELS_RGB] = 3,
  [GST_GPU_CHANNELS_BGR] = 3,
  [GST_GPU_CHANNELS_RGBA] = 4,
  [GST_GPU_CHANNELS_GRAY] = 1,
};

guint
gst_gpu_tensor_read_dimensions (
    const GstStructure *structure, gint sizes[GST_GPU_MOST_DIMENSIONS], GError **error)
{
  const gchar *text = gst_structure_get_string (structure, "dimensions");

  if (!text || !*text)
    return gst_gpu_refuse (error, "the caps do not give the type and dimensions of one tensor");

  g_auto (GStrv) parts = g_strsplit (text, ":", GST_GPU_MOST_DIMENSIONS);
  guint count = g_strv_length (parts);
  for (guint i = 0; i < GST_GPU_MOST_DIMENSIONS; i++) {
    gint64 size = 1;

    if (i < count &&
        !g_ascii_string_to_signed (g_strstrip (parts[i]), 10, 1, G_MAXINT, &size, NULL))
      return gst_gpu_refuse (error, "the tensor's dimensions, %s, are unusable", text);
    sizes[i] = (gint) size;
  }
  return MAX (count, PICTURE_DIMENSIONS);
}

static const GstGpuFormat *
find_format (const GstStructure *structure, GstGpuLayout layout, GstGpuChannels channels)
{
  g_autofree gchar *suffix = g_strconcat ("-", gst_structure_get_string (structure, "types"), NULL);

  for (GstGpuDataType type = 0; type <= GST_GPU_DATA_TYPE_INT8; type++) {
    const GstGpuFormat *format = gst_gpu_format_for_tensor (layout, channels, type);

    if (g_str_has_suffix (format->name, suffix))
      return format;
  }
  return NULL;
}

static gint
count_channels (const gint *sizes, GstGpuLayout layout)
{
  return sizes[layout == GST_GPU_LAYOUT_NHWC ? 0 : 2];
}

static gboolean
describe (GstGpuImageInfo *info, const GstStructure *structure, const gint *sizes,
    GstGpuLayout layout, GstGpuChannels channels, GError **error)
{
  const gint *picture = sizes + (layout == GST_GPU_LAYOUT_NHWC);

  for (guint i = PICTURE_DIMENSIONS; i < GST_GPU_MOST_DIMENSIONS; i++) {
    if (sizes[i] != 1)
      return gst_gpu_refuse (error, "the tensor has more than four dimensions");
  }
  if (count_channels (sizes, layout) != channel_counts[channels])
    return gst_gpu_refuse (error, "the tensor has %d channels, not %d",
        count_channels (sizes, layout), channel_counts[channels]);
  if (!gst_gpu_image_info_init (
          info, find_format (structure, layout, channels), picture[0], picture[1], error))
    return FALSE;
  info->batch = sizes[3];
  return gst_gpu_image_info_check (info, error);
}

gboolean
gst_gpu_tensor_guess_info (GstGpuImageInfo *info, const GstStructure *structure, GError **error)
{
  gint sizes[GST_GPU_MOST_DIMENSIONS] = { 0 };

  if (!gst_gpu_tensor_read_dimensions (structure, sizes, error))
    return FALSE;
  for (GstGpuLayout layout = GST_GPU_LAYOUT_NCHW; layout <= GST_GPU_LAYOUT_NHWC; layout++) {
    for (GstGpuChannels channels = 0; channels < G_N_ELEMENTS (channel_counts); channels++) {
      if (count_channels (sizes, layout) == channel_counts[channels])
        return describe (info, structure, sizes, layout, channels, error);
    }
  }
  return gst_gpu_refuse (error, "the tensor does not have 1, 3 or 4 channels");
}

/**
 * gst_gpu_image_info_from_tensor_caps:
 * @info: (out caller-allocates): the description to fill
 * @caps: fixed `other/tensors` caps
 * @layout: the order of the tensor's dimensions
 * @channels: its channels and their order
 * @error: what is missing or does not fit
 *
 * Like gst_gpu_image_info_from_caps(), with the two things that a tensor's caps leave unsaid.
 *
 * Returns: whether the caps can describe such a tensor
 */
gboolean
gst_gpu_image_info_from_tensor_caps (GstGpuImageInfo *info, const GstCaps *caps,
    GstGpuLayout layout, GstGpuChannels channels, GError **error)
{
  gint sizes[GST_GPU_MOST_DIMENSIONS] = { 0 };

  g_return_val_if_fail (info && GST_IS_CAPS (caps), FALSE);
  g_return_val_if_fail (
      layout <= GST_GPU_LAYOUT_NHWC && channels < G_N_ELEMENTS (channel_counts), FALSE);

  const GstStructure *structure =
      gst_caps_is_fixed (caps) ? gst_caps_get_structure (caps, 0) : NULL;
  if (!structure || !gst_structure_has_name (structure, GST_GPU_TENSOR_MEDIA_TYPE))
    return gst_gpu_refuse (error, "the caps are not the fixed caps of a tensor");
  return gst_gpu_tensor_read_dimensions (structure, sizes, error) &&
      describe (info, structure, sizes, layout, channels, error);
}

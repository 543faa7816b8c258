/* Chooses a tensor's type and dimensions from the settings and downstream's caps.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "tensor-caps.h"

static const gint channel_counts[] = { [GST_GPU_CHANNELS_RGB] = 3,
  [GST_GPU_CHANNELS_BGR] = 3,
  [GST_GPU_CHANNELS_RGBA] = 4,
  [GST_GPU_CHANNELS_GRAY] = 1 };
static const gchar *const type_names[] = { [GST_GPU_DATA_TYPE_FLOAT32] = "float32",
  [GST_GPU_DATA_TYPE_FLOAT16] = "float16",
  [GST_GPU_DATA_TYPE_UINT8] = "uint8",
  [GST_GPU_DATA_TYPE_INT8] = "int8" };

static gboolean
may_be (GstGpuChoice choice, gint value)
{
  return !choice.set || choice.value == value;
}

GstCaps *
gst_gpu_tensor_caps_new (const GstGpuSettings *settings)
{
  GstCaps *caps = gst_caps_from_string (
      GST_GPU_TENSOR_MEDIA_TYPE ", format=static, num_tensors=1, types={ float32, float16, uint8, "
                                "int8 }, framerate=" GST_VIDEO_FPS_RANGE);

  if (settings && settings->data_type.set)
    gst_caps_set_simple (caps, "types", G_TYPE_STRING, type_names[settings->data_type.value], NULL);
  return caps;
}

/* Takes the first layout and channels, the defaults foremost, that fit the caps and the settings.
 */
gboolean
gst_gpu_tensor_get_info (const GstCaps *caps, const GstGpuSettings *settings, GstGpuImageInfo *info)
{
  for (GstGpuChannels channels = 0; channels < G_N_ELEMENTS (channel_counts); channels++) {
    for (GstGpuLayout layout = GST_GPU_LAYOUT_NCHW; layout <= GST_GPU_LAYOUT_NHWC; layout++) {
      GstGpuImageInfo found;

      if (may_be (settings->layout, layout) && may_be (settings->channels, channels) &&
          gst_gpu_image_info_from_tensor_caps (&found, caps, layout, channels, NULL) &&
          (!settings->width || settings->width == found.width) &&
          (!settings->height || settings->height == found.height)) {
        *info = found;
        return TRUE;
      }
    }
  }
  return FALSE;
}

static void
set_dimensions (
    GstStructure *structure, const GstGpuSettings *settings, gint width, gint height, gint batch)
{
  gint channels = channel_counts[settings->channels.value];

  width = settings->width ? settings->width : width;
  height = settings->height ? settings->height : height;
  g_autofree gchar *text = settings->layout.value == GST_GPU_LAYOUT_NCHW
      ? g_strdup_printf ("%d:%d:%d:%d", width, height, channels, batch)
      : g_strdup_printf ("%d:%d:%d:%d", channels, width, height, batch);
  gst_structure_set (structure, "dimensions", G_TYPE_STRING, text, NULL);
}

GstCaps *
gst_gpu_tensor_fixate (
    const GstStructure *offer, const GstGpuSettings *settings, gint width, gint height, gint batch)
{
  const GValue *dimensions = gst_structure_get_value (offer, "dimensions");
  gboolean list = dimensions && GST_VALUE_HOLDS_LIST (dimensions);

  for (guint i = 0; i < (list ? gst_value_list_get_size (dimensions) : 1); i++) {
    GstStructure *structure = gst_structure_copy (offer);
    GstGpuImageInfo info;

    if (list)
      gst_structure_set_value (structure, "dimensions", gst_value_list_get_value (dimensions, i));
    else if (!dimensions)
      set_dimensions (structure, settings, width, height, batch);
    gst_structure_fixate_field_string (structure, "types", type_names[settings->data_type.value]);
    gst_structure_fixate_field_nearest_fraction (structure, "framerate", 0, 1);
    gst_structure_fixate (structure);

    g_autoptr (GstCaps) caps = gst_caps_new_full (structure, NULL);
    if (gst_gpu_tensor_get_info (caps, settings, &info) && info.batch == batch)
      return g_steal_pointer (&caps);
  }
  return NULL;
}

gboolean
gst_gpu_format_suits_settings (const GstGpuFormat *format, gconstpointer data)
{
  const GstGpuSettings *settings = data;

  if (!may_be (settings->data_type, gst_gpu_format_get_data_type (format)))
    return FALSE;
  if (!settings->layout.set && !settings->channels.set)
    return TRUE;

  for (GstGpuChannels channels = 0; channels < G_N_ELEMENTS (channel_counts); channels++) {
    for (GstGpuLayout layout = GST_GPU_LAYOUT_NCHW; layout <= GST_GPU_LAYOUT_NHWC; layout++) {
      if (may_be (settings->layout, layout) && may_be (settings->channels, channels) &&
          gst_gpu_format_has_tensor_layout (format, layout, channels))
        return TRUE;
    }
  }
  return FALSE;
}

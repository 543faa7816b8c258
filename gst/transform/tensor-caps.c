/* Chooses a tensor's type and dimensions from the settings and downstream's caps.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "tensor-caps.h"

static gboolean
may_be (GstGpuChoice choice, gint value)
{
  return !choice.set || choice.value == value;
}

GstCaps *
gst_gpu_tensor_caps_new (const GstGpuSettings *settings)
{
  GstCaps *caps = gst_caps_new_empty ();

  for (GstGpuDataType type = 0; type <= GST_GPU_DATA_TYPE_INT8; type++) {
    if (!settings || may_be (settings->data_type, type))
      gst_caps_append_structure (caps,
          gst_structure_new (GST_GPU_TENSOR_MEDIA_TYPE, "format", G_TYPE_STRING, "static",
              "num_tensors", G_TYPE_INT, 1, "types", G_TYPE_STRING,
              gst_gpu_data_type_to_string (type), "framerate", GST_TYPE_FRACTION_RANGE, 0, 1,
              G_MAXINT, 1, NULL));
  }
  return caps;
}

GstCaps *
gst_gpu_tensor_caps_new_template (void)
{
  return gst_caps_simplify (gst_gpu_tensor_caps_new (NULL));
}

GstCaps *
gst_gpu_tensor_caps_ask_peer (GstPad *pad, GstCaps *ours)
{
  g_autoptr (GstCaps) theirs = gst_pad_peer_query_caps (pad, NULL);

  return gst_caps_intersect_full (theirs, ours, GST_CAPS_INTERSECT_FIRST);
}

/* Takes the first layout and channels, the defaults foremost, that fit the caps and the settings.
 */
gboolean
gst_gpu_tensor_get_info (const GstCaps *caps, const GstGpuSettings *settings, GstGpuImageInfo *info)
{
  for (GstGpuChannels channels = 0; channels <= GST_GPU_CHANNELS_GRAY; channels++) {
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

/* Sets none if there can be no such tensor. */
static void
set_dimensions (
    GstStructure *structure, const GstGpuSettings *settings, gint width, gint height, gint batch)
{
  GstGpuTensorInfo tensor;

  if (!gst_gpu_tensor_info_init_pictures (&tensor, settings->layout.value, settings->channels.value,
          settings->data_type.value, settings->width ? settings->width : width,
          settings->height ? settings->height : height, batch, NULL))
    return;

  g_autoptr (GstCaps) caps = gst_gpu_caps_new_for_tensors (&tensor, 1);
  gst_structure_set_value (structure, "dimensions",
      gst_structure_get_value (gst_caps_get_structure (caps, 0), "dimensions"));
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
    gst_structure_fixate_field_string (
        structure, "types", gst_gpu_data_type_to_string (settings->data_type.value));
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

  for (GstGpuChannels channels = 0; channels <= GST_GPU_CHANNELS_GRAY; channels++) {
    for (GstGpuLayout layout = GST_GPU_LAYOUT_NCHW; layout <= GST_GPU_LAYOUT_NHWC; layout++) {
      if (may_be (settings->layout, layout) && may_be (settings->channels, channels) &&
          gst_gpu_format_has_tensor_layout (format, layout, channels))
        return TRUE;
    }
  }
  return FALSE;
}

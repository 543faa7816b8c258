/* Installs, stores and checks gpubatch's properties.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "batch-settings.h"

#define DEFAULT_REGION_SLOTS 16
#define MOST_SLOTS G_MAXUINT16

enum
{
  PROP_SOURCE = GST_GPU_SETTINGS_N_PROPERTIES,
  PROP_BATCH_SIZE,
  N_PROPERTIES,
};

G_STATIC_ASSERT (N_PROPERTIES == GST_GPU_BATCH_SETTINGS_N_PROPERTIES);

void
gst_gpu_batch_settings_install_properties (GObjectClass *klass)
{
  static const GEnumValue sources[] = {
    { GST_GPU_BATCH_SOURCE_FRAMES, "A slot for each pad", "frames" },
    { GST_GPU_BATCH_SOURCE_REGIONS, "A slot for each object", "regions" },
    { 0 },
  };

  gst_gpu_settings_install_resize_properties (klass);
  gst_gpu_settings_install_normalize_properties (klass, TRUE);
  g_object_class_install_property (klass, PROP_SOURCE,
      g_param_spec_enum ("source", "Source",
          "What fills the slots: each pad's frame, in pad order, or each object of those frames, "
          "in as many tensors as it takes",
          gst_gpu_register_enum ("GstGpuBatchSource", sources), GST_GPU_BATCH_SOURCE_FRAMES,
          GST_GPU_PARAM_FLAGS));
  g_object_class_install_property (klass, PROP_BATCH_SIZE,
      g_param_spec_uint ("batch-size", "Batch size",
          "The number of slots; 0 is the number of pads at the first batch, or 16 with "
          "source=regions",
          0, G_MAXUINT, 0, GST_GPU_PARAM_FLAGS));
}

void
gst_gpu_batch_settings_init (GstGpuBatchSettings *settings)
{
  *settings = (GstGpuBatchSettings){ .source = GST_GPU_BATCH_SOURCE_FRAMES };
  gst_gpu_settings_init (&settings->transform);
}

gboolean
gst_gpu_batch_settings_set_property (GstGpuBatchSettings *settings, guint id, const GValue *value)
{
  if (id == PROP_SOURCE)
    settings->source = g_value_get_enum (value);
  else if (id == PROP_BATCH_SIZE)
    settings->batch_size = g_value_get_uint (value);
  else
    return gst_gpu_settings_set_property (&settings->transform, id, value);
  return TRUE;
}

gboolean
gst_gpu_batch_settings_get_property (const GstGpuBatchSettings *settings, guint id, GValue *value)
{
  if (id == PROP_SOURCE)
    g_value_set_enum (value, (gint) settings->source);
  else if (id == PROP_BATCH_SIZE)
    g_value_set_uint (value, settings->batch_size);
  else
    return gst_gpu_settings_get_property (&settings->transform, id, value);
  return TRUE;
}

gboolean
gst_gpu_batch_settings_get_options (
    const GstGpuBatchSettings *settings, GstGpuTransformOptions *options, GError **error)
{
  if (settings->batch_size > MOST_SLOTS)
    return gst_gpu_refuse_property (error, "batch-size must be at most %d", MOST_SLOTS);
  if (settings->transform.width == 0 || settings->transform.height == 0)
    return gst_gpu_refuse_property (error, "width and height must both be set");
  return gst_gpu_settings_get_options (
      &settings->transform, GST_VIDEO_ORIENTATION_IDENTITY, options, error);
}

guint
gst_gpu_batch_settings_count_slots (const GstGpuBatchSettings *settings, guint n_pads)
{
  if (settings->batch_size > 0)
    return settings->batch_size;
  return settings->source == GST_GPU_BATCH_SOURCE_REGIONS ? DEFAULT_REGION_SLOTS : n_pads;
}

/* Describes and checks gpubatch's properties.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "batch-settings.h"

#define DEFAULT_REGION_SLOTS 16
#define MOST_SLOTS G_MAXUINT16

#define MEMBER(name) GST_GPU_MEMBER (GstGpuBatchSettings, name)

void
gst_gpu_batch_settings_install_properties (gpointer klass, gsize offset)
{
  static const GEnumValue sources[] = {
    { GST_GPU_BATCH_SOURCE_FRAMES, "A slot for each pad", "frames" },
    { GST_GPU_BATCH_SOURCE_REGIONS, "A slot for each object", "regions" },
    { 0 },
  };
  const GstGpuProperty table[] = {
    { MEMBER (source),
        g_param_spec_enum ("source", "Source",
            "What fills the slots: each pad's frame, in pad order, or each object of those frames, "
            "in as many tensors as it takes",
            gst_gpu_register_enum ("GstGpuBatchSource", sources), GST_GPU_BATCH_SOURCE_FRAMES,
            GST_GPU_PARAM_FLAGS),
        .renegotiates = TRUE },
    { MEMBER (batch_size),
        g_param_spec_uint ("batch-size", "Batch size",
            "The number of slots; 0 is the number of pads at the first batch, or 16 with "
            "source=regions",
            0, G_MAXUINT, 0, GST_GPU_PARAM_FLAGS),
        .renegotiates = TRUE },
  };

  gst_gpu_properties_install (klass, offset, table, G_N_ELEMENTS (table));
  gst_gpu_settings_install_properties (klass, offset + offsetof (GstGpuBatchSettings, transform),
      GST_GPU_SETTINGS_RESIZE | GST_GPU_SETTINGS_NORMALIZE | GST_GPU_SETTINGS_FIXED_SIZE);
  gst_gpu_selection_install_properties (klass, offset + offsetof (GstGpuBatchSettings, selection));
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

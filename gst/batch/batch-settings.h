/* gpubatch's properties: the transform's, and those that say what the slots hold.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "transform/settings.h"

/* A class's own property ids start here. */
#define GST_GPU_BATCH_SETTINGS_N_PROPERTIES (GST_GPU_SETTINGS_N_PROPERTIES + 2)

typedef enum
{
  GST_GPU_BATCH_SOURCE_FRAMES,
  GST_GPU_BATCH_SOURCE_REGIONS,
} GstGpuBatchSource;

/* A plain value, as the user set it and not yet checked. */
typedef struct
{
  GstGpuSettings transform;
  GstGpuBatchSource source;
  guint batch_size;
} GstGpuBatchSettings;

/* The class must implement GstVideoDirection. */
void gst_gpu_batch_settings_install_properties (GObjectClass *klass);

void gst_gpu_batch_settings_init (GstGpuBatchSettings *settings);

/* These return whether the id is one of the settings. */
gboolean gst_gpu_batch_settings_set_property (
    GstGpuBatchSettings *settings, guint id, const GValue *value);
gboolean gst_gpu_batch_settings_get_property (
    const GstGpuBatchSettings *settings, guint id, GValue *value);

/* Checks the settings and gives the transform's options, for a stream with no orientation tag. */
gboolean gst_gpu_batch_settings_get_options (
    const GstGpuBatchSettings *settings, GstGpuTransformOptions *options, GError **error);

/* The slots in a tensor, if the first batch had `n_pads`. */
guint gst_gpu_batch_settings_count_slots (const GstGpuBatchSettings *settings, guint n_pads);

/* gpubatch's properties: the transform's, and those that say what the slots hold.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "common/selection.h"
#include "transform/settings.h"

typedef enum
{
  GST_GPU_BATCH_SOURCE_FRAMES,
  GST_GPU_BATCH_SOURCE_REGIONS,
} GstGpuBatchSource;

/* As the user set them, usable or not. */
typedef struct
{
  GstGpuSettings transform;
  GstGpuSelection selection;
  GstGpuBatchSource source;
  guint batch_size;
} GstGpuBatchSettings;

/* `offset` is that of the settings in the instance. The class must implement GstVideoDirection. */
void gst_gpu_batch_settings_install_properties (gpointer klass, gsize offset);

/* Checks the settings and gives the transform's options, for a stream with no orientation tag. */
gboolean gst_gpu_batch_settings_get_options (
    const GstGpuBatchSettings *settings, GstGpuTransformOptions *options, GError **error);

/* The slots in a tensor, if the first batch had `n_pads`. */
guint gst_gpu_batch_settings_count_slots (const GstGpuBatchSettings *settings, guint n_pads);

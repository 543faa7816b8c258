/* How wide the loads of a source's samples may be.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "source.h"

gboolean
gst_gpu_source_has_units (const GstGpuPlanSource *source, gsize unit)
{
  const GstGpuImageInfo *info = &source->info;

  for (guint p = 0; p < info->format->n_planes; p++) {
    gsize row_size, rows;

    gst_gpu_format_get_plane_size (info->format, p, info->width, info->height, &row_size, &rows);
    if ((info->offset[p] | info->stride[p]) % unit ||
        info->offset[p] + (rows - 1) * info->stride[p] + GST_ROUND_UP_N (row_size, unit) >
            source->capacity)
      return FALSE;
  }
  return TRUE;
}

gboolean
gst_gpu_image_info_is_within_4_gib (const GstGpuImageInfo *info)
{
  for (guint p = 0; p < info->format->n_planes; p++) {
    if (info->offset[p] + (guint64) info->stride[p] * info->height > G_MAXUINT32)
      return FALSE;
  }
  return TRUE;
}

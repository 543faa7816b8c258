/* Chroma sites, fields and crops, as the transform and the warp both take them.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "sampling.h"

#include "base/error.h"

/* Fewer rows than this cannot give both fields a row of 4:2:0's chroma. */
#define LEAST_INTERLEAVED_ROWS 4

GpuAddress
gst_gpu_get_address (const GstGpuImageInfo *info, gint component)
{
  const GstGpuComponent *layout = &info->format->components[component];

  return (GpuAddress){ (gpu_long) (info->offset[layout->plane] + layout->offset), layout->step,
    info->stride[layout->plane] };
}

GstGpuSiting
gst_gpu_get_siting (const GstGpuImageInfo *info, gint component, gint axis)
{
  const GstGpuComponent *layout = &info->format->components[component];
  gint sub = axis == 0 ? layout->sub_x : layout->sub_y;
  guint flag = axis == 0 ? GST_VIDEO_CHROMA_SITE_H_COSITED : GST_VIDEO_CHROMA_SITE_V_COSITED;

  return (GstGpuSiting){ sub, sub && (info->chroma_site & flag) };
}

gboolean
gst_gpu_can_keep_fields (gint source_sub_y, gint source_rows, gint destination_rows)
{
  return MIN (source_rows, destination_rows) >= LEAST_INTERLEAVED_ROWS &&
      source_rows >= 2 << source_sub_y;
}

gboolean
gst_gpu_resolve_crop (const GstGpuImageInfo *info, const GstVideoRectangle *crop,
    GstVideoRectangle *part, GError **error)
{
  *part = crop && crop->w != 0 ? *crop : (GstVideoRectangle){ 0, 0, info->width, info->height };
  if (part->x < 0 || part->y < 0 || part->w < 1 || part->h < 1 || part->w > info->width - part->x ||
      part->h > info->height - part->y)
    return gst_gpu_refuse (error, "the crop %d,%d %dx%d is not inside the %dx%d image", part->x,
        part->y, part->w, part->h, info->width, info->height);
  return TRUE;
}

/* Reads a crop meta, and clips it to the frame.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "crop-meta.h"

gboolean
gst_gpu_get_visible_part (
    GstBuffer *buffer, const GstGpuImageInfo *info, GstVideoRectangle *part, GError **error)
{
  const GstVideoCropMeta *meta = gst_buffer_get_video_crop_meta (buffer);
  guint width = info->width, height = info->height;

  *part = (GstVideoRectangle){ 0, 0, info->width, info->height };
  if (!meta)
    return TRUE;
  if (meta->x >= width || meta->y >= height || meta->width == 0 || meta->height == 0) {
    g_set_error (error, GST_GPU_ERROR, GST_GPU_ERROR_INVALID,
        "the buffer's crop meta, %ux%u at %u,%u, shows nothing of the %ux%u frame", meta->width,
        meta->height, meta->x, meta->y, width, height);
    return FALSE;
  }
  *part = (GstVideoRectangle){ (gint) meta->x, (gint) meta->y,
    (gint) MIN (meta->width, width - meta->x), (gint) MIN (meta->height, height - meta->y) };
  return TRUE;
}

gboolean
gst_gpu_copy_visible_part (GstGpuTransform *transform, GstBuffer *buffer, GstGpuImage *in,
    GstGpuImage *out, GstGpuGeometry *geometry, GError **error)
{
  const GstGpuImageInfo *info = gst_gpu_image_get_info (in);
  GstGpuTransformInput source = { in };
  GstGpuTransformOptions options;

  gst_gpu_transform_options_init (&options);
  return gst_gpu_get_visible_part (buffer, info, &source.crop, error) &&
      gst_gpu_transform_run (transform, &options, &source, 1, out, error) &&
      gst_gpu_transform_options_get_geometry (
          &options, info, &source.crop, gst_gpu_image_get_info (out), geometry, error);
}

static gboolean
intersect (gint *start, gint *size, gint other_start, gint other_size)
{
  gint64 end = MIN ((gint64) *start + *size, (gint64) other_start + other_size);

  *start = MAX (*start, other_start);
  *size = (gint) MAX (end - *start, 0);
  return *size > 0;
}

gboolean
gst_gpu_clip_to_part (GstVideoRectangle *box, const GstVideoRectangle *part)
{
  return intersect (&box->x, &box->w, part->x, part->w) &&
      intersect (&box->y, &box->h, part->y, part->h);
}

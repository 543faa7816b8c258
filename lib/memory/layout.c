/* Finds where a buffer's pixels lie, and checks that against the buffer.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "layout.h"

#include "kinds/kind.h"

#include <string.h>

static const gchar *
get_format_name (GstVideoFormat format)
{
  g_autoptr (GEnumClass) formats = g_type_class_ref (GST_TYPE_VIDEO_FORMAT);

  return format && g_enum_get_value (formats, (gint) format) ? gst_video_format_to_string (format)
                                                             : "unknown";
}

static gboolean
read_video_meta (GstGpuImageInfo *info, GstBuffer *buffer, const GstVideoMeta *meta, GError **error)
{
  GstVideoFormat format = info->format->video_format;

  /* Under a crop meta the caps have the crop's size, and the video meta the frame's. */
  if ((meta->width != (guint) info->width || meta->height != (guint) info->height) &&
      gst_buffer_get_video_crop_meta (buffer)) {
    info->width = (gint) MIN (meta->width, G_MAXINT);
    info->height = (gint) MIN (meta->height, G_MAXINT);
  }
  if ((format != GST_VIDEO_FORMAT_UNKNOWN && meta->format != format) ||
      meta->n_planes < info->format->n_planes || meta->width < (guint) info->width ||
      meta->height < (guint) info->height)
    return gst_gpu_refuse (error,
        "the buffer's video meta has %u planes of %s %ux%u, and its caps say %s %dx%d",
        meta->n_planes, get_format_name (meta->format), meta->width, meta->height,
        info->format->name, info->width, info->height);
  memcpy (info->offset, meta->offset, info->format->n_planes * sizeof *info->offset);
  memcpy (info->stride, meta->stride, info->format->n_planes * sizeof *info->stride);
  return TRUE;
}

gboolean
gst_gpu_read_next_layout (
    GstBuffer *buffer, GstGpuImageInfo *info, GstGpuGoodLayout *last, GError **error)
{
  const GstVideoMeta *meta = gst_buffer_get_video_meta (buffer);

  if (meta && !read_video_meta (info, buffer, meta, error))
    return FALSE;
  const GstGpuMemoryKind *kind = meta ? NULL : gst_gpu_get_buffer_kind (buffer);
  if (kind && kind->get_layout)
    kind->get_layout (gst_buffer_peek_memory (buffer, 0), info);

  gsize size = gst_buffer_get_size (buffer);
  if (size == last->size && last->info.format && gst_gpu_image_info_is_equal (info, &last->info))
    return TRUE;
  if (!gst_gpu_image_info_check (info, error) ||
      !gst_gpu_image_info_check_bounds (info, size, error))
    return FALSE;
  *last = (GstGpuGoodLayout){ *info, size };
  return TRUE;
}

gboolean
gst_gpu_read_layout (GstBuffer *buffer, GstGpuImageInfo *info, GError **error)
{
  return gst_gpu_read_next_layout (buffer, info, &(GstGpuGoodLayout){ .size = 0 }, error);
}

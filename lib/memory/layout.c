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

/**
 * gst_gpu_buffer_get_uncropped_size:
 * @buffer: a frame
 * @width: (inout): the width in its caps, which becomes that of the whole frame
 * @height: (inout): the same for its height
 *
 * Under a #GstVideoCropMeta the caps may have the crop's size, while images and objects count in
 * the whole frame that the #GstVideoMeta describes. Without both metas this changes nothing.
 */
void
gst_gpu_buffer_get_uncropped_size (GstBuffer *buffer, gint *width, gint *height)
{
  g_return_if_fail (GST_IS_BUFFER (buffer) && width && height);

  const GstVideoMeta *meta =
      gst_buffer_get_video_crop_meta (buffer) ? gst_buffer_get_video_meta (buffer) : NULL;

  if (meta) {
    *width = (gint) MIN (meta->width, G_MAXINT);
    *height = (gint) MIN (meta->height, G_MAXINT);
  }
}

static gboolean
read_video_meta (GstGpuImageInfo *info, GstBuffer *buffer, const GstVideoMeta *meta, GError **error)
{
  GstVideoFormat format = info->format->video_format;

  if (meta->width != (guint) info->width || meta->height != (guint) info->height)
    gst_gpu_buffer_get_uncropped_size (buffer, &info->width, &info->height);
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

/* Adds overlay rectangles to a draw list.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "list.h"
#include "format/overlay.h"

#include <string.h>

static gboolean
copy_to_atlas (GstGpuAtlas *atlas, GstBuffer *pixels, gint *offset, GError **error)
{
  const GstVideoMeta *layout = gst_buffer_get_video_meta (pixels);
  gsize row_size = (gsize) layout->width * GST_GPU_OVERLAY_PIXEL_SIZE;
  GstMapInfo map;

  if (layout->width - 1 >= GST_GPU_MAX_SIZE || layout->height - 1 >= GST_GPU_MAX_SIZE)
    return gst_gpu_refuse (error, "a picture of %ux%u pixels is beyond the limit of %d on a side",
        layout->width, layout->height, GST_GPU_MAX_SIZE);
  if (!gst_gpu_overlay_pixels_are_usable (pixels) || !gst_buffer_map (pixels, &map, GST_MAP_READ))
    return gst_gpu_refuse (error,
        "cannot read a picture of %ux%u pixels with a stride of %d from %" G_GSIZE_FORMAT " bytes",
        layout->width, layout->height, layout->stride[0], gst_buffer_get_size (pixels));

  guint8 *data = gst_gpu_atlas_append (atlas, row_size * layout->height, offset, error);
  for (gsize row = 0; data && row < layout->height; row++)
    memcpy (
        data + row * row_size, map.data + layout->offset[0] + row * layout->stride[0], row_size);
  gst_buffer_unmap (pixels, &map);
  return data != NULL;
}

/**
 * gst_gpu_draw_list_add_picture:
 * @list: a list
 * @picture: the pixels, where they go and their global alpha
 *
 * Adds a picture, scaled bilinearly to its render rectangle. It is uploaded once for each sequence
 * number, and the list keeps no reference to it.
 */
void
gst_gpu_draw_list_add_picture (GstGpuDrawList *list, GstVideoOverlayRectangle *picture)
{
  g_return_if_fail (GST_IS_GPU_DRAW_LIST (list) && GST_IS_VIDEO_OVERLAY_RECTANGLE (picture));

  GstVideoOverlayFormatFlags flags = gst_video_overlay_rectangle_get_flags (picture);
  gint kind = flags & GST_VIDEO_OVERLAY_FORMAT_FLAG_PREMULTIPLIED_ALPHA ? GPU_DRAW_PREMULTIPLIED
                                                                        : GPU_DRAW_PICTURE;
  gfloat alpha = gst_video_overlay_rectangle_get_global_alpha (picture);
  guint width, height;
  gint x, y;

  gst_video_overlay_rectangle_get_render_rectangle (picture, &x, &y, &width, &height);
  GpuDrawItem *item =
      alpha > 0 ? gst_gpu_draw_list_append (list, kind, x, y, width, height, 0) : NULL;
  if (!item)
    return;

  /* With its own flags, an RGB picture comes back as it is. */
  GstBuffer *pixels = gst_video_overlay_rectangle_get_pixels_unscaled_argb (
      picture, flags | GST_VIDEO_OVERLAY_FORMAT_FLAG_GLOBAL_ALPHA);
  gpointer key = GUINT_TO_POINTER (gst_video_overlay_rectangle_get_seqnum (picture)), known;
  gint offset = 0;

  if (g_hash_table_lookup_extended (list->pictures, key, NULL, &known))
    offset = GPOINTER_TO_INT (known);
  else if (copy_to_atlas (&list->atlas, pixels, &offset, gst_gpu_draw_list_get_error_slot (list)))
    g_hash_table_insert (list->pictures, key, GINT_TO_POINTER (offset));
  else
    return;

  const GstVideoMeta *layout = gst_buffer_get_video_meta (pixels);
  gdouble du = (gdouble) layout->width / width, dv = (gdouble) layout->height / height;
  item->as.picture = (GpuDrawPicture){
    .offset = offset,
    .width = (gshort) layout->width,
    .height = (gshort) layout->height,
    .u = (gfloat) ((item->box.x0 + 0.5 - x) * du - 0.5),
    .v = (gfloat) ((item->box.y0 + 0.5 - y) * dv - 0.5),
    .du = (gfloat) du,
    .dv = (gfloat) dv,
    .alpha = alpha,
  };
}

/* Checks the pixels of an overlay rectangle.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "overlay.h"

gboolean
gst_gpu_overlay_pixels_are_usable (GstBuffer *pixels)
{
  const GstVideoMeta *layout = gst_buffer_get_video_meta (pixels);
  gint64 row_size = (gint64) layout->width * GST_GPU_OVERLAY_PIXEL_SIZE;
  gsize size = gst_buffer_get_size (pixels);

  return row_size > 0 && layout->height > 0 && layout->stride[0] >= row_size &&
      layout->offset[0] <= size &&
      (guint64) layout->stride[0] * (layout->height - 1) + row_size <= size - layout->offset[0];
}

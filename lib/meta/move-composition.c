/* Moves, turns and clips the rectangles of an overlay composition.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "format/overlay.h"
#include "move.h"

#include <math.h>
#include <string.h>

/* How one axis of a moved rectangle reads the original's pixels. */
typedef struct
{
  gssize offset;
  gssize step;
  gint length;
} Walk;

/* Of pixels that span `from` to `to` in the output, takes those in `start` to `start + size`. */
static Walk
plan_walk (gdouble from, gdouble to, gint start, gint size, gint length, gssize step, gboolean flip)
{
  gdouble scale = length / (to - from);
  /* Rounding alone takes off up to half an output pixel, which is no reason to cut. */
  gint first = start - from <= 0.5 ? 0 : (gint) MIN (round ((start - from) * scale), length - 1);
  gint end = to - (start + size) <= 0.5
      ? length
      : (gint) CLAMP (round ((start + size - from) * scale), first + 1, length);

  return (Walk){ step * (flip ? length - 1 - first : first), flip ? -step : step, end - first };
}

static GstBuffer *
copy_pixels (GstBuffer *pixels, gsize offset, Walk x, Walk y)
{
  GstMapInfo map;

  if (!gst_buffer_map (pixels, &map, GST_MAP_READ))
    return NULL;

  gsize size = (gsize) x.length * y.length * GST_GPU_OVERLAY_PIXEL_SIZE;
  guint8 *data = g_malloc (size), *next = data;
  const guint8 *first = map.data + offset + x.offset + y.offset;
  for (gint row = 0; row < y.length; row++) {
    for (gint column = 0; column < x.length; column++, next += GST_GPU_OVERLAY_PIXEL_SIZE)
      memcpy (next, first + row * y.step + column * x.step, GST_GPU_OVERLAY_PIXEL_SIZE);
  }
  gst_buffer_unmap (pixels, &map);

  GstBuffer *copy = gst_buffer_new_wrapped (data, size);
  gst_buffer_add_video_meta (copy, GST_VIDEO_FRAME_FLAG_NONE,
      gst_buffer_get_video_meta (pixels)->format, x.length, y.length);
  return copy;
}

static GstVideoOverlayRectangle *
move_rectangle (GstVideoOverlayRectangle *rectangle, const GstGpuGeometry *geometry)
{
  const gdouble *m = geometry->matrix;
  GstVideoRectangle shown;
  guint width, height;
  gint left, top;

  gst_video_overlay_rectangle_get_render_rectangle (rectangle, &left, &top, &width, &height);
  GstGpuBox box = { left, top, (gdouble) left + width, (gdouble) top + height };
  if (!gst_gpu_geometry_map_box (geometry, &box) ||
      !gst_gpu_geometry_clip_box (geometry, &box, &shown))
    return NULL;

  /* Quarter turns and flips turn the pixels too; under any other matrix they fill the bounds. */
  gboolean transpose = m[0] == 0 && m[4] == 0, aligned = transpose || (m[1] == 0 && m[3] == 0);
  GstVideoOverlayFormatFlags flags = gst_video_overlay_rectangle_get_flags (rectangle) |
      GST_VIDEO_OVERLAY_FORMAT_FLAG_GLOBAL_ALPHA;
  GstBuffer *pixels = gst_video_overlay_rectangle_get_pixels_unscaled_raw (rectangle, flags);
  const GstVideoMeta *layout = gst_buffer_get_video_meta (pixels);
  const gint lengths[2] = { (gint) layout->width, (gint) layout->height };
  const gssize steps[2] = { GST_GPU_OVERLAY_PIXEL_SIZE, layout->stride[0] };
  Walk x = plan_walk (box.x1, box.x2, shown.x, shown.w, lengths[transpose], steps[transpose],
      aligned && m[0] + m[1] < 0);
  Walk y = plan_walk (box.y1, box.y2, shown.y, shown.h, lengths[!transpose], steps[!transpose],
      aligned && m[3] + m[4] < 0);

  gboolean whole =
      x.step == steps[0] && y.step == steps[1] && x.length == lengths[0] && y.length == lengths[1];
  /* Pixels that cannot be read go on as they are, for whoever draws them to report. */
  g_autoptr (GstBuffer) moved_pixels = whole || !gst_gpu_overlay_pixels_are_usable (pixels)
      ? gst_buffer_ref (pixels)
      : copy_pixels (pixels, layout->offset[0], x, y);
  if (!moved_pixels)
    return NULL;

  GstVideoOverlayRectangle *moved = gst_video_overlay_rectangle_new_raw (moved_pixels, shown.x,
      shown.y, shown.w, shown.h, gst_video_overlay_rectangle_get_flags (rectangle));
  gst_video_overlay_rectangle_set_global_alpha (
      moved, gst_video_overlay_rectangle_get_global_alpha (rectangle));
  return moved;
}

void
gst_gpu_move_composition (
    GstBuffer *destination, GstVideoOverlayComposition *composition, const GstGpuGeometry *geometry)
{
  g_autoptr (GstVideoOverlayComposition) moved = gst_video_overlay_composition_new (NULL);

  for (guint i = 0; i < gst_video_overlay_composition_n_rectangles (composition); i++) {
    g_autoptr (GstVideoOverlayRectangle) rectangle =
        move_rectangle (gst_video_overlay_composition_get_rectangle (composition, i), geometry);

    if (rectangle)
      gst_video_overlay_composition_add_rectangle (moved, rectangle);
  }
  if (gst_video_overlay_composition_n_rectangles (moved) > 0)
    gst_buffer_add_video_overlay_composition_meta (destination, moved);
}

/* Fonts, and measuring text.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gst/gpu/gpu-prelude.h>

G_BEGIN_DECLS

/**
 * GST_GPU_MAX_TEXT_LENGTH:
 *
 * The most bytes in a text.
 */
#define GST_GPU_MAX_TEXT_LENGTH 65536

/**
 * GST_GPU_MAX_FONT_SIZE:
 *
 * The largest font, in pixels.
 */
#define GST_GPU_MAX_FONT_SIZE 2048

/**
 * GstGpuLineAlignment:
 * @GST_GPU_LINE_ALIGNMENT_START: left, or right in a right-to-left paragraph
 * @GST_GPU_LINE_ALIGNMENT_CENTER: centred
 * @GST_GPU_LINE_ALIGNMENT_END: right, or left in a right-to-left paragraph
 *
 * Where the shorter lines of a text go.
 */
typedef enum
{
  GST_GPU_LINE_ALIGNMENT_START,
  GST_GPU_LINE_ALIGNMENT_CENTER,
  GST_GPU_LINE_ALIGNMENT_END,
} GstGpuLineAlignment;

/**
 * GstGpuTextExtents:
 * @width: the width of the text's lines, in pixels
 * @height: their height
 * @baseline: from the top to the first line's baseline
 *
 * Pango's logical extents. Ink and outlines may reach a little beyond them.
 */
typedef struct
{
  gint width;
  gint height;
  gint baseline;

  /*< private >*/
  gpointer _gst_reserved[GST_PADDING];
} GstGpuTextExtents;

/**
 * GstGpuFont:
 *
 * A font at one size with its fall-backs, and a bounded cache of the texts that Pango has shaped
 * with it. It needs no device. Use it from one thread at a time and, for speed, with one draw list.
 */
#define GST_TYPE_GPU_FONT (gst_gpu_font_get_type ())
GST_GPU_API
G_DECLARE_FINAL_TYPE (GstGpuFont, gst_gpu_font, GST, GPU_FONT, GObject)

GST_GPU_API
GstGpuFont *gst_gpu_font_new (
    const gchar *description, const gchar *file, gdouble scale, GError **error);

GST_GPU_API
GstGpuFont *gst_gpu_font_new_full (const gchar *description, const gchar *file, gdouble scale,
    gdouble min_size, gdouble pixel_aspect_ratio, GError **error);

GST_GPU_API
gboolean gst_gpu_font_is_substitute (GstGpuFont *font);

GST_GPU_API
void gst_gpu_font_set_wrap (GstGpuFont *font, gint width, GstGpuLineAlignment alignment);

GST_GPU_API
gboolean gst_gpu_font_measure (GstGpuFont *font, const gchar *text, gboolean markup,
    GstGpuTextExtents *extents, GError **error);

/**
 * GstGpuShapedText:
 *
 * A text in a font, for drawing on many frames without being looked up each time. Use it from the
 * thread that uses its font.
 */
#define GST_TYPE_GPU_SHAPED_TEXT (gst_gpu_shaped_text_get_type ())
GST_GPU_API
G_DECLARE_FINAL_TYPE (GstGpuShapedText, gst_gpu_shaped_text, GST, GPU_SHAPED_TEXT, GObject)

GST_GPU_API
GstGpuShapedText *gst_gpu_shaped_text_new (void);

GST_GPU_API
gboolean gst_gpu_shaped_text_set (GstGpuShapedText *text, GstGpuFont *font, const gchar *string,
    gboolean markup, GstGpuTextExtents *extents, GError **error);

G_END_DECLS

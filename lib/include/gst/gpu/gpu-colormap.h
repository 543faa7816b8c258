/* Grey images in false colours.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gst/gpu/gpu-image.h>

G_BEGIN_DECLS

/**
 * GstGpuColormap:
 * @GST_GPU_COLORMAP_TURBO: a rainbow from dark blue to dark red
 * @GST_GPU_COLORMAP_VIRIDIS: from purple through green to yellow
 * @GST_GPU_COLORMAP_INFERNO: from black through red to pale yellow
 * @GST_GPU_COLORMAP_MAGMA: from black through pink to cream
 * @GST_GPU_COLORMAP_PLASMA: from blue through pink to yellow
 * @GST_GPU_COLORMAP_GRAY: from black to white
 * @GST_GPU_COLORMAP_CLASSES: gst_gpu_palette_get_color() of the nearest whole value
 */
typedef enum
{
  GST_GPU_COLORMAP_TURBO,
  GST_GPU_COLORMAP_VIRIDIS,
  GST_GPU_COLORMAP_INFERNO,
  GST_GPU_COLORMAP_MAGMA,
  GST_GPU_COLORMAP_PLASMA,
  GST_GPU_COLORMAP_GRAY,
  GST_GPU_COLORMAP_CLASSES,
} GstGpuColormap;

/**
 * GstGpuColormapOptions:
 * @colormap: the colours
 * @invert: whether the least value gets the last colour
 * @has_input_range: whether @input_range replaces the range of each source's finite values
 * @input_range: the values that get the first colour and the last, in the source's own units
 *
 * %GST_GPU_COLORMAP_CLASSES has no range, and is not inverted. Start from
 * gst_gpu_colormap_options_init().
 */
typedef struct
{
  GstGpuColormap colormap;
  gboolean invert;
  gboolean has_input_range;
  gdouble input_range[2];

  /*< private >*/
  gpointer _gst_reserved[GST_PADDING_LARGE];
} GstGpuColormapOptions;

/**
 * GstGpuColorizer:
 *
 * Applies colour maps on one stream, which it keeps alive. Use it from one thread at a time.
 */
#define GST_TYPE_GPU_COLORIZER (gst_gpu_colorizer_get_type ())
GST_GPU_API
G_DECLARE_FINAL_TYPE (GstGpuColorizer, gst_gpu_colorizer, GST, GPU_COLORIZER, GObject)

GST_GPU_API
guint32 gst_gpu_palette_get_color (guint64 number);

GST_GPU_API
void gst_gpu_colormap_options_init (GstGpuColormapOptions *options);

GST_GPU_API
void gst_gpu_colormap_options_set_input_range (
    GstGpuColormapOptions *options, gdouble first, gdouble last);

GST_GPU_API
gboolean gst_gpu_colormap_options_check (const GstGpuColormapOptions *options, GError **error);

GST_GPU_API
GstGpuColorizer *gst_gpu_colorizer_new (GstGpuStream *stream);

GST_GPU_API
gboolean gst_gpu_colorizer_run (GstGpuColorizer *colorizer, const GstGpuColormapOptions *options,
    GstGpuImage *source, const GstVideoRectangle *crop, GstGpuImage *destination, GError **error);

G_END_DECLS

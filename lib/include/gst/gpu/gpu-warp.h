/* Affine, perspective and lens warps.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gst/gpu/gpu-geometry.h>
#include <gst/gpu/gpu-image.h>
#include <gst/gpu/gpu-lens.h>

G_BEGIN_DECLS

/**
 * GstGpuWarpMethod:
 * @GST_GPU_WARP_METHOD_NEAREST: the nearest pixel
 * @GST_GPU_WARP_METHOD_BILINEAR: a triangle filter on 2x2 pixels
 * @GST_GPU_WARP_METHOD_BICUBIC: OpenCV's cubic on 4x4 pixels
 * @GST_GPU_WARP_METHOD_NEAREST_NEIGHBOUR: videoscale's name for @GST_GPU_WARP_METHOD_NEAREST
 */
typedef enum
{
  GST_GPU_WARP_METHOD_NEAREST,
  GST_GPU_WARP_METHOD_BILINEAR,
  GST_GPU_WARP_METHOD_BICUBIC,
  GST_GPU_WARP_METHOD_NEAREST_NEIGHBOUR = GST_GPU_WARP_METHOD_NEAREST,
} GstGpuWarpMethod;

/**
 * GstGpuWarpOptions:
 * @method: the filter
 * @border_color: the colour of all that lies outside the source, as ARGB
 * @has_matrix: whether @matrix counts; without it or @angle, the result is scaled to fit
 * @inverse: whether @matrix maps the destination to the source
 * @matrix: from the source, after the lens and @zoom, to the destination, row by row
 * @angle: degrees anticlockwise, from the source's centre to the destination's; not with @matrix
 * @zoom: magnifies about the principal point, or the source's centre if there is no lens
 * @fisheye_focus: from -10 to 10: above 0 the picture bulges, below 0 it is flattened; not with
 *   @lens
 * @has_lens: whether to remove the distortion of @lens
 * @lens: the source's calibration
 * @tone_map: when to convert transfer functions and primaries
 * @premultiply: whether to weigh colours by alpha while resampling
 *
 * Coordinates are OpenCV's, with pixel centres on whole numbers. Start from
 * gst_gpu_warp_options_init().
 */
typedef struct
{
  GstGpuWarpMethod method;
  guint32 border_color;
  gboolean has_matrix;
  gboolean inverse;
  gdouble matrix[9];
  gdouble angle;
  gdouble zoom;
  gdouble fisheye_focus;
  gboolean has_lens;
  GstGpuLens lens;
  GstGpuToneMap tone_map;
  gboolean premultiply;

  /*< private >*/
  gpointer _gst_reserved[GST_PADDING_LARGE - 8 / GLIB_SIZEOF_VOID_P];
} GstGpuWarpOptions;

/**
 * GstGpuWarp:
 *
 * Runs warps on one stream, which it keeps alive. A frame costs one launch, or two from Bayer, and
 * nothing more when the options change. Use it from one thread at a time.
 */
#define GST_TYPE_GPU_WARP (gst_gpu_warp_get_type ())
GST_GPU_API
G_DECLARE_FINAL_TYPE (GstGpuWarp, gst_gpu_warp, GST, GPU_WARP, GObject)

GST_GPU_API
void gst_gpu_warp_options_init (GstGpuWarpOptions *options);

GST_GPU_API
gboolean gst_gpu_warp_options_check (const GstGpuWarpOptions *options, GError **error);

GST_GPU_API
gboolean gst_gpu_warp_options_get_geometry (const GstGpuWarpOptions *options,
    const GstGpuImageInfo *source, const GstVideoRectangle *crop,
    const GstGpuImageInfo *destination, GstGpuGeometry *geometry, GError **error);

GST_GPU_API
GstGpuWarp *gst_gpu_warp_new (GstGpuStream *stream);

GST_GPU_API
gboolean gst_gpu_warp_run (GstGpuWarp *warp, const GstGpuWarpOptions *options, GstGpuImage *source,
    const GstVideoRectangle *crop, GstGpuImage *destination, GError **error);

G_END_DECLS

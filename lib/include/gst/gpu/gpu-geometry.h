/* Where a picture's pixels went, and moving metadata with them.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gst/gpu/gpu-image-info.h>

G_BEGIN_DECLS

/* A geometry is a plain value that owns nothing. Any thread may read a buffer's metas. */

/**
 * GST_GPU_GEOMETRY_META_NAME:
 *
 * The #GstCustomMeta that tells how a buffer's pixels relate to the first source frame. Its fields
 * are `source-width` and `source-height` (int) and `matrix` (an array of 9 doubles).
 */
#define GST_GPU_GEOMETRY_META_NAME "GstGpuGeometryMeta"

/**
 * GstGpuGeometry:
 * @source_width: the width of the frame that was read
 * @source_height: its height
 * @matrix: maps a source position to the output, row by row; pixel (0,0) covers 0 to 1
 * @picture: the part of the output that shows the source
 * @swaps_fields: whether the top field of an interleaved source becomes the bottom one
 *
 * How one operation moves pixels. A warp's also holds its lens, which @matrix leaves out and which
 * objects and gst_gpu_geometry_map_to_source() follow. Start one of your own from zeros.
 */
typedef struct
{
  gint source_width;
  gint source_height;
  gdouble matrix[9];
  GstVideoRectangle picture;
  gboolean swaps_fields;

  /*< private >*/
  gdouble _lens[24];
  gpointer _gst_reserved[GST_PADDING];
} GstGpuGeometry;

GST_GPU_API
const GstMetaInfo *gst_gpu_geometry_meta_get_info (void);

GST_GPU_API
gboolean gst_gpu_geometry_map_to_source (const GstGpuGeometry *geometry, gdouble *x, gdouble *y);

GST_GPU_API
void gst_gpu_buffer_move_metas (
    GstBuffer *destination, GstBuffer *source, const GstGpuGeometry *geometry);

GST_GPU_API
void gst_gpu_buffer_move_metas_to_field (
    GstBuffer *destination, GstBuffer *source, const GstGpuImageInfo *info);

GST_GPU_API
void gst_gpu_buffer_renew_metas (
    GstBuffer *destination, GstBuffer *source, const GstGpuGeometry *geometry);

GST_GPU_API
void gst_gpu_buffer_gather_objects (GstBuffer *destination, GstBuffer *const *sources,
    const GstGpuGeometry *geometries, guint count);

GST_GPU_API
gboolean gst_gpu_buffer_get_geometry (
    GstBuffer *buffer, gint *source_width, gint *source_height, gdouble matrix[9]);

GST_GPU_API
gboolean gst_gpu_buffer_map_box_to_source (
    GstBuffer *buffer, gdouble *x1, gdouble *y1, gdouble *x2, gdouble *y2);

G_END_DECLS

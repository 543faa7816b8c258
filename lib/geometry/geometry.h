/* Mapping boxes through a geometry.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "distortion.h"
#include "matrix.h"

#include <gst/gpu/gpu-geometry.h>

/* Takes a box back through a matrix, and clamps it to the source. Fails if it has no source. */
gboolean gst_gpu_matrix_map_box_back (const gdouble matrix[9], gint source_width,
    gint source_height, gdouble *x1, gdouble *y1, gdouble *x2, gdouble *y2);

/* The lens that is undone before the geometry's matrix applies. */
void gst_gpu_geometry_set_distortion (GstGpuGeometry *geometry, const GstGpuDistortion *distortion);
GstGpuDistortion gst_gpu_geometry_get_distortion (const GstGpuGeometry *geometry);

gboolean gst_gpu_geometry_moves_pixels (const GstGpuGeometry *geometry);

/* Where each field is resampled alone, a row shows up to one row of the source and one of the
 * output away from where the matrix takes it. That is 1 stray row; otherwise there are 0. */
void gst_gpu_geometry_set_resamples_fields (GstGpuGeometry *geometry, gboolean resamples);
gint gst_gpu_geometry_get_stray_rows (const GstGpuGeometry *geometry);

/* A tile has other pictures around it, so nothing of an object may reach beyond it. */
void gst_gpu_geometry_make_tile (GstGpuGeometry *geometry);
/* Whether the geometry is a tile's, and an output position lies outside that. */
gboolean gst_gpu_geometry_cuts_off (const GstGpuGeometry *geometry, gdouble x, gdouble y);

/* Moves no pixel, but has 2 stray rows, since a made row reads four rows up and down. */
GstGpuGeometry gst_gpu_geometry_of_deinterlacing (gint width, gint height);

/* Replaces a source position with where it goes. Fails if it cannot be seen. */
gboolean gst_gpu_geometry_map_point (const GstGpuGeometry *geometry, gdouble point[2]);

/* The corners x1, y1, x2 and y2. */
typedef struct
{
  gdouble x1, y1, x2, y2;
} GstGpuBox;

/* Replaces a source box with the bounds of where it goes. Fails if none of it can be seen. */
gboolean gst_gpu_geometry_map_box (const GstGpuGeometry *geometry, GstGpuBox *box);

/* Clips an output box to the picture and rounds it. Fails if it lies wholly outside. */
gboolean gst_gpu_geometry_clip_box (
    const GstGpuGeometry *geometry, const GstGpuBox *box, GstVideoRectangle *rectangle);

/* Gives every pixel of the picture that an object at `x`, `y` of `width` by `height` goes to. */
gboolean gst_gpu_geometry_move_object (const GstGpuGeometry *geometry, gdouble x, gdouble y,
    gdouble width, gdouble height, GstVideoRectangle *rectangle);

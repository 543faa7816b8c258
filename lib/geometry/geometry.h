/* Mapping boxes through a geometry, and its meta.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "distortion.h"

#include <gst/gpu/gpu-geometry.h>

/* Matrices are 3x3, row by row. `result` may be one of the factors. */
void gst_gpu_matrix_multiply (gdouble result[9], const gdouble second[9], const gdouble first[9]);
gboolean gst_gpu_matrix_invert (gdouble inverse[9], const gdouble m[9]);

/* Takes a box back through a matrix, and clamps it to the source. Fails if it has no source. */
gboolean gst_gpu_matrix_map_box_back (const gdouble matrix[9], gint source_width,
    gint source_height, gdouble *x1, gdouble *y1, gdouble *x2, gdouble *y2);

/* The lens that is undone before the geometry's matrix applies. */
void gst_gpu_geometry_set_bend (GstGpuGeometry *geometry, const GstGpuBend *bend);
GstGpuBend gst_gpu_geometry_get_bend (const GstGpuGeometry *geometry);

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

/* Maps and clips, for an object at `x`, `y` of `width` by `height`. */
gboolean gst_gpu_geometry_move_object (const GstGpuGeometry *geometry, gdouble x, gdouble y,
    gdouble width, gdouble height, GstVideoRectangle *rectangle);

/* The three fields that the geometry meta and a batch's slots both have. */
void gst_gpu_structure_set_geometry (
    GstStructure *fields, gint source_width, gint source_height, const gdouble matrix[9]);
gboolean gst_gpu_structure_get_geometry (
    const GstStructure *fields, gint *source_width, gint *source_height, gdouble matrix[9]);

/* Gives the way from the first source frame: whatever the meta on `source` tells, then `geometry`.
 */
void gst_gpu_geometry_trace (const GstGpuGeometry *geometry, GstBuffer *source, gint *source_width,
    gint *source_height, gdouble matrix[9]);

/* Attaches that to `destination`. */
void gst_gpu_geometry_attach (
    const GstGpuGeometry *geometry, GstBuffer *destination, GstBuffer *source);

/* Removes the meta that a pooled buffer has kept from its last frame. */
void gst_gpu_geometry_detach (GstBuffer *buffer);

/* A geometry as it travels on a buffer.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "geometry/geometry.h"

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

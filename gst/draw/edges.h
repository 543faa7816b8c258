/* Turns shapes into the straight edges that a draw list takes.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <glib.h>

/* A box or an ellipse, turned about its centre. */
typedef struct
{
  gdouble x;
  gdouble y;
  gdouble half_width;
  gdouble half_height;
  gdouble angle;
} GstGpuExtent;

/* Each element is x1, y1, x2 and y2. The functions append to it. */
GArray *gst_gpu_edges_new (void);

/* As two arguments of a draw list's function. */
#define GST_GPU_EDGES(edges) (const gdouble *) (edges)->data, 4 * (edges)->len

void gst_gpu_edges_add (GArray *edges, gdouble x1, gdouble y1, gdouble x2, gdouble y2);

/* `numbers` has x and y of each point, as doubles. */
void gst_gpu_edges_add_path (
    GArray *edges, const GArray *numbers, const gdouble scale[2], gboolean closed);

void gst_gpu_edges_add_box (GArray *edges, const GstGpuExtent *box);

/* The edges touch the ellipse from outside. */
void gst_gpu_edges_add_ellipse (GArray *edges, const GstGpuExtent *ellipse);

/* The border of the cells that are set, stretched over an upright box. If `smooth`, it cuts their
 * corners. Fails, and leaves no edges, if none is set or there are too many. */
gboolean gst_gpu_edges_add_cells (GArray *edges, const guint8 *cells, gint columns, gint rows,
    const GstGpuExtent *box, gboolean smooth);

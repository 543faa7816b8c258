/* Maps points and boxes through 3x3 matrices and lenses.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "geometry.h"

#include <math.h>
#include <string.h>

/* Positions with a smaller third coordinate, against the box's largest, are at the horizon. */
#define HORIZON 1e-9
/* How many points stand for an edge that a lens bends. */
#define EDGE_POINTS 8

void
gst_gpu_matrix_multiply (gdouble result[9], const gdouble second[9], const gdouble first[9])
{
  gdouble product[9] = { 0 };

  for (gint i = 0; i < 9; i++) {
    for (gint k = 0; k < 3; k++)
      product[i] += second[i / 3 * 3 + k] * first[k * 3 + i % 3];
  }
  memcpy (result, product, sizeof product);
}

gboolean
gst_gpu_matrix_invert (gdouble inverse[9], const gdouble m[9])
{
  for (gint row = 0; row < 3; row++) {
    for (gint column = 0; column < 3; column++) {
      const gdouble *a = &m[(column + 1) % 3 * 3], *b = &m[(column + 2) % 3 * 3];

      inverse[3 * row + column] =
          a[(row + 1) % 3] * b[(row + 2) % 3] - a[(row + 2) % 3] * b[(row + 1) % 3];
    }
  }

  gdouble determinant = m[0] * inverse[0] + m[1] * inverse[3] + m[2] * inverse[6];
  for (gint i = 0; i < 9; i++)
    inverse[i] /= determinant;
  return isnormal (determinant);
}

static void
apply (gdouble result[3], const gdouble m[9], gdouble x, gdouble y)
{
  for (gint row = 0; row < 3; row++)
    result[row] = m[3 * row] * x + m[3 * row + 1] * y + m[3 * row + 2];
}

static void
include_point (GstGpuBox *bounds, gdouble x, gdouble y)
{
  *bounds = (GstGpuBox){ MIN (bounds->x1, x), MIN (bounds->y1, y), MAX (bounds->x2, x),
    MAX (bounds->y2, y) };
}

/* The bounds of where a polygon goes. Only its part with a positive third coordinate counts. */
static gboolean
map_outline (const gdouble matrix[9], gdouble points[][2], gint count, GstGpuBox *box)
{
  GstGpuBox bounds = { INFINITY, INFINITY, -INFINITY, -INFINITY };
  gdouble corners[4 * EDGE_POINTS][3], horizon = 0;

  for (gint i = 0; i < count; i++) {
    apply (corners[i], matrix, points[i][0], points[i][1]);
    horizon = MAX (horizon, corners[i][2] * HORIZON);
  }

  for (gint i = 0; i < count; i++) {
    const gdouble *a = corners[i], *b = corners[(i + 1) % count];

    if (a[2] > horizon)
      include_point (&bounds, a[0] / a[2], a[1] / a[2]);
    if ((a[2] > horizon) != (b[2] > horizon)) {
      gdouble t = (horizon - a[2]) / (b[2] - a[2]);

      include_point (
          &bounds, (a[0] + t * (b[0] - a[0])) / horizon, (a[1] + t * (b[1] - a[1])) / horizon);
    }
  }
  if (!(bounds.x1 <= bounds.x2 && bounds.y1 <= bounds.y2))
    return FALSE;
  *box = bounds;
  return TRUE;
}

static gboolean
map_box (const gdouble matrix[9], GstGpuBox *box)
{
  gdouble corners[4][2] = { { box->x1, box->y1 }, { box->x2, box->y1 }, { box->x2, box->y2 },
    { box->x1, box->y2 } };

  return map_outline (matrix, corners, 4, box);
}

gboolean
gst_gpu_matrix_map_box_back (const gdouble matrix[9], gint source_width, gint source_height,
    gdouble *x1, gdouble *y1, gdouble *x2, gdouble *y2)
{
  GstGpuBox box = { *x1, *y1, *x2, *y2 };
  gdouble inverse[9];

  if (!gst_gpu_matrix_invert (inverse, matrix) || !map_box (inverse, &box))
    return FALSE;
  *x1 = CLAMP (box.x1, 0, source_width);
  *y1 = CLAMP (box.y1, 0, source_height);
  *x2 = CLAMP (box.x2, 0, source_width);
  *y2 = CLAMP (box.y2, 0, source_height);
  return TRUE;
}

G_STATIC_ASSERT (sizeof (GstGpuBend) <= sizeof (((GstGpuGeometry *) NULL)->_lens));

void
gst_gpu_geometry_set_bend (GstGpuGeometry *geometry, const GstGpuBend *bend)
{
  memcpy (geometry->_lens, bend, sizeof *bend);
}

GstGpuBend
gst_gpu_geometry_get_bend (const GstGpuGeometry *geometry)
{
  GstGpuBend bend;

  memcpy (&bend, geometry->_lens, sizeof bend);
  return bend;
}

/* Points around a box. A bent edge sticks out most where it passes the lens's centre, so each edge
 * has its middle point as near there as it can. */
static void
trace_box (const GstGpuBox *box, const gdouble center[2], gdouble points[][2])
{
  const gdouble ends[2][2] = { { box->x1, box->x2 }, { box->y1, box->y2 } };
  const gint half = EDGE_POINTS / 2;

  for (gint edge = 0; edge < 4; edge++) {
    gint axis = edge % 2, back = edge / 2;
    gdouble from = ends[axis][back], to = ends[axis][!back];
    gdouble middle = CLAMP (center[axis], ends[axis][0], ends[axis][1]);

    for (gint i = 0; i < EDGE_POINTS; i++) {
      gdouble *point = points[edge * EDGE_POINTS + i];

      point[axis] = middle + ((i < half ? from : to) - middle) * ABS (i - half) / half;
      point[!axis] = ends[!axis][axis != back];
    }
  }
}

gboolean
gst_gpu_geometry_map_box (const GstGpuGeometry *geometry, GstGpuBox *box)
{
  GstGpuBend bend = gst_gpu_geometry_get_bend (geometry);
  gdouble points[4 * EDGE_POINTS][2];

  if (bend.kind == GPU_BEND_NONE)
    return map_box (geometry->matrix, box);

  gdouble innermost[2] = { CLAMP (bend.center[0], box->x1, box->x2),
    CLAMP (bend.center[1], box->y1, box->y2) };
  if (!gst_gpu_bend_undo (&bend, innermost))
    return FALSE;
  trace_box (box, bend.center, points);
  for (gint i = 0; i < 4 * EDGE_POINTS; i++)
    gst_gpu_bend_undo (&bend, points[i]);
  return map_outline (geometry->matrix, points, 4 * EDGE_POINTS, box);
}

static gboolean
clip_axis (gdouble from, gdouble to, gint start, gint size, gint *clipped_start, gint *clipped_size)
{
  /* A box that ends where the picture starts is outside, rounding error or not. */
  const gdouble margin = from == to ? -1e-6 : 1e-6;
  gint end = start + size;

  if (size == 0 || to <= start + margin || from >= end - margin)
    return FALSE;
  *clipped_start = (gint) floor (CLAMP (from, start, end - 1) + 0.5);
  *clipped_size = MAX ((gint) floor (MIN (to, end) + 0.5) - *clipped_start, 1);
  return TRUE;
}

gboolean
gst_gpu_geometry_clip_box (
    const GstGpuGeometry *geometry, const GstGpuBox *box, GstVideoRectangle *rectangle)
{
  const GstVideoRectangle *picture = &geometry->picture;

  return clip_axis (box->x1, box->x2, picture->x, picture->w, &rectangle->x, &rectangle->w) &&
      clip_axis (box->y1, box->y2, picture->y, picture->h, &rectangle->y, &rectangle->h);
}

gboolean
gst_gpu_geometry_move_object (const GstGpuGeometry *geometry, gdouble x, gdouble y, gdouble width,
    gdouble height, GstVideoRectangle *rectangle)
{
  GstGpuBox box = { x, y, x + width, y + height };

  return gst_gpu_geometry_map_box (geometry, &box) &&
      gst_gpu_geometry_clip_box (geometry, &box, rectangle);
}

/**
 * gst_gpu_geometry_map_to_source:
 * @geometry: a geometry
 * @x: (inout): a position in the output, which becomes one in the source
 * @y: (inout): its other coordinate
 *
 * Returns: whether the position has a source, which may lie outside the frame
 */
gboolean
gst_gpu_geometry_map_to_source (const GstGpuGeometry *geometry, gdouble *x, gdouble *y)
{
  gdouble inverse[9], point[3];

  g_return_val_if_fail (geometry && x && y, FALSE);

  if (!gst_gpu_matrix_invert (inverse, geometry->matrix))
    return FALSE;
  apply (point, inverse, *x, *y);
  if (!(point[2] > 0))
    return FALSE;

  GstGpuBend bend = gst_gpu_geometry_get_bend (geometry);
  gdouble position[2] = { point[0] / point[2], point[1] / point[2] };
  if (!gst_gpu_bend_apply (&bend, position))
    return FALSE;
  *x = position[0];
  *y = position[1];
  return TRUE;
}

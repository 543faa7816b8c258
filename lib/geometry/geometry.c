/* Maps points and boxes through 3x3 matrices and lenses.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "geometry.h"

#include <math.h>
#include <string.h>

/* Positions with a smaller third coordinate, against the box's largest, are at the horizon. */
#define HORIZON 1e-9
/* How many points stand for an edge that a lens bends. */
#define EDGE_POINTS 8
/* An outline has one more wherever it crosses the lens's turn, which so many halvings find. */
#define MOST_POINTS (8 * EDGE_POINTS)
#define HALVINGS 30
/* An edge this near to a whole pixel is on it, but for rounding error. */
#define ON_THE_GRID 1e-6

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
  gdouble corners[MOST_POINTS][3], horizon = 0;

  for (gint i = 0; i < count; i++) {
    gst_gpu_matrix_apply (corners[i], matrix, points[i][0], points[i][1]);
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

G_STATIC_ASSERT (sizeof (GstGpuDistortion) <= sizeof (((GstGpuGeometry *) NULL)->_lens));

void
gst_gpu_geometry_set_distortion (GstGpuGeometry *geometry, const GstGpuDistortion *distortion)
{
  memcpy (geometry->_lens, distortion, sizeof *distortion);
}

GstGpuDistortion
gst_gpu_geometry_get_distortion (const GstGpuGeometry *geometry)
{
  GstGpuDistortion distortion;

  memcpy (&distortion, geometry->_lens, sizeof distortion);
  return distortion;
}

gboolean
gst_gpu_geometry_moves_pixels (const GstGpuGeometry *geometry)
{
  for (gint i = 0; i < 9; i++) {
    if (geometry->matrix[i] != (i % 4 == 0))
      return TRUE;
  }
  return gst_gpu_geometry_get_distortion (geometry).kind != GPU_DISTORTION_NONE ||
      geometry->_gst_reserved[1] || geometry->picture.w != geometry->source_width ||
      geometry->picture.h != geometry->source_height;
}

void
gst_gpu_geometry_set_resamples_fields (GstGpuGeometry *geometry, gboolean resamples)
{
  geometry->_gst_reserved[0] = GINT_TO_POINTER (resamples != FALSE);
}

void
gst_gpu_geometry_make_tile (GstGpuGeometry *geometry)
{
  geometry->_gst_reserved[1] = GINT_TO_POINTER (TRUE);
}

gboolean
gst_gpu_geometry_cuts_off (const GstGpuGeometry *geometry, gdouble x, gdouble y)
{
  const GstVideoRectangle *tile = &geometry->picture;

  return geometry->_gst_reserved[1] &&
      (x < tile->x || y < tile->y || x > tile->x + tile->w || y > tile->y + tile->h);
}

GstGpuGeometry
gst_gpu_geometry_of_deinterlacing (gint width, gint height)
{
  return (GstGpuGeometry){ width, height, { 1, 0, 0, 0, 1, 0, 0, 0, 1 }, { 0, 0, width, height },
    ._gst_reserved = { GINT_TO_POINTER (2) } };
}

gint
gst_gpu_geometry_get_stray_rows (const GstGpuGeometry *geometry)
{
  return GPOINTER_TO_INT (geometry->_gst_reserved[0]);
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

/* Between a point that the lens reaches and one that it does not, the first that it does not. */
static void
find_crossing (const GstGpuDistortion *distortion, const gdouble reached[2],
    const gdouble beyond[2], gdouble crossing[2])
{
  gdouble near[2] = { reached[0], reached[1] };

  memcpy (crossing, beyond, sizeof near);
  for (gint i = 0; i < HALVINGS; i++) {
    gdouble middle[2] = { (near[0] + crossing[0]) / 2, (near[1] + crossing[1]) / 2 };

    memcpy (gst_gpu_distortion_reaches (distortion, middle) ? near : crossing, middle, sizeof near);
  }
}

/* Whether the box holds what is seen at a straight position. */
static gboolean
shows_box (const GstGpuDistortion *distortion, const gdouble straight[2], const GstGpuBox *box)
{
  gdouble p[2] = { straight[0], straight[1] };

  gst_gpu_distortion_apply (distortion, p);
  return p[0] >= box->x1 && p[0] <= box->x2 && p[1] >= box->y1 && p[1] <= box->y2;
}

/* The straight outline of the part of a box before the lens's turn. Returns how many points. */
static gint
straighten_box (const GstGpuDistortion *distortion, const GstGpuBox *box, gdouble outline[][2])
{
  gdouble points[4 * EDGE_POINTS][2];
  gint count = 0;

  trace_box (box, distortion->center, points);
  for (gint i = 0; i < 4 * EDGE_POINTS; i++) {
    const gdouble *here = points[i], *next = points[(i + 1) % (4 * EDGE_POINTS)];
    gboolean reached = gst_gpu_distortion_reaches (distortion, here);

    memcpy (outline[count], here, sizeof outline[count]);
    gst_gpu_distortion_undo (distortion, outline[count]);
    count += reached || shows_box (distortion, outline[count], box);
    if (reached != gst_gpu_distortion_reaches (distortion, next)) {
      find_crossing (distortion, reached ? here : next, reached ? next : here, outline[count]);
      gst_gpu_distortion_undo (distortion, outline[count++]);
    }
  }
  return count;
}

gboolean
gst_gpu_geometry_map_box (const GstGpuGeometry *geometry, GstGpuBox *box)
{
  GstGpuDistortion distortion = gst_gpu_geometry_get_distortion (geometry);
  gdouble outline[MOST_POINTS][2];

  if (distortion.kind == GPU_DISTORTION_NONE)
    return map_box (geometry->matrix, box);

  gdouble innermost[2] = { CLAMP (distortion.center[0], box->x1, box->x2),
    CLAMP (distortion.center[1], box->y1, box->y2) };
  if (!gst_gpu_distortion_undo (&distortion, innermost))
    return FALSE;
  return map_outline (geometry->matrix, outline, straighten_box (&distortion, box, outline), box);
}

gboolean
gst_gpu_geometry_map_point (const GstGpuGeometry *geometry, gdouble point[2])
{
  GstGpuDistortion distortion = gst_gpu_geometry_get_distortion (geometry);
  gdouble result[3];

  if (!gst_gpu_distortion_undo (&distortion, point))
    return FALSE;
  gst_gpu_matrix_apply (result, geometry->matrix, point[0], point[1]);
  point[0] = result[0] / result[2];
  point[1] = result[1] / result[2];
  return result[2] > 0;
}

static GstGpuBox
round_outwards (const GstGpuBox *box)
{
  return (GstGpuBox){ floor (box->x1 + ON_THE_GRID), floor (box->y1 + ON_THE_GRID),
    ceil (box->x2 - ON_THE_GRID), ceil (box->y2 - ON_THE_GRID) };
}

static gboolean
clip_axis (gdouble from, gdouble to, gint start, gint size, gint *clipped_start, gint *clipped_size)
{
  /* A box that ends where the picture starts is outside, rounding error or not. */
  const gdouble margin = from == to ? -ON_THE_GRID : ON_THE_GRID;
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
  gint stray = gst_gpu_geometry_get_stray_rows (geometry);
  GstGpuBox box = { x, y - stray, x + width, y + height + stray };

  if (!gst_gpu_geometry_map_box (geometry, &box))
    return FALSE;
  box = round_outwards (&box);
  box.y1 -= stray;
  box.y2 += stray;
  return gst_gpu_geometry_clip_box (geometry, &box, rectangle);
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
  gst_gpu_matrix_apply (point, inverse, *x, *y);
  if (!(point[2] > 0))
    return FALSE;

  GstGpuDistortion distortion = gst_gpu_geometry_get_distortion (geometry);
  gdouble position[2] = { point[0] / point[2], point[1] / point[2] };
  if (!gst_gpu_distortion_apply (&distortion, position))
    return FALSE;
  *x = position[0];
  *y = position[1];
  return TRUE;
}
